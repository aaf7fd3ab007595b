/* linear.h: an integer or an address as a constant plus multiples of other things. Pure.
 *
 * It takes the arithmetic to be exact, as it is in an index that does not wrap. */
#ifndef KFORGE_LINEAR_H
#define KFORGE_LINEAR_H

#include "rewrite/program.h"

struct term {
    const char *text;        /* of the atom, as an operand */
    const struct node *atom; /* a name, or what is not linear: `i / 3`, `i * n`, `p[i]` */
    long long factor;        /* never 0 */
};

struct linear {
    struct term *terms; /* sorted by text */
    size_t count;
    long long constant;
};

/* With the function's steady locals inlined. */
struct linear linear_of(const struct program *program, const struct function *function,
                        const struct node *expression);

/* Of the element that `p[i]` or `*p` is; the pointer is one of the terms. */
struct linear linear_of_address(const struct program *program, const struct function *function,
                                const struct node *element);

struct linear linear_number(long long number);

/* a + times * b */
struct linear linear_add(struct arena *arena, struct linear a, long long times, struct linear b);

/* With `value` in place of the name's own term. */
struct linear linear_with(struct arena *arena, struct linear sum, const char *name,
                          struct linear value);

/* The factor of the name's own term; and whether any term uses the name. */
long long linear_factor(struct linear sum, const char *name);
bool linear_uses(struct linear sum, const char *name);

/* As C. With `wide`, it is worked out in long long. */
const char *linear_text(struct arena *arena, struct linear sum, bool wide);

bool linear_value(const struct program *program, struct linear sum, struct bindings names,
                  long long *value);

#endif
