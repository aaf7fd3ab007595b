/* plain.h: brings plain code into the form that the rewrites of its loops work on. Pure. */
#ifndef KFORGE_PLAIN_H
#define KFORGE_PLAIN_H

#include "rewrite/program.h"

/* Pragmas become marks, arrays become pointers, the entry takes in the helpers that hold loops, and
 * it is settled. Gives the program up if the entry is opaque or too long, or if some function
 * depends on which thread runs it. */
void plain_prepare(struct program *program);

/* __restrict__, on the prepared entry's pointers that nothing written overlaps. */
void plain_restrict(struct program *program);

#endif
