#include "trial/screen.h"

#include "base/host.h"
#include "trial/audit.h"
#include "trial/check.h"

static const double QUICK_PROBE = 0.05;   /* seconds to set up, run the reference and compare */
static const double TIMING_SECONDS = 0.3; /* after which an unsteady time is taken as it is */
static const double DOUBT_SECONDS = 2;    /* and a doubted one */

enum { MOST_SAMPLES = 30 };

static bool wants_more(const struct stopwatch *watch, double elapsed)
{
    if (!stopwatch_has_least(watch))
        return true;
    if (stopwatch_is_doubted(watch))
        return watch->count < STOPWATCH_MOST && elapsed < DOUBT_SECONDS;
    return !stopwatch_is_steady(watch) && watch->count < MOST_SAMPLES && elapsed < TIMING_SECONDS;
}

/* Only one that keeps to its stream can be captured, and even that may break in the attempt. */
static bool describe_reference(struct oracle *oracle, struct arena *arena, struct answer *answer,
                               struct profile *profile, struct error *err)
{
    if (oracle->kernel->language != LANGUAGE_CUDA || oracle->kernel->stream_position < 0)
        return true;
    struct run run;
    if (!oracle_set_up(oracle, answer, &oracle->bench, PLACE_START, err) ||
        !oracle_call(oracle, arena, VERB_CAPTURE, &oracle->bench, &run, err))
        return false;
    if (verdict_stands(&run.verdict))
        profile_add_launches(profile, &run.reply);
    return true;
}

/* Its first samples are the answers that candidates' timed calls are checked against. */
static bool time_reference(struct screen *screen, struct verdict *reference, struct error *err)
{
    struct oracle *oracle = screen->oracle;
    struct stopwatch watch = {0};
    double start = host_now(), quickest = INFINITY;
    for (size_t i = 0; wants_more(&watch, host_now() - start); i++) {
        struct answer spare, *answer = i < SCREEN_CHECKED_SAMPLES ? &screen->timed[i] : &spare;
        *answer = (struct answer){.probe = planner_ordinary(&oracle->planner)};
        double before = host_now();
        if (!oracle_learn(oracle, answer, err))
            return false;
        quickest = fmin(quickest, host_now() - before);
        stopwatch_add(&watch, answer->seconds);
        if (answer == &spare)
            oracle_forget(oracle, answer);
    }
    screen->all_probes = quickest < QUICK_PROBE;
    stopwatch_read(&watch, reference);
    profile_add_bandwidth(reference, oracle, screen->device);
    return true;
}

bool screen_open(struct screen *screen, struct arena *arena, struct oracle *oracle,
                 const struct device *device, struct verdict *reference, struct error *err)
{
    *screen = (struct screen){.oracle = oracle, .device = device};
    *reference = oracle->reference.verdict;
    if (!planner_plan(&oracle->planner, arena, false, &screen->plan, err))
        return false;
    screen->answers = arena_alloc(arena, screen->plan.count, sizeof *screen->answers);
    for (size_t i = 0; i < screen->plan.count; i++)
        screen->answers[i].probe = screen->plan.probes[i];
    return audit_reference(oracle, screen->answers, screen->plan.count, err) &&
           time_reference(screen, reference, err) &&
           describe_reference(oracle, arena, screen->answers, &reference->profile, err);
}

/* Every sample has contents that the process has not seen, and it cannot tell which are checked.
 * One of those comes early, in case the calls are slow and few. */
static bool time_entrant(struct screen *screen, struct entrant *entrant, struct error *err)
{
    struct planner *planner = &screen->oracle->planner;
    size_t early = planner_draw(planner) % STOPWATCH_LEAST_IF_SLOW;
    size_t late = STOPWATCH_LEAST_IF_SLOW +
                  planner_draw(planner) % (STOPWATCH_LEAST - STOPWATCH_LEAST_IF_SLOW);
    double start = host_now();
    for (size_t i = 0;
         verdict_stands(&entrant->verdict) && wants_more(&entrant->watch, host_now() - start);
         i++) {
        struct answer unchecked = {.probe = planner_ordinary(planner),
                                   .seconds = screen->timed[0].seconds};
        struct answer *answer = i == early  ? &screen->timed[0]
                                : i == late ? &screen->timed[1]
                                            : NULL;
        if ((answer && !oracle_learn(screen->oracle, answer, err)) ||
            !entrant_time(entrant, answer ? answer : &unchecked, err))
            return false;
    }
    /* Two samples are too few to hold the median to. */
    entrant->watch.least_checked = 0;
    return true;
}

bool screen_entrant(struct screen *screen, struct entrant *entrant, struct error *err)
{
    struct answer *ordinary = screen->answers;
    if (!entrant_capture(entrant, &screen->timed[0], err))
        return false;
    /* A probe that needs larger buffers moves them, which a graph does not follow. */
    if (!entrant_try(entrant, ordinary, err) || !entrant_replay(entrant, ordinary, err))
        return false;
    for (size_t i = 1; i < screen->plan.count; i++)
        if ((screen->all_probes || !screen->plan.probes[i].extra) &&
            !entrant_try(entrant, &screen->answers[i], err))
            return false;
    if (screen->oracle->kernel->deterministic && !entrant_repeat(entrant, ordinary, 2, err))
        return false;
    if (!time_entrant(screen, entrant, err) || !oracle_learn(screen->oracle, ordinary, err))
        return false;
    entrant_rule(entrant, ordinary, screen->device);
    return true;
}
