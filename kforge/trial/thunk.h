/* thunk.h: passes a runner's untyped arguments to a unit's entry. Pure. */
#ifndef KFORGE_THUNK_H
#define KFORGE_THUNK_H

#include "kernel/kernel.h"
#include "trial/harness/number.h"

/* C source for the protocol's entry function. `last_type` is that of a parameter after the
 * kernel's own, or NULL. */
char *thunk_source(struct arena *arena, const struct kernel *kernel, const char *entry,
                   const char *last_type);

/* The argument that carries a scalar's value. */
uint64_t thunk_argument(enum scalar type, struct value value);

struct format format_of(enum scalar type);

#endif
