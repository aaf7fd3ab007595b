#include "model/model.h"

#include "model/ideas.h"
#include "model/program.h"
#include "model/prompt.h"

#include <math.h>
#include <string.h>

enum { IDEA_TRIES = 2 };

struct model {
    struct reasoner reasoner;
    struct panel *panel;
    struct budget budget;
    struct shelf shelf;
};

/* One call of the reasoner. Its prompts and the transcript go with it. */
struct sitting {
    struct panel *panel;
    struct arena *scratch;
    struct prompter prompter;
    struct hearing hearing;
};

static struct budget budget_for(const struct model *model, const struct history *history)
{
    double shapes = (double)history->kernel->shape_count;
    return (struct budget){model->budget.tokens / shapes, model->budget.dollars / shapes};
}

/* Free the scratch arena even after a failure. */
static bool sitting_open(struct sitting *sitting, const struct reasoner *reasoner,
                         const struct history *history, const char *subject, struct error *err)
{
    const struct model *model = (const struct model *)reasoner;
    *sitting = (struct sitting){.panel = model->panel, .scratch = arena_new()};
    sitting->hearing = (struct hearing){
        .kernel = history->kernel->name,
        .subject = subject,
        .transcript = transcript_read(sitting->scratch, history->folder, err),
        .budget = budget_for(model, history),
    };
    return sitting->hearing.transcript &&
           prompter_open(sitting->scratch, model->shelf, history, &sitting->prompter, err);
}

/* `name` says which question of the search this is, whatever its words. Models take turns. */
static void add_query(struct sitting *sitting, struct question question, const char *name,
                      size_t turn)
{
    question.id = arena_printf(sitting->scratch, "%.12s-%s", sitting->hearing.kernel, name);
    APPEND(sitting->scratch, sitting->hearing.queries, sitting->hearing.count,
           (struct query){.question = question, .member = turn % sitting->panel->count});
}

static void take_ideas(struct arena *arena, const struct sitting *sitting,
                       const struct exchange *exchange, struct idea_request *request)
{
    enum answer_stop stop = exchange->answer.stop;
    if (stop == ANSWER_DONE || stop == ANSWER_TRUNCATED)
        ideas_read(arena, exchange->answer.text, sitting->prompter.instructions, request);
    /* Of an answer that was cut off, the last idea is a fragment. */
    if (stop == ANSWER_TRUNCATED && request->count > 1 && request->count < request->wanted)
        request->count--;
    for (size_t i = 0; i < request->count; i++) {
        request->ideas[i].author = arena_strdup(arena, exchange->model);
        request->ideas[i].tag = arena_strdup(arena, exchange->question.id);
    }
}

/* Asks about each parent that has no ideas yet. */
static bool ask_for_ideas(struct arena *arena, struct sitting *sitting,
                          struct idea_request *requests, size_t count, size_t try,
                          struct error *err)
{
    int round = sitting->prompter.history->round;
    sitting->hearing.count = 0;
    for (size_t i = 0; i < count; i++) {
        const struct attempt *parent = requests[i].parent;
        const char *about = parent ? arena_printf(sitting->scratch, "%zu", parent->id) : "ref";
        if (!requests[i].count)
            add_query(sitting, prompt_ideas(&sitting->prompter, &requests[i]),
                      arena_printf(sitting->scratch, "r%d-ideas-%s-%zu", round, about, try + 1),
                      (size_t)round - 1 + i + try);
    }
    if (!panel_hear(sitting->panel, &sitting->hearing, err))
        return false;
    const struct query *query = sitting->hearing.queries;
    for (size_t i = 0; i < count; i++) {
        const struct exchange *exchange = requests[i].count ? NULL : query++->exchange;
        if (exchange)
            take_ideas(arena, sitting, exchange, &requests[i]);
    }
    return true;
}

static bool was_all_asked(const struct hearing *hearing)
{
    return !hearing->count || hearing->queries[hearing->count - 1].exchange;
}

static bool think(struct reasoner *reasoner, struct arena *arena, const struct history *history,
                  struct idea_request *requests, size_t count, struct error *err)
{
    struct sitting sitting;
    bool ok = sitting_open(&sitting, reasoner, history, "ideas", err);
    for (size_t try = 0; ok && try < IDEA_TRIES && was_all_asked(&sitting.hearing); try++)
        ok = ask_for_ideas(arena, &sitting, requests, count, try, err);
    arena_free(sitting.scratch);
    return ok;
}

/* A repair goes back to its author, unless that one gave no program. */
static size_t turn_to_repair(const struct panel *panel, const struct draft *draft)
{
    size_t turn = 0;
    while (turn < panel->count &&
           !(draft->author && text_equal(panel->members[turn].label, draft->author)))
        turn++;
    return turn + (draft->fault != NULL);
}

