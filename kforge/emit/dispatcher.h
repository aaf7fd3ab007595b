/* dispatcher.h: the source of kf_NAME or kf_NAME_cpu, which takes a winner or the reference. Pure.
 */
#ifndef KFORGE_DISPATCHER_H
#define KFORGE_DISPATCHER_H

#include "kernel/kernel.h"
#include "target/arch.h"

/* What there is for one architecture. */
struct route {
    struct arch arch;
    bool searched;
    const char **winners; /* each shape's entry function; NULL: it has no winner */
};

struct dispatcher {
    const struct kernel *kernel;
    bool gpu;
    const char *name;
    const char *reference; /* the entry function of its unit; NULL for a module */
    struct route *routes;  /* in the order that they are tried */
    size_t route_count;
};

char *dispatcher_text(struct arena *arena, const struct dispatcher *dispatcher);

#endif
