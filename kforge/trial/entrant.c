#include "trial/entrant.h"

#include "trial/blocks.h"
#include "trial/check.h"
#include "trial/grade.h"

enum {
    LEAST_DEADLINE = 10, /* seconds */
    SLOWER = 20,         /* than the reference, beyond which a call counts as hung */
    SCRATCH_FOOTPRINTS = 4,
};

static const double LEAST_SCRATCH = 1 << 30;

/* No core or multiprocessor stores faster: 128 bytes a cycle at 6 GHz. */
static const double MOST_UNIT_RATE = 128 * 6e9;

void entrant_open(struct entrant *entrant, struct oracle *oracle, struct arena *arena,
                  const struct program *program, double largest)
{
    *entrant = (struct entrant){
        .oracle = oracle,
        .arena = arena,
        .runner = {.target = oracle->target,
                   .program = program,
                   .memory = (size_t)(LEAST_SCRATCH + SCRATCH_FOOTPRINTS * largest)},
        .verdict = program->verdict,
    };
}

bool entrants_start(struct entrant *entrants, size_t count, struct error *err)
{
    for (size_t i = 0; i < count; i++)
        if (verdict_stands(&entrants[i].verdict) && !runner_start(&entrants[i].runner, err))
            return false;
    for (size_t i = 0; i < count; i++)
        if (verdict_stands(&entrants[i].verdict) && !runner_await(&entrants[i].runner, err))
            return false;
    return true;
}

void entrants_stop(struct entrant *entrants, size_t count)
{
    for (size_t i = 0; i < count; i++)
        runner_dismiss(&entrants[i].runner);
    for (size_t i = 0; i < count; i++)
        runner_stop(&entrants[i].runner);
}

/* A reference may use every core while a candidate is given one. */
double entrant_deadline(const struct entrant *entrant, const struct answer *answer)
{
    double limit = entrant->oracle->target->workshop->options->trial_time;
    int slower = SLOWER + entrant->oracle->planner.cores;
    return limit > 0 ? limit : LEAST_DEADLINE + slower * answer->seconds;
}

static bool is_on_gpu(const struct entrant *entrant)
{
    return entrant->oracle->target->gpu >= 0;
}

/* Makes a failure the entrant's own, saying on which call it happened. */
static void adopt(struct entrant *entrant, const struct verdict *found, const struct probe *probe)
{
    if (verdict_stands(found))
        return;
    entrant->verdict.outcome = found->outcome;
    entrant->verdict.check = found->check;
    entrant->verdict.evidence = arena_printf(
        entrant->arena, "on %s: %s",
        probe_text(entrant->arena, probe, &entrant->oracle->planner.diet), found->evidence);
}

/* Wrong results are the fault of the test's own circumstances, as plain calls were right. */
static void attribute(struct entrant *entrant, enum check check, const char *circumstances)
{
    if (entrant->verdict.outcome == OUTCOME_WRONG && !check_failed(&entrant->verdict, check))
        check_fail(entrant->arena, &entrant->verdict, check, "%s, %s", circumstances,
                   entrant->verdict.evidence);
}

static bool call_on_bench(struct entrant *entrant, const struct answer *answer, enum verb verb,
                          const struct probe *probe, struct run *run, struct error *err)
{
    struct oracle *oracle = entrant->oracle;
    struct call call = {.verb = verb,
                        .benches = {&oracle->bench},
                        .threads = probe->threads,
                        .timeout = entrant_deadline(entrant, answer)};
    return oracle_set_up(oracle, answer, &oracle->bench, probe->placement, err) &&
           runner_call(&entrant->runner, entrant->arena, &call, run, err);
}

static bool grade_bench(struct entrant *entrant, struct answer *answer, const struct bench *bench,
                        const struct probe *probe, struct error *err)
{
    struct grade grade;
    if (!grade_results(entrant->oracle, entrant->arena, answer, bench, &grade, err))
        return false;
    if (probe->flavor == flavors && probe->scalars == SCALARS_TUNED)
        entrant->verdict.error = fmax(entrant->verdict.error, fmin(grade.verdict.error, 1e9));
    adopt(entrant, &grade.verdict, probe);
    return true;
}

/* Whether it is a call that a candidate must serve, unless its pointers are null or the same. */
static bool is_usual(const struct probe *probe)
{
    return probe->placement == PLACE_START && probe->flavor == flavors &&
           probe->scalars != SCALARS_FREE;
}

/* `probe` is the answer's, perhaps at another placement or with other threads. A call that is
 * declined goes on to the reference, as it would in the emitted dispatcher. */
