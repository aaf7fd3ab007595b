/* A search with the rules has two stages. Until a draft has passed, nobody knows what the
 * reference computes, so the plainest recipe is tried on each likely match. From then on only the
 * match that passed is used, and each round climbs one rung of its operation's recipes.
 *
 * An idea's tag is the name of its file, then one line for each match that it is to be tried on. */
#include "rules/rules.h"

#include "rules/draft.h"

#include <limits.h>

enum {
    MOST_PROBES = 8, /* matches tried in one round */
    DOUBT_SLACK = 1, /* how much less likely than the best a match of the first round may be */
};

struct rules {
    struct reasoner reasoner;
    struct rulebook book;
};

/* What one call of the reasoner works from. */
struct survey {
    struct arena *arena;
    const struct rulebook *book;
    const struct history *history;
    struct matches matches;
    struct strings tags; /* of our ideas so far, this round's included */
    struct error *err;
};

static struct survey survey_open(struct reasoner *reasoner, struct arena *arena,
                                 const struct history *history, struct error *err)
{
    const struct rulebook *book = &((struct rules *)reasoner)->book;
    struct survey survey = {.arena = arena, .book = book, .history = history, .err = err};
    survey.matches =
        match_find(arena, history->kernel, history->shape, book->operations, book->operation_count);
    for (size_t i = 0; i < history->idea_count; i++)
        if (text_equal(history->ideas[i]->reasoner, reasoner->name))
            strings_add(arena, &survey.tags, history->ideas[i]->tag);
    return survey;
}

static const struct match *find_match(const struct survey *survey, const char *text)
{
    for (size_t i = 0; i < survey->matches.count; i++)
        if (text_equal(survey->matches.items[i].text, text))
            return &survey->matches.items[i];
    return NULL;
}

/* Two matches can both pass, with epsilons that are close, say. The true one errs least. */
static const struct match *proven_match(const struct survey *survey)
{
    const struct match *best = NULL;
    double least_error = 0;
    for (size_t i = 0; i < survey->history->attempt_count; i++) {
        const struct attempt *attempt = survey->history->attempts[i];
        const struct match *match = find_match(survey, attempt->draft->tag);
        double error = attempt->verdict.error;
        if (!match || attempt->verdict.outcome != OUTCOME_PASSED)
            continue;
        if (!best || error < least_error || (error == least_error && match < best)) {
            best = match;
            least_error = error;
        }
    }
    return best;
}

/* With `advice` NULL: whether any idea was tried on the match. */
static bool was_tried(const struct survey *survey, const struct advice *advice,
                      const struct match *match)
{
    for (size_t i = 0; i < survey->tags.count; i++) {
        struct strings lines = text_split(survey->arena, survey->tags.items[i], "\n");
        if (strings_has(lines, match->text) &&
            (!advice || text_equal(lines.items[0], advice->name)))
            return true;
    }
    return false;
}

/* Finds the lowest method, up to rung `highest`, whose idea is new and applies to the parent. */
static bool next_method(const struct survey *survey, const struct match *match,
                        const struct measures *parent, int highest, const struct method **next)
{
    *next = NULL;
    for (size_t i = 0; i < survey->book->method_count; i++) {
        const struct method *method = &survey->book->methods[i];
        bool fits;
        long long applies = 0;
        if (method->recipe->rung > highest || was_tried(survey, method->advice, match))
            continue;
        if (!draft_fits(survey->arena, survey->history, method, match, &fits, survey->err) ||
            (fits && !expr_eval(method->advice->when, parent->values, &applies, survey->err)))
            return false;
        if (applies) {
            *next = method;
            highest = method->recipe->rung - 1;
        }
    }
    return true;
}

/* Adds the match to the request's idea for this advice, if there is one or room for one. */
static bool propose(struct survey *survey, struct idea_request *request,
                    const struct advice *advice, const struct measures *parent,
                    const struct match *match)
{
    struct arena *arena = survey->arena;
    size_t at = 0;
    while (at < request->count && request->ideas[at].text != advice->text)
        at++;
    if (at == request->wanted)
        return false;
    if (at == request->count)
        APPEND(arena, request->ideas, request->count,
               advice_give(arena, advice, parent, advice->name));

    struct idea *idea = &request->ideas[at];
    idea->tag = arena_printf(arena, "%s\n%s", idea->tag, match->text);
    strings_add(arena, &survey->tags, idea->tag);
    return true;
}

