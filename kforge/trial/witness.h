/* witness.h: measures how much rounding matters on one input, so that honest kernels pass.
 *
 * The witness is the reference with `double` for `float`, where that compiles and computes the same
 * thing, and otherwise the reference itself. It is run on the inputs as they are, for the true
 * result, and on inputs that are off by one rounding. */
#ifndef KFORGE_WITNESS_H
#define KFORGE_WITNESS_H

#include "trial/answer.h"
#include "trial/runner.h"

struct witness {
    const struct kernel *kernel; /* the reference's */
    struct bench bench;
    struct runner runner;
};

/* `program` is the reference's own, or its wide form. The witness must stay where it is. */
void witness_open(struct witness *witness, const struct target *target, const struct kernel *kernel,
                  const struct program *program);
void witness_close(struct witness *witness);

/* Both take a known answer, and a bench with its `in` buffers. */

/* Sets `agrees` if the witness runs, and gives nearly the reference's results. */
bool witness_agrees(struct witness *witness, const struct answer *answer,
                    const struct bench *inputs, bool *agrees, struct error *err);

/* Gives each floating result of the answer its truth and allowance. */
bool witness_testify(struct witness *witness, struct answer *answer, const struct bench *inputs,
                     struct error *err);

/* The reference's own error in one result, on inputs near the answer's that differ with `sample`.
 * `plain` runs the reference as it is. Zero if the sample shows nothing. */
bool witness_sample_error(struct witness *wide, struct witness *plain, const struct answer *answer,
                          const struct bench *inputs, size_t param, int sample, struct gap *error,
                          struct error *err);

#endif