static bool call_and_grade(struct entrant *entrant, struct answer *answer, enum verb verb,
                           const struct probe *probe, struct run *run, struct error *err)
{
    struct oracle *oracle = entrant->oracle;
    if (!call_on_bench(entrant, answer, verb, probe, run, err))
        return false;
    struct run last = *run;
    bool declined = check_failed(&run->verdict, CHECK_DECLINED);
    if (declined && is_usual(probe) && wiring_is_plain(&entrant->declined))
        entrant->declined = probe->wiring;
    if (declined && (!is_usual(probe) || !wiring_is_plain(&probe->wiring)) &&
        !oracle_call(oracle, entrant->arena, VERB_CALL, &oracle->bench, &last, err))
        return false;
    adopt(entrant, &last.verdict, probe);
    return !verdict_stands(&last.verdict) || answer->state != ANSWER_KNOWN ||
           grade_bench(entrant, answer, &oracle->bench, probe, err);
}

/* Sets `due` if there is a test to make. */
static bool prepare(struct entrant *entrant, struct answer *answer, bool *due, struct error *err)
{
    bool stands = verdict_stands(&entrant->verdict);
    if (stands && !oracle_learn(entrant->oracle, answer, err))
        return false;
    *due = stands && answer->state == ANSWER_KNOWN;
    return true;
}

static struct probe aligned(const struct answer *answer)
{
    struct probe probe = answer->probe;
    probe.placement = PLACE_START;
    return probe;
}

/* What declines an unusual alignment has not been tried on this data yet. */
bool entrant_try(struct entrant *entrant, struct answer *answer, struct error *err)
{
    bool due;
    struct run run;
    struct probe again = aligned(answer);
    if (!prepare(entrant, answer, &due, err) ||
        (due && !call_and_grade(entrant, answer, VERB_CALL, &answer->probe, &run, err)))
        return false;
    due = due && verdict_stands(&entrant->verdict) && answer->probe.placement != PLACE_START &&
          check_failed(&run.verdict, CHECK_DECLINED);
    return !due || call_and_grade(entrant, answer, VERB_CALL, &again, &run, err);
}

void profile_add_launches(struct profile *profile, const struct reply *captured)
{
    profile->launches = captured->launches;
    profile->blocks = captured->blocks;
    profile->threads = captured->threads;
    profile->shared_bytes = captured->shared_bytes;
    profile->occupancy = fmin(fmax(captured->occupancy, 0), 1);
}

bool entrant_capture(struct entrant *entrant, struct answer *answer, struct error *err)
{
    if (!is_on_gpu(entrant) || !verdict_stands(&entrant->verdict))
        return true;
    struct run run;
    struct probe probe = aligned(answer);
    if (!call_on_bench(entrant, answer, VERB_CAPTURE, &probe, &run, err))
        return false;
    adopt(entrant, &run.verdict, &probe);
    profile_add_launches(&entrant->verdict.profile, &run.reply);
    return true;
}

bool entrant_replay(struct entrant *entrant, struct answer *answer, struct error *err)
{
    bool due = false;
    struct run run;
    struct probe probe = aligned(answer);
    if (is_on_gpu(entrant) && !prepare(entrant, answer, &due, err))
        return false;
    if (due && !call_and_grade(entrant, answer, VERB_REPLAY, &probe, &run, err))
        return false;
    if (due)
        attribute(entrant, CHECK_STREAM, "replayed as a CUDA graph");
    return true;
}

/* Keeps the first call's results, and holds later ones to their bits. Elements that are left alone
 * hold a poison that differs, so these calls all start from the reference's. */
static bool hold_to_first(struct entrant *entrant, const struct answer *answer, struct block *first,
                          struct error *err)
{
    struct oracle *oracle = entrant->oracle;
    struct bench *bench = &oracle->bench;
    struct call call = {
        .verb = VERB_CALL, .benches = {bench}, .timeout = entrant_deadline(entrant, answer)};
    struct run run;
    if (!oracle_set_up(oracle, answer, bench, PLACE_START, err))
        return false;
    bench_poison(bench, answer_poison(answer), answer_poison(answer));
    if (!runner_call(&entrant->runner, entrant->arena, &call, &run, err))
        return false;
    adopt(entrant, &run.verdict, &answer->probe);
    for (size_t i = 0; i < oracle->kernel->param_count && verdict_stands(&entrant->verdict); i++) {
        if (!param_is_compared(&oracle->kernel->params[i]))
            continue;
        if (first[i].address)
            grade_same_bits(entrant->arena, bench, i, &first[i], &entrant->verdict);
        else if (!answer_keep(bench, i, &first[i], err))
            return false;
    }
    return true;
}

