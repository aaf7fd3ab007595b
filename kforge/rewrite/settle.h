/* settle.h: gives a function the plain form that the analyses can follow. Pure.
 *
 * Its meaning stays. Each local gets a name of its own and is declared where it first has a value;
 * an index or pointer that is changed in straight-line code becomes a new local each time; an
 * early `return` or `continue` becomes an `if` around the rest, where it can; and a `while` that
 * counts becomes a `for`. */
#ifndef KFORGE_SETTLE_H
#define KFORGE_SETTLE_H

#include "rewrite/program.h"

void settle_function(const struct program *program, struct function *function);

/* Drops the locals that nothing uses, and the blocks, loops and tests that this leaves empty. */
void settle_drop_unused(const struct program *program, struct node *block);

#endif
