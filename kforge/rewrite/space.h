/* space.h: a kernel whose threads work alone, as a function of a point in a box. Pure.
 *
 * A point is what one thread of the reference did. Any thread may now take any points. */
#ifndef KFORGE_SPACE_H
#define KFORGE_SPACE_H

#include "rewrite/launch.h"
#include "rewrite/linear.h"

enum { AXES = 3 };

/* The names of a point's coordinates, which are ints. */
extern const char *const space_axes[AXES];

struct space {
    struct program *program;
    const struct launched *launched;
    /* A copy of the settled kernel, without CUDA's built-in indices. The axes are its last
     * parameters. Before them may stand `kf_grid` and `kf_block`, the launch's own. */
    struct function point;
    struct linear extents[AXES]; /* over the parameters */
    long long typical[AXES];     /* their values at the tuned shape */
    struct bindings values;      /* the parameters' values there */
};

/* False if the threads cooperate, or the launch cannot be followed. */
bool space_open(struct program *program, const struct launched *launched, struct space *space);

void space_swap(struct space *space, int a, int b);

/* Makes an axis that is taken apart by / and % into two, while there is one to spare. */
void space_split(struct space *space);

/* Whether the value is the same at every point, and needs no names but parameters and `others`. */
bool space_is_uniform(const struct space *space, const struct function *function,
                      struct linear value, struct strings others);

/* For <, <=, > and >= between integers: what is at least 0 just when the test gives `truth`. */
bool space_slack(const struct space *space, const struct function *function,
                 const struct node *test, bool truth, struct linear *slack);

/* Where the axis must start, or end before, for the slack to be at least 0: the first if the
 * axis's factor is positive. False unless the rest of the slack is uniform. */
bool space_limit(const struct space *space, const struct function *function, struct linear slack,
                 int axis, struct linear *limit);

/* The lesser or the greater of two uniform values; `which` is "min" or "max". */
struct linear space_choose(const struct space *space, const char *which, struct linear a,
                           struct linear b);

#endif
