/* spread.h: a nest of parallel loops as the body of a kernel, with a thread for each round. Pure.
 *
 * The kernel is what a beginner would write, with no barrier, so that the CUDA rewrites apply. */
#ifndef KFORGE_SPREAD_H
#define KFORGE_SPREAD_H

#include "rewrite/nest.h"

struct spread {
    struct node *body;
    const char *grid, *block; /* the arguments of a dim3 each, for the host */
    const char *condition;    /* that there is any round at all; NULL if that is certain */
    /* Thread k leaves its share of the reduction `s` in `kf_shares_s[k]`, for this many k. It reads
     * the value before the loop, if it needs it, from `*kf_cell_s`. */
    long long shares;
};

/* False if a statement of the nest has no form on a GPU. The nest's tree is used up. */
bool spread_nest(const struct program *program, const struct function *entry,
                 const struct nest *nest, struct spread *spread);

#endif
