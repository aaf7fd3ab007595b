/* bodies.h: puts the bodies of CUDA's device code under `#if KFORGE_BODY`. Pure. */
#ifndef KFORGE_BODIES_H
#define KFORGE_BODIES_H

#include "base/arena.h"

/* Takes each __global__ and __device__ function, but for those whose body the rest of the text may
 * need: one that is constexpr, deduces its type, also serves the host, or defines a macro. */
char *bodies_fence(struct arena *arena, const char *text);

#endif
