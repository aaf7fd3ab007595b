/* Each parent in the beam is offered the rewrites that its measurements call for and that change
 * its code. An idea's tag is a mark and then its whole plan, so plans stack from round to round.
 * Recipes go first: a round in which they may well have the answer is theirs alone. */
#include "rules/rewriter.h"

#include "kernel/knobs.h"
#include "rewrite/rewrite.h"
#include "rules/advice.h"
#include "rules/own_knobs.h"

#include <string.h>

static const char name[] = "rules", mark[] = "rewrite:";

struct rewriter {
    struct reasoner reasoner;
    struct reasoner *recipes;
};

struct offers {
    struct arena *arena;
    const struct history *history;
    struct strings sources; /* of every plan so far, this round's included */
    struct error *err;
};

static bool is_rewrite(const struct idea *idea)
{
    return text_equal(idea->reasoner, name) && text_starts(idea->tag, mark);
}

static struct strings plan_of(struct arena *arena, const struct idea *idea)
{
    return text_split(arena, idea && is_rewrite(idea) ? idea->tag + strlen(mark) : "", " ");
}

static bool has_recipe_passed(const struct history *history)
{
    for (size_t i = 0; i < history->attempt_count; i++) {
        const struct attempt *attempt = history->attempts[i];
        if (attempt->verdict.outcome == OUTCOME_PASSED &&
            text_equal(attempt->idea->reasoner, name) && !is_rewrite(attempt->idea))
            return true;
    }
    return false;
}

/* The first round tries the likeliest matches. Later ones that find none are long shots, and left
 * alone they would end the search as flat. Once a recipe has passed, rewrites wait until the
 * recipes are spent, and then only if none of them leads. */
static bool is_for_recipes(const struct history *history, const struct idea_request *best)
{
    if (has_recipe_passed(history))
        return best->count || (best->parent && !is_rewrite(best->parent->idea));
    for (size_t i = 0; i < history->idea_count; i++)
        if (text_equal(history->ideas[i]->reasoner, name))
            return false;
    return best->count;
}

static bool is_worth_trying(struct offers *offers, struct strings plan,
                            const struct rewrite *rewrite)
{
    struct arena *arena = offers->arena;
    const char *source = rewrite_source(arena, offers->history, plan);
    if (!source || strings_has(offers->sources, source) ||
        !rewrite_changes(arena, offers->history, plan, rewrite))
        return false;
    strings_add(arena, &offers->sources, source);
    return true;
}

static bool offer(struct offers *offers, struct idea_request *request)
{
    struct arena *arena = offers->arena;
    const struct history *history = offers->history;
    const struct attempt *parent = request->parent;
    struct measures measures = {0};
    measures_add_device(arena, &measures, history->arch, &history->baseline.device);
    measures_add_verdict(arena, &measures, history->arch.gpu,
                         parent ? &parent->verdict : &history->baseline.reference);

    struct rewrites all = rewrites_for(history->arch);
    struct strings before = plan_of(arena, parent ? parent->idea : NULL);
    for (size_t i = 0, given = 0; i < all.count && given < request->wanted; i++) {
        const struct rewrite *rewrite = &all.items[i];
        if (!rewrite->text || strings_has(before, rewrite->name))
            continue;
        const struct expr *when = expr_parse(arena, rewrite->when ? rewrite->when : "1",
                                             (struct location){0}, offers->err);
        long long applies;
        if (!when || !expr_eval(when, measures.values, &applies, offers->err))
            return false;
        struct strings plan = rewrite_extend(arena, history->arch, before, rewrite);
        if (!applies || !is_worth_trying(offers, plan, rewrite))
            continue;
        struct advice advice = {.family = rewrite->family,
                                .text = rewrite->text,
                                .shows = rewrite->shows ? rewrite->shows : "",
                                .why = rewrite->why};
        if (history->kernel->module && rewrite->always)
            advice.why = "PyTorch takes {time}, and the module's operators fuse into plain loops.";
        const char *tag = arena_printf(arena, "%s %s", mark, strings_join(arena, plan, " "));
        APPEND(arena, request->ideas, request->count, advice_give(arena, &advice, &measures, tag));
        given++;
    }
    return true;
}

