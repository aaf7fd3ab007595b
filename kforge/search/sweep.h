/* sweep.h: which knob settings to try next, from how those before them fared. Pure. */
#ifndef KFORGE_SWEEP_H
#define KFORGE_SWEEP_H

#include "search/journal.h"

struct pick {
    const struct draft *draft;
    struct bindings setting;
};

struct picks {
    struct pick *items;
    size_t count;
};

/* The draft's settings, best guess first; there is at least one. `names` are the shape's. */
bool sweep_settings(struct arena *arena, const char *source, struct bindings names,
                    struct bindings **settings, size_t *count, struct error *err);

/* At most `wanted` untried settings, to be compiled together. Fast drafts and barely explored ones
 * get the most. The same journal always gives the same picks. */
struct picks sweep_pick(struct arena *arena, const struct journal *journal, struct bindings names,
                        size_t wanted);

/* Whether it is the idea of searching the reference's own knobs. */
bool sweep_is_own(const struct idea *idea);

/* Like sweep_pick, for the reference's own knobs alone, until every setting is tried. */
struct picks sweep_pick_own(struct arena *arena, const struct journal *journal,
                            struct bindings names, size_t wanted);

#endif
