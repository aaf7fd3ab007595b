#include "trial/limit.h"

#include "trial/thunk.h"

enum { ELEMENT_FACTOR = 10 };

/* Past this, rounding is no longer a small effect, and proves nothing either way. */
static const double MOST_ROUNDING = 0.05;
/* A reference may be far from the truth; that excuses a candidate only this much. */
static const double MOST_EXCUSE = 0.01;
/* How many times smaller than usual its error may be on one input. */
static const double MOST_LUCK = 25;

static const struct {
    double limit, rounding;
} precisions[] = {
    [PRECISION_SAME] = {0, 0},
    [PRECISION_TF32] = {2e-3, 0x1p-11},
    [PRECISION_FP16] = {2e-3, 0x1p-11},
    [PRECISION_BF16] = {1e-2, 0x1p-8},
};

static const double type_limits[SCALAR_COUNT] = {
    [SCALAR_F64] = 1e-12, [SCALAR_F32] = 1e-5, [SCALAR_F16] = 2e-3, [SCALAR_BF16] = 1e-2};

struct gap gap_of(const struct tally *tally)
{
    return (struct gap){tally->error == 0 ? 0 : sqrt(tally->error / tally->signal), tally->worst};
}

bool gap_within(struct gap gap, struct gap limit)
{
    return gap.norm <= limit.norm && gap.element <= limit.element;
}

static bool has_floating_result(const struct kernel *kernel)
{
    for (size_t i = 0; i < kernel->param_count; i++)
        if (param_is_compared(&kernel->params[i]) && scalar_info[kernel->params[i].type].floating)
            return true;
    return false;
}

/* Beside floating results, integers are indices or counts, which a tolerance is not meant for. */
struct gap limit_of(const struct kernel *kernel, const struct param *param)
{
    bool floating = scalar_info[param->type].floating;
    double norm =
        floating ? fmax(type_limits[param->type], precisions[kernel->precision].limit) : 0;
    if (kernel->tolerance >= 0 && (floating || !has_floating_result(kernel)))
        norm = kernel->tolerance;
    return (struct gap){norm, ELEMENT_FACTOR * norm};
}

double limit_rounding(const struct kernel *kernel, const struct param *input)
{
    if (!scalar_info[input->type].floating)
        return 0;
    return fmax(ldexp(1, -format_fraction(format_of(input->type)) - 1),
                precisions[kernel->precision].rounding);
}

/* How many roundings of its inputs an honest kernel's own may amount to. Short formats get few,
 * or the next shorter one would pass; doubles get many, as there is nothing wider to ask. */
static double roundings(const struct kernel *kernel, const struct param *param,
                        struct conditioning conditioning)
{
    double rounding = limit_rounding(kernel, param);
    if (rounding < 1e-10)
        return 64;
    return rounding > 1e-5 && !conditioning.hard && !conditioning.few ? 3 : 16;
}

static struct gap excuse_for(struct gap reference)
{
    return (struct gap){fmin(2 * reference.norm, MOST_EXCUSE),
                        fmin(2 * reference.element, ELEMENT_FACTOR * MOST_EXCUSE)};
}

struct gap limit_widen(const struct kernel *kernel, const struct param *param,
                       struct conditioning conditioning)
{
    struct gap limit = limit_of(kernel, param);
    if (kernel->tolerance >= 0 && !conditioning.hard)
        return limit;

    double factor = roundings(kernel, param, conditioning);
    struct gap moved = {factor * conditioning.sensitivity.norm,
                        factor * conditioning.sensitivity.element};
    if (conditioning.hard && !(moved.norm <= MOST_ROUNDING))
        return (struct gap){INFINITY, INFINITY};
    /* On tame inputs, a large move is a threshold that was crossed, which excuses nothing else. */
    if (!conditioning.hard && !gap_within(moved, (struct gap){MOST_ROUNDING, MOST_ROUNDING}))
        moved = (struct gap){0};

    struct gap excuse = excuse_for(conditioning.reference);
    return (struct gap){fmax(limit.norm, moved.norm + excuse.norm),
                        fmax(limit.element, moved.element + excuse.element)};
}

bool limit_may_be_luck(const struct kernel *kernel, bool hard, struct gap gap, struct gap limit)
{
    struct gap most = excuse_for((struct gap){MOST_LUCK * limit.norm, MOST_LUCK * limit.element});
    return (kernel->tolerance < 0 || hard) &&
           gap_within(gap,
                      (struct gap){fmax(most.norm, limit.norm), fmax(most.element, limit.element)});
}

struct gap limit_excuse(struct gap limit, struct gap reference)
{
    struct gap excuse = excuse_for(reference);
    return (struct gap){fmax(limit.norm, excuse.norm), fmax(limit.element, excuse.element)};
}

bool limit_may_widen(const struct kernel *kernel, const struct param *param, bool hard,
                     struct gap gap)
{
    double limit = limit_of(kernel, param).norm;
    return scalar_info[param->type].floating && limit > 0 &&
           (hard || gap.norm <= limit + 2 * MOST_ROUNDING + MOST_EXCUSE);
}

bool limit_is_same_function(struct gap gap)
{
    return gap_within(gap, (struct gap){MOST_ROUNDING, 5 * MOST_ROUNDING});
}
