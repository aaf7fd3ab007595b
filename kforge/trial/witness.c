#include "trial/witness.h"

#include "trial/blocks.h"
#include "trial/check.h"
#include "trial/thunk.h"

enum { FEW_RESULTS = 64, TRIES_FOR_FEW = 4, LEAST_SECONDS = 30, SLOWER = 100 };
enum { FIRST_STIR = TRIES_FOR_FEW + 1 };

static const double STIR = 0x1p-9;

void witness_open(struct witness *witness, const struct target *target, const struct kernel *kernel,
                  const struct program *program)
{
    *witness = (struct witness){
        .kernel = kernel,
        .bench = {.machine = target->machine, .kernel = program->kernel},
        .runner = {.target = target, .program = program},
    };
}

void witness_close(struct witness *witness)
{
    runner_stop(&witness->runner);
    bench_release(&witness->bench);
}

static bool is_wide(const struct witness *witness)
{
    return witness->bench.kernel != witness->kernel;
}

static bool is_floating_result(const struct param *param)
{
    return param_is_compared(param) && scalar_info[param->type].floating;
}

/* With a `shake` other than 0, which seeds it, each input is off by up to one rounding. From
 * FIRST_STIR on it is off by STIR, which makes all the roundings of a long sum fall anew. */
static void copy_inputs(const struct witness *witness, const struct answer *answer,
                        const struct bench *inputs, uint64_t shake)
{
    for (size_t i = 0; i < witness->kernel->param_count; i++) {
        const struct param *param = &witness->kernel->params[i];
        if (!param_is_read(param))
            continue;
        struct fill fill = {.to = bench_array(&witness->bench, i),
                            .from = bench_array(inputs, i),
                            .count = inputs->slots[i].count,
                            .pattern = PATTERN_COPY,
                            .seed = random_at(answer->probe.seed + shake, i),
                            .spread = shake ? limit_rounding(witness->kernel, param) : 0};
        if (param->role == ROLE_INOUT)
            fill.from.data = answer->parts[i].before.address;
        /* A factor this near to 1 would itself round to 1. */
        if (shake && param->type == SCALAR_F64)
            fill.spread *= 2;
        if (shake >= FIRST_STIR)
            fill.spread = STIR;
        inputs->machine->ops->fill(inputs->machine, &fill);
    }
}

static bool run(struct witness *witness, const struct answer *answer, const struct bench *inputs,
                uint64_t shake, bool *ran, struct error *err)
{
    struct shape shape = answer->probe.shape;
    for (size_t i = 0; i < witness->kernel->param_count; i++)
        if (witness->kernel->params[i].type == SCALAR_F32)
            shape.values[i].real = (float)shape.values[i].real;
    if (!bench_arrange(&witness->bench, &shape, PLACE_START, err))
        return false;
    copy_inputs(witness, answer, inputs, shake);
    witness->bench.wiring = answer->probe.wiring;
    bench_poison(&witness->bench, answer_poison(answer), answer_poison(answer));

    struct arena *arena = arena_new();
    struct run result;
    struct call call = {.verb = VERB_CALL,
                        .benches = {&witness->bench},
                        .timeout = LEAST_SECONDS + SLOWER * answer->seconds};
    bool ok = runner_call(&witness->runner, arena, &call, &result, err);
    *ran = ok && verdict_stands(&result.verdict);
    arena_free(arena);
    return ok;
}

/* How far the witness's last results are from the answer's. Only the finite ones count. */
static struct gap distance(const struct witness *witness, const struct answer *answer,
                           const struct bench *inputs, size_t param, bool from_truth)
{
    struct comparison job = answer_comparison(answer, inputs, param, from_truth);
    job.got = bench_array(&witness->bench, param);
    job.got_poison = job.want_poison;
    job.free_share = 0;
    struct tally tally = inputs->machine->ops->compare(inputs->machine, &job);
    return tally.mismatches && !from_truth ? (struct gap){INFINITY, INFINITY} : gap_of(&tally);
}

static bool is_near_reference(const struct witness *witness, const struct answer *answer,
                              const struct bench *inputs)
{
    for (size_t i = 0; i < witness->kernel->param_count; i++)
        if (is_floating_result(&witness->kernel->params[i]) &&
            !limit_is_same_function(distance(witness, answer, inputs, i, false)))
            return false;
    return true;
}

bool witness_agrees(struct witness *witness, const struct answer *answer,
                    const struct bench *inputs, bool *agrees, struct error *err)
{
    if (!run(witness, answer, inputs, 0, agrees, err))
        return false;
    *agrees = *agrees && is_near_reference(witness, answer, inputs);
    return true;
}

