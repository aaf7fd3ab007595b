/* placement.h: where each statement of a prepared plain entry runs, once its buffers are on a GPU.
 * Pure.
 *
 * The host never waits for the device. So a variable that gets its value from a buffer lives in
 * device memory, and all that uses it runs there too. */
#ifndef KFORGE_PLACEMENT_H
#define KFORGE_PLACEMENT_H

#include "rewrite/nest.h"

enum place {
    PLACE_HOST,
    PLACE_AROUND, /* on the host, around statements that have places of their own */
    PLACE_GRID,   /* a kernel with a thread for each round */
    PLACE_THREAD, /* a kernel of one thread */
    PLACE_TABLE,  /* an array of constants, of which each kernel has a copy */
    PLACE_MEMORY, /* an array or an allocation, in device memory */
    PLACE_QUEUE,  /* a call of memset, memcpy or free */
    PLACE_NONE,   /* it cannot be placed */
};

struct placement {
    const struct program *program;
    const struct function *entry;
    struct strings residents; /* the variables that the host cannot read */
};

/* False if some statement cannot be placed, or so much is serial that a GPU cannot gain. */
bool placement_find(struct placement *placement);

/* `nest` is set for PLACE_GRID. */
enum place placement_of(const struct placement *placement, struct node *statement,
                        struct nest *nest);

#endif
