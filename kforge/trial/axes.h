/* axes.h: which axes of two inputs a reference may multiply along and sum over. Pure. */
#ifndef KFORGE_AXES_H
#define KFORGE_AXES_H

#include "kernel/kernel.h"

struct axis {
    const struct param *buffer; /* NULL: none */
    size_t index;               /* among its extents */
    uint64_t extent, stride;    /* in elements */
};

struct axis_pair {
    struct axis first, second;
};

struct axis_pairs {
    struct axis_pair *items;
    size_t count;
};

/* Only the extents tell, so it lists more than there are. Inputs with a `range` are left out. */
struct axis_pairs axes_summed(struct arena *arena, const struct kernel *kernel,
                              const struct shape *shape);

#endif
