#include "trial/oracle.h"

#include "pytorch/helper.h"
#include "trial/blocks.h"
#include "trial/check.h"

#include <string.h>

enum {
    REFERENCE_SECONDS = 300,
    /* At a wild scalar, such as a stride of 0, the reference may well loop for ever. */
    WILD_SECONDS = 2,
    WILD_SLOWER = 50,
    /* A bench, the witness's at twice the size, and two answers with their truths. */
    FOOTPRINTS = 6,
    IDLE_SHARE = 64,
};

static const double SLOW_ANSWER = 0.1; /* seconds */

static bool host_module(const struct oracle *oracle, struct arena *arena, struct program *program,
                        const char *mode, struct error *err)
{
    program->verdict = verdict_new(OUTCOME_PASSED);
    if (!helper_serve_command(arena, oracle->kernel, &program->host, err))
        return false;
    strings_add(arena, &program->host, mode);
    strings_add(arena, &program->host,
                arena_printf(arena, "%s" HARNESS_AS_LIBRARY, oracle->target->runner));
    return true;
}

/* PyTorch takes seconds to start, so its processes do that together. */
static bool start_module(struct oracle *oracle, struct arena *arena, struct error *err)
{
    const char *mode = oracle->kernel->precision == PRECISION_SAME ? "same" : "tf32";
    if (!host_module(oracle, arena, &oracle->reference, mode, err) ||
        !host_module(oracle, arena, &oracle->wide, "wide", err))
        return false;
    if (oracle->wide.kernel)
        witness_open(&oracle->witness, oracle->target, oracle->kernel, &oracle->wide);
    return (!oracle->wide.kernel || runner_start(&oracle->witness.runner, err)) &&
           runner_await(&oracle->runner, err);
}

static bool build_programs(struct oracle *oracle, struct arena *arena, struct error *err)
{
    const struct kernel *kernel = oracle->kernel;
    oracle->reference = (struct program){.kind = PROGRAM_REFERENCE, .kernel = kernel};
    oracle->original = (struct program){.kind = PROGRAM_ORIGINAL, .kernel = kernel};
    oracle->wide = (struct program){.kind = PROGRAM_REFERENCE, .kernel = unit_widen(arena, kernel)};
    oracle->inputs = (struct program){.kind = PROGRAM_INPUTS, .kernel = kernel};
    if (kernel->module)
        return true;
    struct program *programs[4] = {&oracle->reference, &oracle->original};
    size_t count = 2;
    if (oracle->wide.kernel)
        programs[count++] = &oracle->wide;
    if (kernel->inputs)
        programs[count++] = &oracle->inputs;
    if (!workshop_build(oracle->target->workshop, arena, programs, count, err))
        return false;

    const struct verdict *failed = &oracle->inputs.verdict;
    if (!verdict_stands(&oracle->reference.verdict))
        failed = &oracle->reference.verdict;
    if (verdict_stands(failed))
        return true;
    bool unlinked = strstr(failed->evidence, "undefined reference");
    /* Where the file itself has the fault, its messages have the user's own lines. */
    if (!unlinked && !verdict_stands(&oracle->original.verdict))
        failed = &oracle->original.verdict;
    return error_at(err, kernel->where, "a copy of this reference %s\n%s",
                    unlinked ? "does not link; define what it calls in its file or a header, or "
                               "name a library that has it in `libs`"
                             : "does not compile; does it need `flags`, or a `context` line?",
                    failed->evidence);
}

bool oracle_open(struct oracle *oracle, struct arena *arena, const struct target *target,
                 struct error *err)
{
    const struct judge_options *options = target->workshop->options;
    const struct kernel *kernel = options->kernel;
    const struct shape *shape = &kernel->shapes[options->shape];
    *oracle = (struct oracle){
        .target = target,
        .kernel = kernel,
        .planner = planner_new(kernel, shape, target->gpu < 0 ? target->machine->units : 0),
        .bench = {.machine = target->machine, .kernel = kernel},
        .runner = {.target = target, .program = &oracle->reference},
    };
    if (!build_programs(oracle, arena, err))
        return false;
    witness_open(&oracle->witness, target, kernel, &oracle->reference);
    witness_open(&oracle->plain, target, kernel, &oracle->reference);
    if (kernel->module && !start_module(oracle, arena, err))
        return false;
    return feeder_open(&oracle->feeder, arena, target->workshop, &oracle->planner.diet,
                       kernel->inputs ? &oracle->inputs : NULL, err);
}

void oracle_close(struct oracle *oracle)
{
    runner_dismiss(&oracle->witness.runner);
    runner_stop(&oracle->runner);
    witness_close(&oracle->witness);
    witness_close(&oracle->plain);
    feeder_close(&oracle->feeder);
    while (oracle->known_count)
        oracle_forget(oracle, oracle->known[0]);
    bench_release(&oracle->bench);
}

