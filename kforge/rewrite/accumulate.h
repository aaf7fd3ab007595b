/* accumulate.h: keeps in a register an element that a loop updates in memory. Pure. */
#ifndef KFORGE_ACCUMULATE_H
#define KFORGE_ACCUMULATE_H

#include "rewrite/program.h"

/* In a settled function, for pointers with __restrict__. It adds no access to an element that the
 * function might have left alone. */
void accumulate_function(const struct program *program, struct function *function);

#endif
