/* promise.h: tells the compiler what the launches show about each kernel. Pure.
 *
 * These keep every thread's work and order, so they also serve kernels whose threads cooperate. */
#ifndef KFORGE_PROMISE_H
#define KFORGE_PROMISE_H

#include "rewrite/program.h"

/* Integer parameters, and the block's and grid's dimensions, that are the same in every call. */
void promise_constants(struct program *program);

/* __restrict__, on pointers that nothing written overlaps. */
void promise_restrict(struct program *program);

/* __launch_bounds__, where the block's size is known. */
void promise_bounds(struct program *program);

/* Whether the name is a parameter of the function that has __restrict__. */
bool promise_is_restricted(const struct function *function, const char *name);

#endif
