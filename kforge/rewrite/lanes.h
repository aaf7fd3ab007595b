/* lanes.h: shares the turns of a point's long loops among several threads, its lanes. Pure.
 *
 * All lanes run the rest of the point alike, but only the first stores. Sums, products, minima and
 * maxima are merged after each loop, so they round in another order. */
#ifndef KFORGE_LANES_H
#define KFORGE_LANES_H

#include "rewrite/space.h"

struct shared_loop {
    struct node *loop;
    struct node *totals; /* a list of NODE_DECLARE, each with "sum", "product", "min" or "max" for
                            its type */
};

struct lanes {
    struct shared_loop *loops;
    size_t count;        /* 0: the point cannot have lanes */
    struct nodes stores; /* the statements outside those loops that write to a buffer */
};

struct lanes lanes_find(const struct space *space, const struct function *point);

/* The loops may have been stripped meanwhile. The code uses `kf_lane`, and `count` as their number.
 */
void lanes_share(const struct program *program, const struct function *point, struct lanes lanes,
                 const char *count);

#endif
