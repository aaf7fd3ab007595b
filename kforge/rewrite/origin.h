/* origin.h: which buffer each pointer of a plain entry leads to. Pure. */
#ifndef KFORGE_ORIGIN_H
#define KFORGE_ORIGIN_H

#include "rewrite/program.h"

enum kinship {
    KIN_APART,   /* different buffers, always */
    KIN_ALIGNED, /* different buffers, or the very same pointer */
    KIN_UNKNOWN,
};

/* For two names of the settled entry. It follows pairs that change places, as in a time loop. */
enum kinship origin_compare(const struct program *program, const struct function *entry,
                            const char *a, const char *b);

/* The call of malloc, calloc or aligned_alloc that a declaration starts as, or NULL. */
const struct node *origin_allocation(const struct node *declaration);

#endif