/* On tame inputs, a wide witness that is far from the reference has crossed some threshold. */
static bool find_truth(struct witness *witness, struct answer *answer, const struct bench *inputs,
                       struct conditioning *found, bool *usable, struct error *err)
{
    if (!run(witness, answer, inputs, 0, usable, err))
        return false;
    bool hard = probe_is_hard(&answer->probe);
    *usable = *usable && (hard || is_near_reference(witness, answer, inputs));
    for (size_t i = 0; *usable && i < witness->kernel->param_count; i++) {
        struct answer_part *part = &answer->parts[i];
        if (!is_floating_result(&witness->kernel->params[i]))
            continue;
        found[i].reference = distance(witness, answer, inputs, i, false);
        part->truth_format = bench_array(&witness->bench, i).format;
        blocks_give_back(inputs->machine, &part->truth);
        if (!answer_keep(&witness->bench, i, &part->truth, err))
            return false;
    }
    return true;
}

static bool find_sensitivity(struct witness *witness, const struct answer *answer,
                             const struct bench *inputs, struct conditioning *found, bool *usable,
                             struct error *err)
{
    for (uint64_t shake = 1, tries = 1; *usable && shake <= tries; shake++) {
        if (!run(witness, answer, inputs, shake, usable, err))
            return false;
        for (size_t i = 0; *usable && i < witness->kernel->param_count; i++) {
            if (!is_floating_result(&witness->kernel->params[i]))
                continue;
            struct gap moved = distance(witness, answer, inputs, i, true);
            struct gap *most = &found[i].sensitivity;
            *most = (struct gap){fmax(most->norm, moved.norm), fmax(most->element, moved.element)};
            found[i].few = answer->parts[i].summary.finite < FEW_RESULTS;
            tries = found[i].few ? TRIES_FOR_FEW : tries;
        }
    }
    return true;
}

static bool find_allowances(struct witness *witness, struct answer *answer,
                            const struct bench *inputs, struct error *err)
{
    struct conditioning found[KERNEL_MOST_PARAMS] = {0};
    bool usable = true;
    if ((is_wide(witness) && !find_truth(witness, answer, inputs, found, &usable, err)) ||
        !find_sensitivity(witness, answer, inputs, found, &usable, err))
        return false;
    for (size_t i = 0; i < witness->kernel->param_count; i++) {
        const struct param *param = &witness->kernel->params[i];
        found[i].hard = probe_is_hard(&answer->probe);
        if (is_floating_result(param))
            answer->parts[i].allowance = usable ? limit_widen(witness->kernel, param, found[i])
                                                : limit_of(witness->kernel, param);
    }
    return true;
}

/* Where an update is nothing, as after no steps, any rounding is large beside it. The values
 * themselves still tell right from wrong. False if there is no such `inout`. */
static bool turn_to_values(struct answer *answer, const struct bench *inputs)
{
    bool turned = false;
    for (size_t i = 0; i < inputs->kernel->param_count; i++) {
        struct answer_part *part = &answer->parts[i];
        if (inputs->kernel->params[i].role != ROLE_INOUT || !isinf(part->allowance.norm))
            continue;
        turned = part->by_value = true;
        struct comparison job = answer_comparison(answer, inputs, i, false);
        job.got = job.want;
        part->summary = inputs->machine->ops->compare(inputs->machine, &job);
    }
    return turned;
}

bool witness_testify(struct witness *witness, struct answer *answer, const struct bench *inputs,
                     struct error *err)
{
    answer->witnessed =
        find_allowances(witness, answer, inputs, err) &&
        (!turn_to_values(answer, inputs) || find_allowances(witness, answer, inputs, err));
    return answer->witnessed;
}

bool witness_sample_error(struct witness *wide, struct witness *plain, const struct answer *answer,
                          const struct bench *inputs, size_t param, int sample, struct gap *error,
                          struct error *err)
{
    uint64_t shake = FIRST_STIR + (uint64_t)sample;
    bool ran;
    *error = (struct gap){0};
    if (!run(wide, answer, inputs, shake, &ran, err) ||
        (ran && !run(plain, answer, inputs, shake, &ran, err)))
        return false;
    if (!ran)
        return true;
    struct comparison job = answer_comparison(answer, inputs, param, true);
    job.got = bench_array(&plain->bench, param);
    job.want = bench_array(&wide->bench, param);
    job.got_poison = job.want_poison;
    struct tally tally = inputs->machine->ops->compare(inputs->machine, &job);
    /* A result that nearly cancels moves with the inputs, so the answer's own is the measure. */
    tally.signal = answer->parts[param].summary.signal;
    if (!tally.mismatches && limit_is_same_function(gap_of(&tally)))
        *error = gap_of(&tally);
    return true;
}
