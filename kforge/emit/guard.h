/* guard.h: the C function that decides whether a call is one that a shape's winner was tested for.
 * It returns NULL, or its objection in words. Pure. */
#ifndef KFORGE_GUARD_H
#define KFORGE_GUARD_H

#include "kernel/kernel.h"

struct guard {
    const char *definition; /* needs kforge_dispatch.h */
    const char *call;       /* on the dispatcher's parameters */
};

struct guard guard_write(struct arena *arena, const struct kernel *kernel, size_t shape);

#endif