static bool think(struct reasoner *reasoner, struct arena *arena, const struct history *history,
                  struct idea_request *requests, size_t count, struct error *err)
{
    struct reasoner *recipes = ((struct rewriter *)reasoner)->recipes;
    if (recipes && !recipes->ops->think(recipes, arena, history, requests, count, err))
        return false;
    bool has_code = !history->kernel->module || history->kernel->lowered;
    reasoner->climbs = count && (!has_code || is_for_recipes(history, requests));
    if (reasoner->climbs)
        return true;

    history = own_knobs_settle(arena, history);
    struct offers offers = {.arena = arena, .history = history, .err = err};
    for (size_t i = 0; count && i < history->idea_count; i++) {
        const struct idea *idea = history->ideas[i];
        const char *source =
            is_rewrite(idea) ? rewrite_source(arena, history, plan_of(arena, idea)) : NULL;
        if (source)
            strings_add(arena, &offers.sources, source);
    }
    for (struct idea_request *request = requests; request < requests + count; request++) {
        const struct idea *idea = request->parent ? request->parent->idea : NULL;
        bool is_recipe = idea && text_equal(idea->reasoner, name) && !is_rewrite(idea);
        if (!is_recipe && !offer(&offers, request))
            return false;
    }
    return true;
}

static const char *tune_line(struct arena *arena, const char *source, const char *knob)
{
    const char *line = source ? strstr(source, arena_printf(arena, "// tune %s=", knob)) : NULL;
    return line ? arena_strndup(arena, line, strcspn(line, "\n")) : "";
}

/* The parent's setting is the child's best guess, for each knob whose values are still the same. */
static const char *inherit_setting(struct arena *arena, const struct history *history,
                                   const char *source, const struct attempt *parent)
{
    if (!parent || !is_rewrite(parent->idea))
        return source;
    const char *before = rewrite_source(arena, history, plan_of(arena, parent->idea));
    struct bindings kept = {0};
    for (size_t i = 0; i < parent->setting.count; i++) {
        struct binding knob = parent->setting.items[i];
        const char *line = tune_line(arena, source, knob.name);
        if (*line && text_equal(line, tune_line(arena, before, knob.name)))
            bindings_add(arena, &kept, knob.name, knob.value);
    }
    return knobs_prefer(arena, source, kept);
}

static bool implement(struct reasoner *reasoner, struct arena *arena, const struct history *history,
                      struct draft_request *requests, size_t count, struct error *err)
{
    struct reasoner *recipes = ((struct rewriter *)reasoner)->recipes;
    if (recipes && !recipes->ops->implement(recipes, arena, history, requests, count, err))
        return false;
    history = own_knobs_settle(arena, history);
    for (struct draft_request *request = requests; request < requests + count; request++) {
        struct strings plan = plan_of(arena, request->idea);
        const char *source = plan.count ? rewrite_source(arena, history, plan) : NULL;
        if (source)
            APPEND(arena, request->drafts, request->count,
                   (struct draft){
                       .source = inherit_setting(arena, history, source, request->idea->parent),
                       .how = arena_printf(arena, "the %s, rewritten with %s",
                                           history->kernel->module ? "module's loops" : "reference",
                                           strings_join(arena, plan, ", ")),
                       .tag = "",
                   });
    }
    return true;
}

struct reasoner *rewriter_open(struct arena *arena, struct reasoner *recipes)
{
    static const struct reasoner_ops ops = {.think = think, .implement = implement};
    struct rewriter *rewriter = arena_alloc(arena, 1, sizeof *rewriter);
    *rewriter = (struct rewriter){{.ops = &ops, .name = name}, recipes};
    return &rewriter->reasoner;
}
