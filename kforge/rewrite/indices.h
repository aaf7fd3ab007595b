/* indices.h: CUDA's built-in indices, in terms of a space's axes. Pure. */
#ifndef KFORGE_INDICES_H
#define KFORGE_INDICES_H

#include "rewrite/space.h"

/* Takes them out of the point's body, adds its parameters, and sets the extents to the launch's.
 * False if one is used as a whole. */
bool indices_replace(struct space *space);

/* The launch's values, with its dimensions also under the names that a point has for them. */
struct bindings indices_values(const struct program *program, const struct launched *launched,
                               enum certainty certainty);

/* `value`, an int, converted so that it can stand in for `old`. */
struct node *indices_typed(const struct program *program, const struct function *function,
                           const struct node *old, struct node *value);

#endif
