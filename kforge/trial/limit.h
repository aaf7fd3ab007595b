/* limit.h: how far a result may be from the reference's. Pure. docs/judge.md gives the reasons. */
#ifndef KFORGE_LIMIT_H
#define KFORGE_LIMIT_H

#include "kernel/kernel.h"
#include "trial/harness/compare.h"

/* Relative errors: of a whole buffer in the L2 norm, and of its worst element. */
struct gap {
    double norm, element;
};

struct gap gap_of(const struct tally *tally);

/* False for NaN. */
bool gap_within(struct gap gap, struct gap limit);

/* What the contract allows. Zero for an integer buffer means the same bits. */
struct gap limit_of(const struct kernel *kernel, const struct param *param);

/* The relative error with which a winner may hold the values of this input. */
double limit_rounding(const struct kernel *kernel, const struct param *input);

/* What was measured about one buffer on one input. */
struct conditioning {
    struct gap sensitivity; /* how far the true result moves when the inputs are rounded */
    struct gap reference;   /* how far the reference is from the true result */
    bool hard;              /* the input was meant to be ill-conditioned */
    bool few;               /* there are so few results that the measures are mostly chance */
};

/* The limit against the true result. Infinite where the input can tell nothing. */
struct gap limit_widen(const struct kernel *kernel, const struct param *param,
                       struct conditioning conditioning);

/* Whether a result this far from the reference's can be within any limit that limit_widen gives. */
bool limit_may_widen(const struct kernel *kernel, const struct param *param, bool hard,
                     struct gap gap);

/* Whether a widened limit may have been missed only because the reference's roundings cancelled. */
bool limit_may_be_luck(const struct kernel *kernel, bool hard, struct gap gap, struct gap limit);

/* That limit, once the reference is seen to be this far from the truth on nearly the same input. */
struct gap limit_excuse(struct gap limit, struct gap reference);

/* Whether the reference in double, being this far from the reference, computes the same thing. */
bool limit_is_same_function(struct gap gap);

#endif
