/* flatten.h: makes plain pointers of parameters such as `float a[n][m]`. Pure.
 *
 * CUDA has no arrays of variable size, and the analyses follow only one index. */
#ifndef KFORGE_FLATTEN_H
#define KFORGE_FLATTEN_H

#include "rewrite/program.h"

/* In every function, and in the calls of each. False, with nothing changed, if one is opaque or
 * uses such a parameter in a way that depends on its rows. */
bool flatten_arrays(struct program *program);

#endif
