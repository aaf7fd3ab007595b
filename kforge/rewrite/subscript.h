/* subscript.h: where in memory the rounds of a loop go, in a settled plain entry. Pure. */
#ifndef KFORGE_SUBSCRIPT_H
#define KFORGE_SUBSCRIPT_H

#include "rewrite/program.h"

/* Whether it can be shown that no round of the counted loop writes what another reads or writes,
 * in any call that the contract allows. */
bool subscripts_are_apart(const struct program *program, const struct function *entry,
                          struct node *loop);

/* How badly the accesses under `outer` scatter from one round of `loop` to the next, which is
 * `outer` or inside it. From 0, if they all stay put, over 1 for neighbours, to SCATTER_WORST. */
double subscripts_scatter(const struct program *program, const struct function *entry,
                          struct node *outer, const struct node *loop);

enum { SCATTER_WORST = 16 };

#endif
