#include "trial/feeder.h"

#include "trial/check.h"

enum { FUNCTION_SECONDS = 300 };

bool feeder_open(struct feeder *feeder, struct arena *arena, const struct workshop *workshop,
                 const struct diet *diet, const struct program *program, struct error *err)
{
    *feeder = (struct feeder){.diet = diet};
    if (!program)
        return true;
    if (!target_open(workshop, arena, false, &feeder->host, err))
        return false;
    feeder->bench = (struct bench){.machine = feeder->host.machine, .kernel = diet->kernel};
    feeder->runner = (struct runner){.target = &feeder->host, .program = program};
    return true;
}

void feeder_close(struct feeder *feeder)
{
    runner_stop(&feeder->runner);
    bench_release(&feeder->bench);
    target_close(&feeder->host);
}

static void fill_by_flavor(const struct feeder *feeder, const struct probe *probe,
                           const struct bench *bench, size_t param)
{
    flavor_fill(probe->flavor, feeder->diet, probe->seed, &probe->opposed, bench, param);
}

/* An input that the function leaves alone has the probe's own kind of values. */
static bool run_function(struct feeder *feeder, const struct probe *probe, struct error *err)
{
    const struct kernel *kernel = feeder->diet->kernel;
    if (!bench_arrange(&feeder->bench, &probe->shape, PLACE_END, err))
        return false;
    for (size_t i = 0; i < kernel->param_count; i++)
        if (param_is_read(&kernel->params[i]))
            fill_by_flavor(feeder, probe, &feeder->bench, i);

    struct arena *arena = arena_new();
    struct run run;
    struct call call = {.verb = VERB_CALL,
                        .benches = {&feeder->bench},
                        .seed = (unsigned)probe->seed,
                        .timeout = FUNCTION_SECONDS};
    bool ok = runner_call(&feeder->runner, arena, &call, &run, err) &&
              (verdict_stands(&run.verdict) ||
               error_at(err, run.culprit ? run.culprit->where : kernel->where,
                        "the inputs function %s fails at %s: %s", kernel->inputs,
                        shape_text(arena, kernel, &probe->shape), run.verdict.evidence));
    arena_free(arena);
    return ok;
}

static void copy_in(const struct bench *bench, size_t param, const void *from)
{
    bench->machine->ops->copy(bench->machine, bench_array(bench, param).data, from,
                              bench_bytes(bench, param));
}

static void refill(const struct feeder *feeder, const struct answer *answer,
                   const struct bench *bench, size_t param)
{
    if (answer->parts[param].before.address)
        copy_in(bench, param, answer->parts[param].before.address);
    else
        fill_by_flavor(feeder, &answer->probe, bench, param);
}

void feeder_restore(const struct feeder *feeder, const struct answer *answer,
                    const struct bench *bench)
{
    for (size_t i = 0; i < bench->kernel->param_count; i++)
        if (bench->kernel->params[i].role == ROLE_IN)
            refill(feeder, answer, bench, i);
}

bool feeder_fill(struct feeder *feeder, const struct answer *answer, const struct bench *bench,
                 struct error *err)
{
    bool by_function = bench->kernel->inputs && answer->state != ANSWER_KNOWN;
    if (by_function && !run_function(feeder, &answer->probe, err))
        return false;
    for (size_t i = 0; i < bench->kernel->param_count; i++) {
        if (!param_is_read(&bench->kernel->params[i]))
            continue;
        if (by_function)
            copy_in(bench, i, bench_array(&feeder->bench, i).data);
        else
            refill(feeder, answer, bench, i);
    }
    return true;
}