static void unlist(struct oracle *oracle, const struct answer *answer)
{
    size_t kept = 0;
    for (size_t i = 0; i < oracle->known_count; i++)
        if (oracle->known[i] != answer)
            oracle->known[kept++] = oracle->known[i];
    oracle->known_count = kept;
}

void oracle_forget(struct oracle *oracle, struct answer *answer)
{
    unlist(oracle, answer);
    answer_forget(answer, oracle->target->machine);
}

static double known_bytes(const struct oracle *oracle)
{
    double bytes = 0;
    for (size_t i = 0; i < oracle->known_count; i++)
        bytes += (double)answer_bytes(oracle->known[i]);
    return bytes;
}

void oracle_take_room(struct oracle *oracle)
{
    struct machine *machine = oracle->target->machine;
    double free = (double)machine->ops->free_memory(machine);
    double working = FOOTPRINTS * bench_footprint(oracle->kernel, oracle->planner.shape);
    oracle->planner.room = free / FOOTPRINTS;
    oracle->budget = (free - working) / 3;
    oracle->idle_budget = free / IDLE_SHARE;
}

static void leave_gpu(struct oracle *oracle)
{
    for (size_t i = oracle->known_count; i-- > 0 && known_bytes(oracle) > oracle->idle_budget;)
        if (oracle->known[i]->seconds < SLOW_ANSWER)
            oracle_forget(oracle, oracle->known[i]);
    /* What PyTorch keeps of its intermediate results does not show in the benches. */
    double held = bench_held(&oracle->bench) + bench_held(&oracle->witness.bench);
    if (!oracle->kernel->module && held <= oracle->idle_budget)
        return;
    runner_vacate(&oracle->runner);
    runner_vacate(&oracle->witness.runner);
    bench_release(&oracle->bench);
    bench_release(&oracle->witness.bench);
}

void oracle_make_way(struct oracle *oracle)
{
    if (oracle->target->gpu >= 0)
        leave_gpu(oracle);
    blocks_free_spares(oracle->target->machine);
}

/* Makes room for one more answer. */
static void forget_oldest(struct oracle *oracle)
{
    double held = known_bytes(oracle);
    while (oracle->known_count > 1 &&
           (held > oracle->budget || oracle->known_count == ORACLE_MOST_ANSWERS)) {
        held -= (double)answer_bytes(oracle->known[0]);
        oracle_forget(oracle, oracle->known[0]);
    }
}

static bool fill_bench(struct oracle *oracle, const struct answer *answer, struct bench *bench,
                       enum placement placement, struct poison poison, struct error *err)
{
    if (!bench_arrange(bench, &answer->probe.shape, placement, err) ||
        !feeder_fill(&oracle->feeder, answer, bench, err))
        return false;
    bench->wiring = answer->probe.wiring;
    bench_poison(bench, poison, answer_poison(answer));
    return true;
}

bool oracle_set_up(struct oracle *oracle, const struct answer *answer, struct bench *bench,
                   enum placement placement, struct error *err)
{
    struct poison poison = {.seed = planner_draw(&oracle->planner)};
    poison.finite = answer->probe.finite_poison;
    return fill_bench(oracle, answer, bench, placement, poison, err);
}

static double deadline_of(const struct oracle *oracle, bool wild)
{
    double limit = oracle->target->workshop->options->trial_time;
    limit = limit > 0 ? limit : REFERENCE_SECONDS;
    return wild ? fmin(limit, WILD_SECONDS + WILD_SLOWER * oracle->slowest) : limit;
}

bool oracle_call(struct oracle *oracle, struct arena *arena, enum verb verb,
                 const struct bench *bench, struct run *run, struct error *err)
{
    struct call call = {.verb = verb, .benches = {bench}, .timeout = deadline_of(oracle, false)};
    return runner_call(&oracle->runner, arena, &call, run, err);
}

/* A GPU does not say where a fault was, but it goes away when the right buffer is spared. */
static bool find_culprit(struct oracle *oracle, struct arena *arena, const struct answer *answer,
                         struct run *failed, struct error *err)
{
    const struct kernel *kernel = oracle->kernel;
    struct bench *bench = &oracle->bench;
    bool ok = true;
    for (size_t i = 0; ok && !failed->culprit && i < kernel->param_count; i++) {
        struct run run;
        if (!param_is_buffer(&kernel->params[i]))
            continue;
        bench->spared = &kernel->params[i];
        runner_stop(&oracle->runner);
        ok = oracle_set_up(oracle, answer, bench, answer->probe.placement, err) &&
             oracle_call(oracle, arena, VERB_CALL, bench, &run, err);
        if (ok && verdict_stands(&run.verdict))
            failed->culprit = bench->spared;
    }
    bench->spared = NULL;
    return ok;
}

