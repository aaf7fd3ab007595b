#include "rules/own_knobs.h"

#include "kernel/knobs.h"
#include "rewrite/rewrite.h"
#include "search/sweep.h"

#include <string.h>

/* Plain code whose loops cannot become kernels has no knobs to tune on a GPU. CUDA that cannot be
 * put in the caller's stream is offered all the same, so that the user hears why it fails. */
static const char *open_source(struct arena *arena, const struct history *history,
                               const char **fault)
{
    struct history open = *history;
    open.kernel = history->kernel->open;
    const char *source = rewrite_source(arena, &open, (struct strings){0});
    if (!source && open.kernel->language != LANGUAGE_CUDA)
        return NULL;
    if (!source && open.kernel->stream_position < 0)
        *fault = "kforge cannot move this reference's work into the caller's stream; give it a "
                 "cudaStream_t parameter, and queue everything there";
    return arena_printf(arena, "%s\n%s", open.kernel->tuning,
                        source ? source : rewrite_verbatim(arena, &open));
}

static bool think(struct reasoner *reasoner, struct arena *arena, const struct history *history,
                  struct idea_request *requests, size_t count, struct error *err)
{
    (void)reasoner;
    for (size_t i = 0; i < history->idea_count; i++)
        if (sweep_is_own(history->ideas[i]))
            return true;
    const char *fault;
    if (!count || !open_source(arena, history, &fault))
        return true;

    struct bindings *settings, names = shape_bindings(arena, history->kernel, history->shape);
    size_t setting_count;
    if (!sweep_settings(arena, history->kernel->open->tuning, names, &settings, &setting_count,
                        err))
        return false;
    /* The draft is made of the reference, whatever leads the beam. */
    struct idea_request *request = &requests[count - 1];
    while (request > requests && request->parent)
        request--;
    APPEND(arena, request->ideas, request->count,
           (struct idea){
               .family = FAMILY_OCCUPANCY,
               .text = arena_printf(arena, "Search the %zu setting%s of the reference's own knobs.",
                                    setting_count, setting_count == 1 ? "" : "s"),
               .why = "the annotation has 'tune' lines",
               .shows = "",
               .tag = "",
           });
    return true;
}

/* What the present winner defines the knobs as, so that `kforge tune` goes on from there. */
static struct bindings incumbent_setting(struct arena *arena, const struct history *history,
                                         const struct knobs *knobs)
{
    const char *source = "";
    for (size_t i = 0; i < history->attempt_count; i++)
        if (!history->attempts[i]->idea->round)
            source = history->attempts[i]->draft->source;
    struct bindings setting = {0};
    for (const struct knob *knob = knobs->items; knob < knobs->items + knobs->count; knob++)
        for (size_t i = 0; i < knob->count; i++)
            if (strstr(source,
                       arena_printf(arena, "#define %s %lld\n", knob->name, knob->values[i])))
                bindings_add(arena, &setting, knob->name, knob->values[i]);
    return setting;
}

static bool implement(struct reasoner *reasoner, struct arena *arena, const struct history *history,
                      struct draft_request *requests, size_t count, struct error *err)
{
    (void)reasoner;
    struct knobs knobs;
    if (!knobs_parse(arena, history->kernel->open->tuning, "", &knobs, err))
        return false;
    struct draft draft = {.how = "the reference's own code", .tag = ""};
    const char *source = open_source(arena, history, &draft.fault);
    if (!count || !source)
        return true;
    draft.source = knobs_prefer(arena, source, incumbent_setting(arena, history, &knobs));
    APPEND(arena, requests->drafts, requests->count, draft);
    return true;
}

struct reasoner *own_knobs_open(struct arena *arena)
{
    static const struct reasoner_ops ops = {.think = think, .implement = implement};
    struct reasoner *reasoner = arena_alloc(arena, 1, sizeof *reasoner);
    *reasoner = (struct reasoner){.ops = &ops, .name = REASONER_OF_KNOBS};
    return reasoner;
}

const struct history *own_knobs_settle(struct arena *arena, const struct history *history)
{
    const struct attempt *best = NULL;
    for (size_t i = 0; i < history->attempt_count; i++) {
        const struct attempt *attempt = history->attempts[i];
        if (sweep_is_own(attempt->idea) && attempt->verdict.outcome == OUTCOME_PASSED &&
            attempt->verdict.seconds < (best ? best->verdict.seconds : attempt->reference_seconds))
            best = attempt;
    }
    if (!best || !history->kernel->open)
        return history;

    struct kernel *kernel = arena_alloc(arena, 1, sizeof *kernel);
    *kernel = *history->kernel->open;
    kernel->tuning = NULL;
    kernel->flags = (struct strings){0};
    strings_add_all(arena, &kernel->flags, history->kernel->open->flags);
    for (size_t i = 0; i < best->setting.count; i++) {
        struct binding knob = best->setting.items[i];
        strings_add(arena, &kernel->flags,
                    arena_printf(arena, knob.value < 0 ? "-D%s=(%lld)" : "-D%s=%lld", knob.name,
                                 knob.value));
    }
    struct history *settled = arena_alloc(arena, 1, sizeof *settled);
    *settled = *history;
    settled->kernel = kernel;
    return settled;
}