static bool probe(struct survey *survey, struct idea_request *request,
                  const struct measures *parent)
{
    bool first_round = survey->tags.count == 0;
    int most_doubt = INT_MAX, probes = 0;
    for (size_t i = 0; i < survey->matches.count && probes < MOST_PROBES; i++) {
        const struct match *match = &survey->matches.items[i];
        const struct method *method;
        if (match->doubt > most_doubt || was_tried(survey, NULL, match))
            continue;
        if (!next_method(survey, match, parent, INT_MAX, &method))
            return false;
        if (!method || !propose(survey, request, method->advice, parent, match))
            continue;
        if (first_round && probes == 0)
            most_doubt = match->doubt + DOUBT_SLACK;
        probes++;
    }
    return true;
}

/* Proposes the ideas of the lowest rung that has any left. */
static bool climb(struct survey *survey, struct idea_request *request,
                  const struct measures *parent, const struct match *match)
{
    for (int rung = INT_MAX;;) {
        const struct method *method;
        if (!next_method(survey, match, parent, rung, &method))
            return false;
        if (!method || !propose(survey, request, method->advice, parent, match))
            return true;
        rung = method->recipe->rung;
    }
}

/* A recipe is a whole program, the same from any parent, so only the fastest gets ideas. */
static bool think(struct reasoner *reasoner, struct arena *arena, const struct history *history,
                  struct idea_request *requests, size_t count, struct error *err)
{
    if (!count)
        return true;
    struct measures parent = {0};
    measures_add_device(arena, &parent, history->arch, &history->baseline.device);
    measures_add_verdict(arena, &parent, history->arch.gpu,
                         requests->parent ? &requests->parent->verdict
                                          : &history->baseline.reference);

    struct survey survey = survey_open(reasoner, arena, history, err);
    const struct match *proven = proven_match(&survey);
    return proven ? climb(&survey, requests, &parent, proven) : probe(&survey, requests, &parent);
}

static bool write_drafts(const struct survey *survey, struct draft_request *request,
                         const char *advice, const struct match *match, size_t wanted)
{
    for (size_t i = 0; i < survey->book->method_count && wanted; i++) {
        const struct method *method = &survey->book->methods[i];
        bool fits;
        if (!text_equal(method->advice->name, advice))
            continue;
        if (!draft_fits(survey->arena, survey->history, method, match, &fits, survey->err))
            return false;
        if (!fits)
            continue;
        APPEND(survey->arena, request->drafts, request->count,
               draft_write(survey->arena, survey->history, method, match));
        wanted--;
    }
    return true;
}

static bool implement(struct reasoner *reasoner, struct arena *arena, const struct history *history,
                      struct draft_request *requests, size_t count, struct error *err)
{
    struct survey survey = survey_open(reasoner, arena, history, err);
    for (struct draft_request *request = requests; request < requests + count; request++) {
        struct strings lines = text_split(arena, request->idea->tag, "\n");
        size_t each = lines.count > 2 ? 1 : request->wanted;
        for (size_t i = 1; i < lines.count; i++) {
            const struct match *match = find_match(&survey, lines.items[i]);
            if (match && !write_drafts(&survey, request, lines.items[0], match, each))
                return false;
        }
    }
    return true;
}

struct reasoner *rules_open(struct arena *arena, struct shelf shelf, struct error *err)
{
    static const struct reasoner_ops ops = {.think = think, .implement = implement};
    struct rules *rules = arena_alloc(arena, 1, sizeof *rules);
    rules->reasoner = (struct reasoner){.ops = &ops, .name = "rules", .climbs = true};
    bool read = rulebook_read(arena, shelf, &rules->book, err);
    return read ? &rules->reasoner : NULL;
}

bool rules_hints(struct arena *arena, struct shelf shelf, struct arch arch, struct strings *hints,
                 struct error *err)
{
    struct rulebook book;
    if (!rulebook_read(arena, shelf, &book, err))
        return false;
    *hints = (struct strings){0};
    for (size_t i = 0; i < book.advice_count; i++) {
        const struct advice *advice = &book.advice[i];
        if (advice->gpu == arch.gpu)
            strings_add(arena, hints,
                        arena_printf(arena, "%s: %s", family_name(advice->family), advice->text));
    }
    return true;
}
