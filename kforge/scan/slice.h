/* slice.h: the part of a file and its headers that a reference can depend on. Pure.
 *
 * It works by taking away. An item goes only if it is understood and nothing that stays names it.
 */
#ifndef KFORGE_SLICE_H
#define KFORGE_SLICE_H

#include "scan/include.h"
#include "source/outline.h"

/* What all the slices of one file share. */
struct slicer {
    const struct inlined *inlined;
    struct outline outline;
    bool *local;           /* for each token */
    struct link **needs;   /* for each item, those that it cannot stand without */
    struct names definers; /* for each name, the items that declare it */
    bool *pinned;          /* for each item: it may act without being named */
};

struct slice {
    const struct slicer *slicer;
    bool *kept;           /* for each item */
    struct names reached; /* every word that may name something at the top level */
};

void slicer_open(struct arena *arena, const struct inlined *inlined, struct slicer *slicer);

/* Starts from the item that holds the token `function`, and from the names in `texts`. */
struct slice slice_cut(struct arena *arena, const struct slicer *slicer, size_t function,
                       struct strings texts);

#endif
