/* match.h: the ways in which a reference's parameters could take an operation's roles. Pure.
 *
 * Only types, extents, literals and clues count, never names. A match is a guess: whether the
 * reference behaves like the operation is for the judge to find out. */
#ifndef KFORGE_MATCH_H
#define KFORGE_MATCH_H

#include "rules/operation.h"
#include "rules/size.h"

/* What a scalar role is given: a parameter, or else a number. */
struct scalar_source {
    const struct param *param;
    double number;
};

struct match {
    const struct operation *operation;
    const struct form *form;
    enum scalar type; /* of every buffer whose role has none of its own */
    const struct param *buffers[FORM_MOST_ROLES];
    struct size sizes[FORM_MOST_ROLES];
    struct scalar_source scalars[FORM_MOST_ROLES];
    int doubt; /* 0 for the plainest reading; more for each thing that is unusual about it */

    struct bindings names; /* see form_names */
    const char *text;      /* one line that tells it from the kernel's other matches */
};

struct matches {
    struct match *items;
    size_t count;
};

/* Least doubt first, always in the same order, and no two that compute the same. */
struct matches match_find(struct arena *arena, const struct kernel *kernel,
                          const struct shape *shape, const struct operation *operations,
                          size_t operation_count);

/* The operation's call, on parameters under their new names. */
char *match_call(struct arena *arena, const struct match *match, struct replacements names);

#endif
