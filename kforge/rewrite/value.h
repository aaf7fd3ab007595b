/* value.h: what an expression is worth, what type it has, and how it moves with a variable. Pure.
 */
#ifndef KFORGE_VALUE_H
#define KFORGE_VALUE_H

#include "rewrite/program.h"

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

/* A type without qualifiers and with typedefs resolved: "float *", "unsigned int". */
const char *value_plain_type(const struct program *program, const char *type);

/* For a variable that can be assigned to. What a pointer leads to keeps its qualifiers. */
const char *value_writable_type(const struct program *program, const char *type);

/* In the order of C's conversions. Types narrower than int are promoted to it. */
enum number { NUMBER_INT, NUMBER_LONG, NUMBER_UNSIGNED, NUMBER_FLOAT, NUMBER_DOUBLE, NUMBER_OTHER };
enum number value_kind_of_type(const struct program *program, const char *type);
enum number value_kind(const struct program *program, const struct function *function,
                       const struct node *expression);

/* The function's head without its specifiers: "unsigned int". */
const char *value_result_type(const struct program *program, const struct function *function);

/* The value as a variable of that type would hold it: itself, or a cast of it. */
struct node *value_converted(const struct program *program, const struct function *function,
                             const char *type, struct node *value);

/* Whether it is an integer type at least as wide as int. */
bool value_is_integer_type(const struct program *program, const char *type);

/* The plain type that a declared pointer points to. NULL for anything else, arrays included. */
const char *value_element_type(const struct program *program, const struct node *declaration);

/* In bytes, of a number, the 16-bit floating ones included. 0 for any other type. */
int value_size_of_type(const struct program *program, const char *type);

/* A call of a function that only chooses between results, as that expression. Otherwise NULL. */
struct node *value_of_call(const struct program *program, const struct function *caller,
                           const struct node *call);

#endif
