/* inlining.h: puts the helpers that hold loops into their caller, where one nest can be seen. Pure.
 */
#ifndef KFORGE_INLINING_H
#define KFORGE_INLINING_H

#include "rewrite/program.h"

/* For calls that are a statement, or all that a statement assigns. The helper must not return
 * early, or have a static variable that changes. The function grows to at most `most_nodes`. */
void inlining_expand(const struct program *program, struct function *function, size_t most_nodes);

#endif
