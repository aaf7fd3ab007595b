/* clues.h: what a reference's code suggests about the operation that it computes. Pure.
 *
 * Many operations have the same buffers, and each match costs a trial. Clues say which are worth
 * one. They come from keywords and the standard library, never from the author's own names. */
#ifndef KFORGE_CLUES_H
#define KFORGE_CLUES_H

#include "kernel/expr.h"
#include "source/lexer.h"

/* `calls_exp` and the like, `calls_maths` for any of them, `names_flt_max`, `loops` and `traced`.
 */
struct bindings clues_find(struct arena *arena, const char *code);

/* The same for a PyTorch module, from what its operators would be in C. */
struct bindings clues_of_trace(struct arena *arena, struct tokens trace);

#endif
