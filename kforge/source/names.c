#include "source/names.h"

#include "base/text.h"

#include <stdint.h>

struct name_slot {
    const char *name;
    void *value;
};

/* The name's slot, or the empty one where it belongs. */
static struct name_slot *find(const struct names *names, const char *name)
{
    uint64_t hash = 0xcbf29ce484222325; /* FNV-1a */
    for (const char *at = name; *at; at++)
        hash = (hash ^ (unsigned char)*at) * 0x100000001b3;
    for (;; hash++) {
        struct name_slot *slot = &names->slots[hash & (names->capacity - 1)];
        if (!slot->name || text_equal(slot->name, name))
            return slot;
    }
}

static void grow(struct arena *arena, struct names *names)
{
    struct names old = *names;
    names->capacity = old.capacity ? 2 * old.capacity : 16;
    names->slots = arena_alloc(arena, names->capacity, sizeof *names->slots);
    for (size_t i = 0; i < old.capacity; i++)
        if (old.slots[i].name)
            *find(names, old.slots[i].name) = old.slots[i];
}

void names_put(struct arena *arena, struct names *names, const char *name, void *value)
{
    if (2 * names->count >= names->capacity)
        grow(arena, names);
    struct name_slot *slot = find(names, name);
    names->count += !slot->name;
    *slot = (struct name_slot){name, value};
}

bool names_add(struct arena *arena, struct names *names, const char *name)
{
    if (names_has(names, name))
        return false;
    names_put(arena, names, name, NULL);
    return true;
}

void *names_get(const struct names *names, const char *name)
{
    return names->count ? find(names, name)->value : NULL;
}

bool names_has(const struct names *names, const char *name)
{
    return names->count && find(names, name)->name;
}
