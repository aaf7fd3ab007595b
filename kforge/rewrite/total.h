/* total.h: variables that a loop only adds to, multiplies, or keeps the extreme in. Pure. */
#ifndef KFORGE_TOTAL_H
#define KFORGE_TOTAL_H

#include "rewrite/program.h"

/* Whether every use of the variable in `body` is such an update, of it or of a member, so that the
 * order of the turns changes only its rounding. Adds a NODE_DECLARE to the list for each that is
 * updated, spelt as in "force.x", with "sum", "product", "min" or "max" for its type. */
bool totals_add(const struct program *program, const struct function *function,
                const struct node *body, const struct node *variable, struct node *totals);

/* A copy of the body without each `at = counter` that only notes where an extreme was first seen.
 * Adds a NODE_DECLARE of `at` for each, with the extreme's name for its value, and "min" or "max".
 */
struct node *totals_take_places(const struct program *program, const struct function *function,
                                const struct node *body, const char *counter, struct node *places);

#endif
