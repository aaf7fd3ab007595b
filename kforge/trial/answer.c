#include "trial/answer.h"

#include "trial/blocks.h"

#include <float.h>

/* The share of the whole's RMS in each element's scale: where all around is zero, rounding is not.
 */
static const double WHOLE_SHARE = 0.05;

struct poison answer_poison(const struct answer *answer)
{
    return (struct poison){.seed = ~answer->probe.seed};
}

/* Hardware may flush what is below this to zero; for a half, it is the smallest step. */
static double underflow_of(struct format format)
{
    if (!format_is_floating(format))
        return 0;
    return format_fraction(format) == 10 ? 0x1p-24 : format.size == 8 ? DBL_MIN : FLT_MIN;
}

struct comparison answer_comparison(const struct answer *answer, const struct bench *bench,
                                    size_t param, bool truth)
{
    const struct answer_part *part = &answer->parts[param];
    const struct param *buffer = &bench->kernel->params[param];
    struct array got = bench_array(bench, param);
    bool floating = format_is_floating(got.format),
         inout = buffer->role == ROLE_INOUT && !part->by_value;
    bool strict = limit_of(bench->kernel, buffer).norm == 0;
    double rms = sqrt(part->summary.signal / fmax((double)part->summary.finite, 1));
    return (struct comparison){
        .got = got,
        .want = truth && part->truth.address
                    ? (struct array){part->truth.address, part->truth_format}
                    : (struct array){part->want.address, got.format},
        .before = {inout ? part->before.address : NULL, got.format},
        .count = part->count,
        .got_poison = floating ? bench->poison : answer_poison(answer),
        .want_poison = answer_poison(answer),
        .exact = strict && !floating,
        .least_scale = WHOLE_SHARE * rms,
        /* A change is known no better than the last digit of what it was added to. */
        .free_share = floating && inout && !strict ? ldexp(1, -format_fraction(got.format)) : 0,
        .free_error = strict ? 0 : underflow_of(got.format),
    };
}

bool answer_keep(const struct bench *bench, size_t param, struct block *block, struct error *err)
{
    size_t bytes = bench_bytes(bench, param);
    if (!blocks_take(bench->machine, bytes, false, block, err))
        return false;
    bench->machine->ops->copy(bench->machine, block->address, bench_array(bench, param).data,
                              bytes);
    return true;
}

size_t answer_bytes(const struct answer *answer)
{
    size_t bytes = 0;
    for (size_t i = 0; i < KERNEL_MOST_PARAMS; i++) {
        const struct answer_part *part = &answer->parts[i];
        bytes += part->before.bytes + part->want.bytes + part->truth.bytes;
    }
    return bytes;
}

void answer_forget(struct answer *answer, struct machine *machine)
{
    for (size_t i = 0; i < KERNEL_MOST_PARAMS; i++) {
        blocks_give_back(machine, &answer->parts[i].before);
        blocks_give_back(machine, &answer->parts[i].want);
        blocks_give_back(machine, &answer->parts[i].truth);
        answer->parts[i] = (struct answer_part){0};
    }
    answer->witnessed = false;
    if (answer->state == ANSWER_KNOWN)
        answer->state = ANSWER_UNKNOWN;
}
