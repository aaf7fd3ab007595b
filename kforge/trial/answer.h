/* answer.h: what the reference gave for one probe, and how a bench compares with that. */
#ifndef KFORGE_ANSWER_H
#define KFORGE_ANSWER_H

#include "trial/limit.h"
#include "trial/probe.h"

/* One parameter's part. Blocks that do not apply are zero. */
struct answer_part {
    size_t count;
    struct block before; /* an input that cannot be made again, or that the call overwrites */
    struct block want;
    struct tally summary; /* of `want` against itself */

    /* From the witness, when the plain limit was not enough. */
    struct block truth; /* none: `want` is all we know */
    struct format truth_format;
    struct gap allowance;
    bool by_value; /* an `inout` whose change is lost in rounding, and is judged as an `out` is */
};

/* Set `probe` and zero the rest. */
struct answer {
    struct probe probe;
    enum { ANSWER_UNKNOWN, ANSWER_KNOWN, ANSWER_NONE } state; /* none: the probe is left out */
    bool witnessed;
    double seconds; /* of the reference's call */
    struct answer_part parts[KERNEL_MOST_PARAMS];
};

/* What the reference's outputs held before its call. */
struct poison answer_poison(const struct answer *answer);

/* Compares the results on a bench with the reference's or, with `truth`, the witness's. */
struct comparison answer_comparison(const struct answer *answer, const struct bench *bench,
                                    size_t param, bool truth);

/* Copies a buffer of the bench into a new block. */
bool answer_keep(const struct bench *bench, size_t param, struct block *block, struct error *err);

size_t answer_bytes(const struct answer *answer);

/* Gives the blocks back. A known answer becomes unknown. */
void answer_forget(struct answer *answer, struct machine *machine);

#endif
