/* inspect.h: the checks on a candidate that need no run, and what its code says about it. */
#ifndef KFORGE_INSPECT_H
#define KFORGE_INSPECT_H

#include "base/buffer.h"
#include "trial/verdict.h"

/* What the compiler made of one translation unit. */
struct compiled {
    bool gpu;
    const char *prefix; /* the unit's */
    const char *log;
    struct buffer object, assembly, ptx;
};

/* Each fails the verdict if the candidate does what it may not. */
void inspect_source(struct arena *arena, const char *source, struct verdict *verdict);
void inspect_code(struct arena *arena, const struct compiled *compiled, struct verdict *verdict);

/* Sets the verdict's code hash, registers, spills and instructions. */
void inspect_profile(struct arena *arena, const struct compiled *compiled, struct verdict *verdict);

#endif
