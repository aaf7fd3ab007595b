#include "trial/certify.h"

#include "base/host.h"
#include "trial/check.h"
#include "trial/sanitizer.h"

/* Seconds that may go into each part, beyond the calls that it cannot do without. */
static const double EXTRA_PROBE_SECONDS = 20, REPEAT_SECONDS = 1, REFERENCE_SECONDS = 3,
                    TIMING_SECONDS = 2, DOUBT_SECONDS = 5;

enum {
    LEAST_REPEATS = 2,
    MOST_REPEATS = 16,
    TOGETHER_CALLS = 3,
    LEAST_ROUNDS = 20,
    MOST_ROUNDS = 60
};

struct finals {
    struct oracle *oracle;
    struct entrant *entrants;
    size_t count;
    struct answer ordinary[2];
    struct bench second;
    struct stopwatch reference;
    struct arena *arena;
    struct strings unchecked;
};

static bool any_stands(const struct finals *finals)
{
    for (size_t i = 0; i < finals->count; i++)
        if (verdict_stands(&finals->entrants[i].verdict))
            return true;
    return false;
}

static bool check_graphs(struct finals *finals, struct error *err)
{
    for (size_t i = 0; i < finals->count; i++) {
        struct entrant *entrant = &finals->entrants[i];
        if (!entrant_capture(entrant, &finals->ordinary[0], err) ||
            !entrant_try(entrant, &finals->ordinary[0], err) ||
            !entrant_replay(entrant, &finals->ordinary[0], err) ||
            !entrant_replay(entrant, &finals->ordinary[1], err))
            return false;
    }
    return true;
}

static bool check_probe(struct finals *finals, const struct probe *probe, struct error *err)
{
    struct answer answer = {.probe = *probe};
    bool ok = true;
    for (size_t i = 0; ok && i < finals->count; i++)
        ok = entrant_try(&finals->entrants[i], &answer, err);
    if (answer.state == ANSWER_NONE && probe->scalars == SCALARS_TUNED &&
        wiring_is_plain(&probe->wiring))
        strings_add(
            finals->arena, &finals->unchecked,
            arena_printf(finals->arena, "the reference has no finite result on %s",
                         flavor_text(finals->arena, probe->flavor, &finals->oracle->planner.diet)));
    oracle_forget(finals->oracle, &answer);
    return ok;
}

static bool check_probes(struct finals *finals, const struct plan *plan, struct error *err)
{
    double allowed = EXTRA_PROBE_SECONDS * (double)finals->count;
    size_t skipped = 0;
    for (size_t i = 0; i < plan->count; i++) {
        double start = host_now();
        if (plan->probes[i].extra && allowed <= 0)
            skipped++;
        else if (!check_probe(finals, &plan->probes[i], err))
            return false;
        allowed -= plan->probes[i].extra ? host_now() - start : 0;
    }
    if (skipped)
        strings_add(finals->arena, &finals->unchecked,
                    arena_printf(finals->arena, "there was no time for %zu of %zu test inputs",
                                 skipped, plan->count));
    if (*plan->unchecked)
        strings_add(finals->arena, &finals->unchecked, plan->unchecked);
    return true;
}

static bool check_races(struct finals *finals, struct entrant *entrant, struct error *err)
{
    struct answer *both[] = {&finals->ordinary[0], &finals->ordinary[1]};
    double start = host_now();
    if (!entrant_repeat(entrant, both[0], LEAST_REPEATS, err))
        return false;
    double affordable = REPEAT_SECONDS / (host_now() - start) * LEAST_REPEATS;
    if (!entrant_repeat(entrant, both[0], (int)fmin(affordable, MOST_REPEATS - LEAST_REPEATS), err))
        return false;
    for (int i = 0; i < (affordable < MOST_REPEATS ? 1 : TOGETHER_CALLS); i++)
        if (!entrant_try_together(entrant, both, &finals->second, err))
            return false;
    return true;
}

