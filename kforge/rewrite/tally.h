/* tally.h: gives each block its own copy of a small buffer that is only added to atomically. Pure.
 *
 * The copy is in shared memory, or in a register if only one element is meant. */
#ifndef KFORGE_TALLY_H
#define KFORGE_TALLY_H

#include "rewrite/space.h"

struct tally {
    const char *root, *type;
    long long count;     /* of its elements; 0 for a register */
    const char *address; /* of the register's element */
};

struct tallies {
    struct tally *items;
    size_t count;
};

struct tallies tallies_find(const struct space *space);

/* Turns the atomics in a kernel's new body to the copies, and adds the code that clears those first
 * and adds them to the buffers last. Every thread must reach the end. */
void tallies_keep(const struct program *program, struct tallies tallies, struct node *body);

#endif
