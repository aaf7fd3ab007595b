/* polynomial.h: sums of products of integer names, for indices whose sizes are not known. Pure. */
#ifndef KFORGE_POLYNOMIAL_H
#define KFORGE_POLYNOMIAL_H

#include "base/text.h"
#include "kernel/expr.h"

struct monomial {
    long long factor;
    struct strings names; /* sorted */
};

/* Zeroed is 0. One that is unknown, or grows too large, makes all that is made of it unknown. */
struct polynomial {
    struct monomial *terms;
    size_t count;
    bool unknown;
};

struct polynomial polynomial_number(struct arena *arena, long long number);
struct polynomial polynomial_name(struct arena *arena, const char *name);

/* a + times * b */
struct polynomial polynomial_add(struct arena *arena, struct polynomial a, long long times,
                                 struct polynomial b);
struct polynomial polynomial_multiply(struct arena *arena, struct polynomial a,
                                      struct polynomial b);

bool polynomial_is_zero(struct polynomial sum);

/* With `value` in place of the name. */
struct polynomial polynomial_with(struct arena *arena, struct polynomial sum, const char *name,
                                  struct polynomial value);

/* What the name is multiplied by. Unknown if it is multiplied by itself. */
struct polynomial polynomial_slope(struct arena *arena, struct polynomial sum, const char *name);

/* A sum that differs from it by a multiple of `modulus`, and has smaller factors. */
struct polynomial polynomial_reduce(struct arena *arena, struct polynomial sum,
                                    struct monomial modulus);

/* Whether it is surely not negative, where each name in `least` has at least that value. */
bool polynomial_is_natural(struct arena *arena, struct polynomial sum, struct bindings least);

bool polynomial_value(struct polynomial sum, struct bindings names, double *value);

#endif
