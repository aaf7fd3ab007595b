/* grade.h: decides whether the results on a bench are right, and says what is wrong with them. */
#ifndef KFORGE_GRADE_H
#define KFORGE_GRADE_H

#include "trial/oracle.h"

struct grade {
    struct verdict verdict;      /* its `error` is the largest of any buffer */
    const struct param *culprit; /* the buffer that is wrong */
};

/* The answer must be known, and the bench set up for it. This fills the bench's inputs again. */
bool grade_results(struct oracle *oracle, struct arena *arena, struct answer *answer,
                   const struct bench *bench, struct grade *grade, struct error *err);

/* Whether one buffer is within the contract's own limit, with no help from the witness. */
bool grade_is_plainly_right(const struct answer *answer, const struct bench *bench, size_t param);

/* Fails the verdict unless the bench holds the very bits of `earlier`, a copy of one buffer. */
void grade_same_bits(struct arena *arena, const struct bench *bench, size_t param,
                     const struct block *earlier, struct verdict *verdict);

#endif