/* Always fails, pointing at the annotation line that is most likely wrong. */
static bool blame_annotation(struct oracle *oracle, struct arena *arena,
                             const struct answer *answer, struct run *run, struct error *err)
{
    const struct probe *probe = &answer->probe;
    bool strayed = check_failed(&run->verdict, CHECK_BOUNDS);
    bool plain = wiring_is_plain(&probe->wiring);
    if (strayed && plain && probe->scalars != SCALARS_FREE &&
        !find_culprit(oracle, arena, answer, run, err))
        return false;

    struct location where = oracle->kernel->where;
    const char *advice = "check the extents, ranges and shape";
    if (!plain) {
        where = wiring_location(&probe->wiring, oracle->kernel);
        advice = "if it cannot take such a call, remove this from the annotation";
    } else if (oracle->kernel->module) {
        advice = "see that it runs on such tensors, or give its inputs a `range`";
    } else if (probe->scalars == SCALARS_FREE) {
        where = probe->shape.where;
        advice = arena_printf(arena, "if it cannot take other values of %s, add 'fixed %s'",
                              probe->changed->name, probe->changed->name);
    } else if (run->culprit) {
        where = run->culprit->where;
        advice = arena_printf(arena, "check the %s of %s",
                              strayed ? "extents and role, and any indices into it," : "role",
                              run->culprit->name);
    } else if (probe->scalars == SCALARS_VARIED) {
        where = probe->changed->bounds.where;
        advice = "narrow `vary`, or add a `require` line";
    } else if (check_failed(&run->verdict, CHECK_DEADLINE)) {
        where = probe->shape.where;
        advice = "choose smaller sizes, or raise trial_time";
    } else if (probe->flavor != flavors) {
        advice = "give its inputs a `range`";
    }
    return error_at(err, where, "the reference fails on %s: %s; %s",
                    probe_text(arena,
                               &(struct probe){.flavor = probe->flavor,
                                               .shape = probe->shape,
                                               .scalars = probe->scalars,
                                               .wiring = probe->wiring},
                               &oracle->planner.diet),
                    run->verdict.evidence, advice);
}

static bool keep_inputs(const struct oracle *oracle, struct answer *answer, struct error *err)
{
    for (size_t i = 0; i < oracle->kernel->param_count; i++) {
        const struct param *param = &oracle->kernel->params[i];
        answer->parts[i].count = oracle->bench.slots[i].count;
        if ((param->role == ROLE_INOUT || (param->role == ROLE_IN && oracle->kernel->inputs)) &&
            !answer_keep(&oracle->bench, i, &answer->parts[i].before, err))
            return false;
    }
    return true;
}

/* Where a reference overflows on unusual inputs, what it gives is no result to hold others to. */
static bool keep_results(struct oracle *oracle, struct answer *answer, struct error *err)
{
    struct machine *machine = oracle->target->machine;
    bool finite = true;
    for (size_t i = 0; i < oracle->kernel->param_count; i++) {
        struct answer_part *part = &answer->parts[i];
        if (!param_is_compared(&oracle->kernel->params[i]))
            continue;
        if (!answer_keep(&oracle->bench, i, &part->want, err))
            return false;
        struct comparison job = answer_comparison(answer, &oracle->bench, i, false);
        part->summary = machine->ops->compare(machine, &job);
        finite = finite && part->summary.others == 0;
    }
    const struct probe *probe = &answer->probe;
    bool unusual = probe->flavor != flavors || probe->wild;
    bool excused = !oracle->ordinary_is_finite && !probe_is_hard(probe);
    answer->state = finite || !unusual || excused ? ANSWER_KNOWN : ANSWER_NONE;
    return true;
}

static bool ask_reference(struct oracle *oracle, struct arena *arena, struct answer *answer,
                          struct error *err)
{
    const struct probe *probe = &answer->probe;
    struct run run;
    struct call call = {.verb = VERB_CALL,
                        .benches = {&oracle->bench},
                        .timeout = deadline_of(oracle, probe->wild)};
    if (!fill_bench(oracle, answer, &oracle->bench, probe->placement, answer_poison(answer), err) ||
        !keep_inputs(oracle, answer, err) || !runner_call(&oracle->runner, arena, &call, &run, err))
        return false;
    answer->seconds = run.reply.seconds;
    oracle->slowest = fmax(oracle->slowest, answer->seconds);
    if (verdict_stands(&run.verdict))
        return keep_results(oracle, answer, err);
    answer_forget(answer, oracle->target->machine);
    if (!probe->wild)
        return blame_annotation(oracle, arena, answer, &run, err);
    answer->state = ANSWER_NONE;
    return true;
}

bool oracle_learn(struct oracle *oracle, struct answer *answer, struct error *err)
{
    bool ok = true;
    unlist(oracle, answer);
    if (answer->state == ANSWER_UNKNOWN) {
        struct arena *arena = arena_new();
        forget_oldest(oracle);
        ok = ask_reference(oracle, arena, answer, err) && target_is_sound(oracle->target, err);
        arena_free(arena);
    }
    if (ok && answer->state == ANSWER_KNOWN)
        oracle->known[oracle->known_count++] = answer;
    else
        answer_forget(answer, oracle->target->machine);
    return ok;
}
