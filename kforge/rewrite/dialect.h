/* dialect.h: plain code as CUDA that means the same. Pure.
 *
 * It works on the tokens, so it also serves macros and opaque functions. */
#ifndef KFORGE_DIALECT_H
#define KFORGE_DIALECT_H

#include "rewrite/program.h"

/* Helpers and constant tables become the device's. In C, the maths functions get their arguments
 * as the types that C converts them to, so that no overload for float is chosen; and names that
 * C++ reserves get an underscore. Gives the program up if it has types that a GPU lacks. */
void dialect_to_cuda(struct program *program);

/* Only gives those names their underscore, in C, as otherwise `new` makes a function opaque. */
void dialect_free_names(struct program *program);

#endif
