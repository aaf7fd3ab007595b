/* pragmas.h: which loops of prepared plain code run on threads and vectors, on a CPU. Pure. */
#ifndef KFORGE_PRAGMAS_H
#define KFORGE_PRAGMAS_H

#include "rewrite/program.h"

/* Marks the outermost parallel loops that have enough work to share. */
void pragmas_add_threads(struct program *program);

/* Marks the innermost parallel loops, and so lets their sums be taken in another order. */
void pragmas_add_vectors(struct program *program);

/* Lets those loops call the C library's vector forms of exp, log, sin, cos and pow. */
void pragmas_add_vector_maths(struct program *program);

/* Turns the marks into whole pragmas, which leave the cores to a caller that is parallel itself. */
void pragmas_spell(struct program *program);

#endif
