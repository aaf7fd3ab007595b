/* launch.h: what the host code tells about each kernel that it launches. Pure. */
#ifndef KFORGE_LAUNCH_H
#define KFORGE_LAUNCH_H

#include "rewrite/value.h"

/* What holds for a pointer parameter at every launch. */
struct pointer_facts {
    bool alone;                 /* nothing that is written is also reached by another parameter */
    bool aligned;               /* to KERNEL_ALIGNMENT */
    const struct param *buffer; /* the contract's buffer that it is the start of, or NULL */
};

struct launched {
    struct function *kernel; /* never opaque */
    struct nodes sites;      /* each NODE_LAUNCH of it */
    /* Its integer parameters, and "gridDim.x", "blockDim.x" and so on, as far as they are known. */
    struct bindings values[VALUES_COUNT];
    struct pointer_facts pointers[KERNEL_MOST_PARAMS]; /* by parameter */
};

struct launches {
    struct launched *items;
    size_t count;
};

struct launches launches_find(const struct program *program);

/* Nothing is known of a name that is no parameter. */
struct pointer_facts launched_pointer(const struct launched *launched, const char *name);

#endif
