/* jam.h: the code of a thread that takes several points. Pure.
 *
 * A long loop that is the same at every point runs once for them all, so that they share its loads.
 * What stands between such loops is repeated for each point, in unrolled loops. */
#ifndef KFORGE_JAM_H
#define KFORGE_JAM_H

#include "rewrite/window.h"

struct jammed {
    struct node *body;
    size_t windows;
};

/* The point must have no `return`. Its leading constexpr locals are left out, for the caller to
 * declare. So are `kf_first`, `kf_z` and `kf_lane`. */
struct jammed jam_points(const struct space *space, const struct function *point,
                         struct items items);

/* How many statements those constants are. */
size_t jam_constants(const struct node *body);

#endif
