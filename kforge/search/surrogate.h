/* surrogate.h: Bayesian optimisation over a list of knob settings. Pure.
 *
 * A Gaussian process learns how the knobs act, alone and together, from the times so far. The
 * settings from which it expects the most improvement come next. */
#ifndef KFORGE_SURROGATE_H
#define KFORGE_SURROGATE_H

#include "kernel/expr.h"

/* What is known of one setting. */
struct sample {
    struct bindings setting; /* the same knobs in the same order, in all samples */
    bool tried;
    double seconds; /* if it was tried; INFINITY if it failed */
};

/* Writes the places of at most `wanted` untried samples, which are worth trying together, and
 * returns how many. That is less only if no more are left. The same samples give the same choice.
 */
size_t surrogate_choose(const struct sample *samples, size_t count, size_t *chosen, size_t wanted);

#endif