static bool try_for_same_bits(struct entrant *entrant, const struct answer *answer, int calls,
                              struct error *err)
{
    struct machine *machine = entrant->oracle->target->machine;
    struct block first[KERNEL_MOST_PARAMS] = {0};
    bool ok = true;
    for (int i = 0; ok && i <= calls && verdict_stands(&entrant->verdict); i++)
        ok = hold_to_first(entrant, answer, first, err);
    for (size_t i = 0; i < KERNEL_MOST_PARAMS; i++)
        blocks_give_back(machine, &first[i]);
    return ok;
}

bool entrant_repeat(struct entrant *entrant, struct answer *answer, int calls, struct error *err)
{
    bool due;
    if (!prepare(entrant, answer, &due, err))
        return false;
    struct probe probe = aligned(answer);
    for (int i = 0; due && i < calls && verdict_stands(&entrant->verdict); i++) {
        struct run run;
        probe.threads = i % 2 * 3 * entrant->oracle->planner.cores;
        if (!call_and_grade(entrant, answer, VERB_CALL, &probe, &run, err))
            return false;
        attribute(entrant, CHECK_REPEAT, "called again");
    }
    return !due || !entrant->oracle->kernel->deterministic ||
           try_for_same_bits(entrant, answer, calls, err);
}

bool entrant_try_together(struct entrant *entrant, struct answer *answers[2], struct bench *second,
                          struct error *err)
{
    struct oracle *oracle = entrant->oracle;
    struct bench *benches[] = {&oracle->bench, second};
    bool due;
    if (!prepare(entrant, answers[0], &due, err) || !prepare(entrant, answers[1], &due, err))
        return false;
    if (!due)
        return true;

    struct run run;
    struct call call = {.verb = VERB_TOGETHER,
                        .benches = {benches[0], benches[1]},
                        .timeout = 2 * entrant_deadline(entrant, answers[0])};
    if (!oracle_set_up(oracle, answers[0], benches[0], PLACE_START, err) ||
        !oracle_set_up(oracle, answers[1], benches[1], PLACE_START, err) ||
        !runner_call(&entrant->runner, entrant->arena, &call, &run, err))
        return false;
    adopt(entrant, &run.verdict, &answers[0]->probe);
    for (size_t i = 0; i < COUNT_OF(benches) && verdict_stands(&entrant->verdict); i++)
        if (!grade_bench(entrant, answers[i], benches[i], &answers[i]->probe, err))
            return false;
    attribute(entrant, CHECK_TOGETHER,
              is_on_gpu(entrant) ? "called on two streams at once"
                                 : "called by both threads of a parallel region");
    return true;
}

bool entrant_time(struct entrant *entrant, struct answer *answer, struct error *err)
{
    if (!verdict_stands(&entrant->verdict))
        return true;
    struct run run;
    if (!call_and_grade(entrant, answer, VERB_CALL, &answer->probe, &run, err))
        return false;
    attribute(entrant, CHECK_TIMED, "in a timed call");
    stopwatch_add_run(&entrant->watch, &run, answer->state == ANSWER_KNOWN);
    return true;
}

/* Only what the reference changed is sure to move. On a GPU, what L2 cannot hold goes to memory. */
static double floor_of(const struct entrant *entrant, const struct answer *answer,
                       const struct device *device)
{
    const struct kernel *kernel = entrant->oracle->kernel;
    double bytes = 0;
    for (size_t i = 0; i < kernel->param_count; i++)
        bytes +=
            (double)(answer->parts[i].summary.changed * scalar_info[kernel->params[i].type].size);
    double floor = bytes / (MOST_UNIT_RATE * device->units);
    if (is_on_gpu(entrant) && device->copy_rate > 0)
        floor = fmax(floor, (bytes - (double)device->cache_bytes) / (3 * device->copy_rate));
    return floor;
}

void profile_add_bandwidth(struct verdict *verdict, const struct oracle *oracle,
                           const struct device *device)
{
    if (!(verdict->seconds > 0))
        return;
    verdict->profile.bandwidth =
        shape_traffic(oracle->kernel, oracle->planner.shape) / verdict->seconds;
    if (device->copy_rate > 0)
        verdict->profile.bandwidth_share = verdict->profile.bandwidth / device->copy_rate;
}

void entrant_rule(struct entrant *entrant, const struct answer *answer, const struct device *device)
{
    if (verdict_stands(&entrant->verdict))
        stopwatch_rule(&entrant->watch, entrant->arena, floor_of(entrant, answer, device),
                       &entrant->verdict);
    profile_add_bandwidth(&entrant->verdict, entrant->oracle, device);
}
