/* window.h: moves the elements that a thread's points use into registers, a vector at a time. Pure.
 *
 * A window is a small array for accesses whose addresses are linear in the points and in the
 * counters of short loops. It holds no element that the points might not have touched. */
#ifndef KFORGE_WINDOW_H
#define KFORGE_WINDOW_H

#include "rewrite/space.h"

/* The points that one thread takes. In its code they are counted by `kf_i` along x and `kf_j` along
 * y, from `kf_first`. */
struct items {
    const char *counts[2]; /* the knobs; NULL: one point */
    const char *step;      /* between points along x; NULL: 1 */
    bool vectors;
};

struct windows {
    struct node *loads, *stores; /* blocks, to stand around the loops over the points */
    size_t count;
};

/* Makes the statements, a copy of some of the point's, use windows. `outer` has the counters of the
 * loops around them, and `number` says how many windows the kernel has so far. */
struct windows windows_open(const struct space *space, const struct function *point,
                            struct items items, struct node *statements, struct strings outer,
                            size_t number);

#endif
