/* value.h: what an expression is worth, and how it moves with a variable. Pure. */
#ifndef KFORGE_VALUE_H
#define KFORGE_VALUE_H

#include "rewrite/program.h"
#include "rewrite/value_type.h"

/* Works an integer out from `names` and the program's constants. It gives up on an overflow, and
 * on a negative value that is made unsigned. A member is bound by its spelling: "grid.x". */
bool value_of(const struct program *program, const struct node *expression, struct bindings names,
              long long *value);

/* The same for any number, as in `ceil(n / 256.0)`. */
bool value_of_real(const struct program *program, const struct node *expression,
                   struct bindings names, double *value);

/* The integer scalars by the entry's names for them: those that every call of a winner shares; or
 * all, at the tuned shape; or the fixed ones, with the varied ones at their upper bounds. */
enum certainty { VALUES_CERTAIN, VALUES_TYPICAL, VALUES_LARGEST, VALUES_COUNT };
struct bindings value_scalars(const struct program *program, enum certainty certainty);

/* A copy in which each local that never changes, and is only arithmetic on things that do not
 * change while it lives, is replaced by its value. Conversions that matter become casts. */
struct node *value_inline(const struct program *program, const struct function *function,
                          const struct node *expression);

/* Whether value_inline replaces the name. */
bool value_is_steady(const struct program *program, const struct function *function,
                     const char *name);

/* By how much the expression grows when the variable grows by 1: the literal 0 if it is not used.
 * NULL unless it is affine in it. Inline locals first. */
struct node *value_stride(const struct program *program, const struct node *expression,
                          const char *variable);

/* A call of a function that only chooses between results, as that expression. Otherwise NULL. */
struct node *value_of_call(const struct program *program, const struct function *caller,
                           const struct node *call);

#endif
