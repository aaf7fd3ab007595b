/* bundle.h: entries in one text file, as an export and kforge.lock hold them.
 *
 *     kforge bundle 1
 *                          an empty line
 *     kforge entry 1       an entry, with its signatures, and an empty line; any number of these
 *     ...
 *     kforge bundle end    so that a file that was cut short is noticed
 */
#ifndef KFORGE_BUNDLE_H
#define KFORGE_BUNDLE_H

#include "base/error.h"
#include "base/text.h"

struct bundle_item {
    const char *text; /* not checked yet */
    struct location where;
};

struct bundle {
    struct bundle_item *items;
    size_t count;
};

/* A file that is no bundle fails with STATUS_USAGE. */
bool bundle_read(struct arena *arena, const char *path, struct bundle *bundle, struct error *err);

/* Leaves a file that already holds these entries untouched. */
bool bundle_write(const char *path, struct strings entries, struct error *err);

#endif
