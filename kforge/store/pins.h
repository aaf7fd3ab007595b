/* pins.h: kforge.lock, a bundle of the entries that a project's builds must use.
 *
 * It holds whole entries, so it outlives every cache. It is trusted as the project's source is, and
 * for that project alone: a pin is never copied into a cache. */
#ifndef KFORGE_PINS_H
#define KFORGE_PINS_H

#include "kernel/kernel.h"
#include "store/entry.h"

#define PINS_FILE "kforge.lock"

struct pin {
    struct entry entry;
    const char *text;
};

struct pins {
    struct pin *items;
    size_t count;
};

/* An absent file holds none. Any damage is an error, with STATUS_USAGE. */
bool pins_read(struct arena *arena, const char *path, struct pins *pins, struct error *err);

/* Sorts them by name and architecture, so that a change to one leaves the others' lines alone. */
bool pins_write(struct arena *arena, const char *path, struct pins pins, struct error *err);

/* With a NULL `arch`, for any architecture. */
bool pin_fits(const struct pin *pin, const struct kernel *kernel, const char *arch);

/* NULL if there is none. */
const struct pin *pins_find(struct pins pins, const struct kernel *kernel, const char *arch);

#endif
