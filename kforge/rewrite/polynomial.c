#include "rewrite/polynomial.h"

#include <stdlib.h>

enum { MOST_TERMS = 64, MOST_NAMES = 8 };

static const long long LARGEST_FACTOR = 1LL << 60;
static const struct polynomial unknown = {.unknown = true};

static struct polynomial single(struct arena *arena, struct monomial term)
{
    struct polynomial sum = {.unknown = term.names.count > MOST_NAMES ||
                                        term.factor < -LARGEST_FACTOR ||
                                        term.factor > LARGEST_FACTOR};
    if (term.factor && !sum.unknown)
        APPEND(arena, sum.terms, sum.count, term);
    return sum;
}

struct polynomial polynomial_number(struct arena *arena, long long number)
{
    return single(arena, (struct monomial){.factor = number});
}

struct polynomial polynomial_name(struct arena *arena, const char *name)
{
    struct monomial term = {.factor = 1};
    strings_add(arena, &term.names, name);
    return single(arena, term);
}

static bool are_alike(const struct monomial *a, const struct monomial *b)
{
    bool alike = a->names.count == b->names.count;
    for (size_t i = 0; alike && i < a->names.count; i++)
        alike = text_equal(a->names.items[i], b->names.items[i]);
    return alike;
}

static struct polynomial add_term(struct arena *arena, struct polynomial sum, struct monomial term)
{
    struct polynomial result = {.unknown = sum.unknown || sum.count == MOST_TERMS};
    for (const struct monomial *at = sum.terms; at < sum.terms + sum.count; at++) {
        if (are_alike(at, &term))
            result.unknown |= __builtin_add_overflow(term.factor, at->factor, &term.factor);
        else
            APPEND(arena, result.terms, result.count, *at);
    }
    if (term.factor)
        APPEND(arena, result.terms, result.count, term);
    return result.unknown || single(arena, term).unknown ? unknown : result;
}

struct polynomial polynomial_add(struct arena *arena, struct polynomial a, long long times,
                                 struct polynomial b)
{
    for (size_t i = 0; i < b.count; i++) {
        struct monomial term = b.terms[i];
        if (__builtin_mul_overflow(term.factor, times, &term.factor))
            return unknown;
        a = add_term(arena, a, term);
    }
    return b.unknown ? unknown : a;
}

struct polynomial polynomial_multiply(struct arena *arena, struct polynomial a, struct polynomial b)
{
    struct polynomial product = {.unknown = a.unknown || b.unknown};
    for (size_t i = 0; i < a.count * b.count; i++) {
        const struct monomial *left = &a.terms[i / b.count], *right = &b.terms[i % b.count];
        struct monomial term = {.factor = left->factor};
        strings_add_all(arena, &term.names, left->names);
        strings_add_all(arena, &term.names, right->names);
        strings_sort(term.names);
        product = polynomial_add(arena, product, right->factor, single(arena, term));
    }
    return product;
}

bool polynomial_is_zero(struct polynomial sum)
{
    return !sum.unknown && !sum.count;
}

/* Takes the name out once. False if it is not there. */
static bool take_name(struct arena *arena, struct monomial *term, const char *name)
{
    struct strings kept = {0};
    bool found = false;
    for (size_t i = 0; i < term->names.count; i++) {
        if (found || !text_equal(term->names.items[i], name))
            strings_add(arena, &kept, term->names.items[i]);
        else
            found = true;
    }
    term->names = kept;
    return found;
}

struct polynomial polynomial_with(struct arena *arena, struct polynomial sum, const char *name,
                                  struct polynomial value)
{
    struct polynomial result = {.unknown = sum.unknown};
    for (size_t i = 0; i < sum.count; i++) {
        struct monomial term = sum.terms[i];
        struct polynomial power = polynomial_number(arena, 1);
        while (take_name(arena, &term, name))
            power = polynomial_multiply(arena, power, value);
        result = polynomial_add(arena, result, 1,
                                polynomial_multiply(arena, single(arena, term), power));
    }
    return result;
}

struct polynomial polynomial_slope(struct arena *arena, struct polynomial sum, const char *name)
{
    struct polynomial slope = {.unknown = sum.unknown};
    for (size_t i = 0; i < sum.count; i++) {
        struct monomial term = sum.terms[i];
        if (take_name(arena, &term, name))
            slope = strings_has(term.names, name) ? unknown : add_term(arena, slope, term);
    }
    return slope;
}

struct polynomial polynomial_reduce(struct arena *arena, struct polynomial sum,
                                    struct monomial modulus)
{
    struct polynomial result = {.unknown = sum.unknown};
    long long size = llabs(modulus.factor);
    for (size_t i = 0; i < sum.count; i++) {
        struct monomial term = sum.terms[i], rest = term;
        bool divisible = true;
        for (size_t at = 0; divisible && at < modulus.names.count; at++)
            divisible = take_name(arena, &rest, modulus.names.items[at]);
        if (divisible) {
            term.factor %= size;
            term.factor -= term.factor > size / 2 ? size : term.factor < -size / 2 ? -size : 0;
        }
        result = add_term(arena, result, term);
    }
    return result;
}

/* Once each name counts from its least value, no term may be able to fall below 0. */
bool polynomial_is_natural(struct arena *arena, struct polynomial sum, struct bindings least)
{
    for (const struct binding *at = least.items; at < least.items + least.count; at++)
        if (at->value)
            sum = polynomial_with(arena, sum, at->name,
                                  polynomial_add(arena, polynomial_name(arena, at->name), 1,
                                                 polynomial_number(arena, at->value)));
    for (const struct monomial *term = sum.terms; term < sum.terms + sum.count; term++) {
        if (term->factor < 0)
            return false;
        for (size_t i = 0; i < term->names.count; i++)
            if (!bindings_find(least, term->names.items[i]))
                return false;
    }
    return !sum.unknown;
}

bool polynomial_value(struct polynomial sum, struct bindings names, double *value)
{
    *value = 0;
    for (const struct monomial *term = sum.terms; term < sum.terms + sum.count; term++) {
        double product = (double)term->factor;
        for (size_t i = 0; i < term->names.count; i++) {
            const struct binding *known = bindings_find(names, term->names.items[i]);
            if (!known)
                return false;
            product *= (double)known->value;
        }
        *value += product;
    }
    return !sum.unknown;
}