static void add_draft_query(struct sitting *sitting, const struct draft_request *request,
                            size_t variant)
{
    const struct idea *idea = request->idea;
    struct question question = prompt_draft(&sitting->prompter, request, variant);
    if (request->failed)
        add_query(sitting, question,
                  arena_printf(sitting->scratch, "r%d-repair-%zu", idea->round,
                               request->failed->draft->id),
                  turn_to_repair(sitting->panel, request->failed->draft));
    else
        add_query(
            sitting, question,
            arena_printf(sitting->scratch, "r%d-code-%zu-%zu", idea->round, idea->id, variant + 1),
            idea->id + variant);
}

static void take_draft(struct arena *arena, const struct sitting *sitting,
                       const struct exchange *exchange, struct draft_request *request)
{
    struct draft draft = program_read(arena, &exchange->answer, sitting->prompter.entry,
                                      prompt_base(&sitting->prompter, request));
    draft.author = arena_strdup(arena, exchange->model);
    draft.tag = arena_strdup(arena, exchange->question.id);
    APPEND(arena, request->drafts, request->count, draft);
}

/* Every idea's first variant comes before any second, in case the budget ends in between. */
static bool ask_for_drafts(struct arena *arena, struct sitting *sitting,
                           struct draft_request *requests, size_t count, struct error *err)
{
    size_t total = count * requests->wanted;
    for (size_t i = 0; i < total; i++)
        add_draft_query(sitting, &requests[i % count], i / count);
    if (!panel_hear(sitting->panel, &sitting->hearing, err))
        return false;
    for (size_t i = 0; i < total; i++)
        if (sitting->hearing.queries[i].exchange)
            take_draft(arena, sitting, sitting->hearing.queries[i].exchange, &requests[i % count]);
    return true;
}

/* Serves repairs too. All of one call's requests want the same number of drafts. */
static bool implement(struct reasoner *reasoner, struct arena *arena, const struct history *history,
                      struct draft_request *requests, size_t count, struct error *err)
{
    struct sitting sitting;
    bool ok =
        sitting_open(&sitting, reasoner, history, requests->failed ? "repairs" : "drafts", err) &&
        ask_for_drafts(arena, &sitting, requests, count, err);
    arena_free(sitting.scratch);
    return ok;
}

struct reasoner *model_open(struct arena *arena, struct panel *panel, struct budget budget,
                            struct shelf shelf)
{
    static const struct reasoner_ops ops = {think, implement, implement};
    struct model *model = arena_alloc(arena, 1, sizeof *model);
    *model = (struct model){{.ops = &ops, .name = "model", .costly = true}, panel, budget, shelf};
    return &model->reasoner;
}

/* Guesses, in tokens: what a parent and the history add to the first prompt, and an answer. */
enum { GUESSED_CONTEXT = 5000, GUESSED_ANSWER = 5000 };
static const double GUESSED_REPAIRS = 0.5; /* for each draft */

bool model_estimate(struct reasoner *reasoner, struct arena *arena, const struct history *history,
                    struct effort effort, struct spending *spending, struct error *err)
{
    const struct model *model = (const struct model *)reasoner;
    const struct panel *panel = model->panel;
    struct prompter prompter;
    if (!prompter_open(arena, model->shelf, history, &prompter, err))
        return false;
    long long input =
        provider_estimate_tokens(strlen(prompter.system) + strlen(prompter.task)) + GUESSED_CONTEXT;
    long long output = (long long)fmin(GUESSED_ANSWER, (double)panel->options.answer_tokens);
    struct usage one = {.input = input, .output = output};
    double mean_cost = 0;
    for (size_t i = 0; i < panel->count; i++)
        mean_cost += price_usage(panel->members[i].price, one).cost / (double)panel->count;

    double parents = 1 + (effort.rounds - 1.0) * effort.beam;
    double answers = parents * (1 + (1 + GUESSED_REPAIRS) * effort.ideas * effort.variants);
    struct budget budget = budget_for(model, history);
    if (budget.tokens)
        answers = fmin(answers, budget.tokens / (double)(input + output));
    if (budget.dollars && mean_cost)
        answers = fmin(answers, budget.dollars / mean_cost);

    long long each = (long long)(fmin(answers, 1e9) / (double)panel->count);
    struct usage share = {.input = each * input, .output = each * output, .estimated = true};
    for (size_t i = 0; i < panel->count; i++)
        spending_add(arena, spending,
                     (struct account){panel->members[i].label, each,
                                      price_usage(panel->members[i].price, share)});
    return true;
}
