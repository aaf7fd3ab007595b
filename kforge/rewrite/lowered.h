/* lowered.h: a PyTorch module's plain C, as the reference that the rewrites start from. Pure. */
#ifndef KFORGE_LOWERED_H
#define KFORGE_LOWERED_H

#include "kernel/kernel.h"

/* The kernel itself unless it is a module, and NULL for a module that was not lowered. */
const struct kernel *lowered_kernel(struct arena *arena, const struct kernel *kernel);

#endif
