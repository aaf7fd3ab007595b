/* names.h: a hash table from names to pointers, or a set of names. Zeroed is empty. */
#ifndef KFORGE_NAMES_H
#define KFORGE_NAMES_H

#include "base/arena.h"

#include <stdbool.h>

struct names {
    struct name_slot *slots;
    size_t count, capacity;
};

/* Borrows the name, and replaces any earlier value. */
void names_put(struct arena *arena, struct names *names, const char *name, void *value);

/* False if the name was there already. */
bool names_add(struct arena *arena, struct names *names, const char *name);

/* NULL if the name is absent. */
void *names_get(const struct names *names, const char *name);
bool names_has(const struct names *names, const char *name);

#endif
