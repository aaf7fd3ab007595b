/* helpers.h: writes out the calls of small helpers that hide a loop, an index or a read. Pure. */
#ifndef KFORGE_HELPERS_H
#define KFORGE_HELPERS_H

#include "rewrite/program.h"

/* For helpers that hold a loop, as inlining.h says; and for those that take a pointer or give an
 * integer, and only declare, choose and return. */
void helpers_write_out(const struct program *program, struct function *function);

#endif