static bool wants_round(const struct finals *finals, size_t round, double elapsed)
{
    bool steady = stopwatch_is_steady(&finals->reference), doubted = false;
    for (size_t i = 0; i < finals->count; i++) {
        const struct entrant *entrant = &finals->entrants[i];
        if (!verdict_stands(&entrant->verdict))
            continue;
        if (!stopwatch_has_least(&entrant->watch))
            return true;
        steady = steady && stopwatch_is_steady(&entrant->watch);
        doubted = doubted || stopwatch_is_doubted(&entrant->watch);
    }
    if (round < STOPWATCH_LEAST_IF_SLOW)
        return true;
    if (doubted)
        return round < STOPWATCH_MOST && elapsed < DOUBT_SECONDS;
    return any_stands(finals) && elapsed < TIMING_SECONDS * (double)finals->count &&
           round < (steady ? LEAST_ROUNDS : MOST_ROUNDS);
}

/* Each round has new inputs, and the reference's own timed call is what the others are checked
 * against. A slow one sits out some rounds, and no entrant can tell which. */
static bool time_round(struct finals *finals, size_t round, struct error *err)
{
    struct oracle *oracle = finals->oracle;
    struct answer answer = {.probe = planner_ordinary(&oracle->planner),
                            .seconds = finals->ordinary[0].seconds};
    bool checked = round < STOPWATCH_LEAST_IF_SLOW || finals->reference.total < REFERENCE_SECONDS ||
                   planner_draw(&oracle->planner) % 8 == 0;
    bool ok = !checked || oracle_learn(oracle, &answer, err);
    if (ok && checked)
        stopwatch_add(&finals->reference, answer.seconds);
    for (size_t i = 0; ok && i < finals->count; i++)
        ok = entrant_time(&finals->entrants[(round + i) % finals->count], &answer, err);
    oracle_forget(oracle, &answer);
    return ok;
}

static bool time_all(struct finals *finals, const struct device *device, struct verdict *reference,
                     struct error *err)
{
    double start = host_now();
    for (size_t round = 0; wants_round(finals, round, host_now() - start); round++)
        if (!time_round(finals, round, err))
            return false;
    if (!oracle_learn(finals->oracle, &finals->ordinary[0], err))
        return false;
    for (size_t i = 0; i < finals->count; i++)
        entrant_rule(&finals->entrants[i], &finals->ordinary[0], device);
    stopwatch_read(&finals->reference, reference);
    profile_add_bandwidth(reference, finals->oracle, device);
    return true;
}

static void note_unchecked(const struct finals *finals, struct entrant *entrant)
{
    struct strings all = {0};
    if (*entrant->verdict.evidence)
        strings_add(finals->arena, &all, entrant->verdict.evidence);
    if (!wiring_is_plain(&entrant->declined))
        strings_add(
            finals->arena, &all,
            arena_printf(finals->arena, "it leaves calls where %s to the reference",
                         wiring_text(finals->arena, &entrant->declined, finals->oracle->kernel)));
    strings_add_all(finals->arena, &all, finals->unchecked);
    if (verdict_stands(&entrant->verdict))
        entrant->verdict.evidence = strings_join(entrant->arena, all, "; ");
}

bool certify_entrants(struct oracle *oracle, const struct device *device, const struct plan *plan,
                      struct entrant *entrants, size_t count, struct verdict *reference,
                      struct error *err)
{
    struct finals finals = {
        .oracle = oracle,
        .entrants = entrants,
        .count = count,
        .ordinary = {{.probe = planner_ordinary(&oracle->planner)},
                     {.probe = planner_ordinary(&oracle->planner)}},
        .second = {.machine = oracle->target->machine, .kernel = oracle->kernel},
        .arena = arena_new(),
    };
    bool ok = oracle_learn(oracle, &finals.ordinary[0], err) && check_graphs(&finals, err) &&
              check_probes(&finals, plan, err);
    for (size_t i = 0; ok && i < count; i++)
        ok = check_races(&finals, &entrants[i], err);
    ok = ok && time_all(&finals, device, reference, err);
    entrants_stop(entrants, count);
    bench_release(&finals.second);

    ok = ok && sanitizer_check(entrants, count, &finals.ordinary[0], err);
    for (size_t i = 0; i < count; i++)
        note_unchecked(&finals, &entrants[i]);
    oracle_forget(oracle, &finals.ordinary[0]);
    oracle_forget(oracle, &finals.ordinary[1]);
    arena_free(finals.arena);
    return ok;
}
