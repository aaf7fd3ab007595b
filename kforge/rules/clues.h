/* clues.h: what a reference's code suggests about the operation that it computes. Pure.
 *
 * Many operations have the same buffers, and each match costs a trial. Clues say which are worth
 * one. They come from keywords and the standard library, never from the author's own names. */
#ifndef KFORGE_CLUES_H
#define KFORGE_CLUES_H

#include "kernel/expr.h"

/* `calls_exp` and the like, `calls_maths` for any of them, `names_flt_max` and `loops`. */
struct bindings clues_find(struct arena *arena, const char *code);

#endif
