/* lanes.h: shares the turns of a point's long loops among several threads, its lanes. Pure.
 *
 * All lanes run the rest of the point alike, but only the first stores. Sums, products, minima and
 * maxima are merged after each loop, so they round in another order. */
#ifndef KFORGE_LANES_H
#define KFORGE_LANES_H

#include "rewrite/space.h"

struct shared_loop {
    struct node *loop;
    struct node *totals, *places; /* lists, as total.h makes them */
};

struct lanes {
    struct shared_loop *loops;
    size_t count;        /* 0: the point cannot have lanes */
    struct nodes stores; /* the statements outside those loops that write to a buffer */
    bool paired; /* two loops hand elements on, so each lane must have the same turns of both */
    bool level;  /* every point gets to every loop, once */
};

struct lanes lanes_find(const struct space *space, const struct function *point);

/* How the code is written. It also uses `kf_lane`. */
struct sharing {
    const char *count; /* of the lanes */
    const char *merge; /* the function, up to its last template argument: "kforge_merge<32" */
    const char *guard; /* a thread for which this is false takes part only in merges; may be NULL */
};

/* The loops may have been stripped meanwhile. */
void lanes_share(const struct program *program, const struct function *point, struct lanes lanes,
                 struct sharing sharing);

#endif
