/* launcher.h: the host function that a `launch` line stands for. Pure. */
#ifndef KFORGE_LAUNCHER_H
#define KFORGE_LAUNCHER_H

#include "scan/contract.h"

/* Appends its source to `out`, and makes it the kernel's reference. */
void launcher_add(struct arena *arena, const struct launch *launch, struct kernel *kernel,
                  struct buffer *out);

#endif
