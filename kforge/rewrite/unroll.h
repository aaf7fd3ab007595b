/* unroll.h: unrolls the innermost loops of each kernel, by a knob. Pure. */
#ifndef KFORGE_UNROLL_H
#define KFORGE_UNROLL_H

#include "rewrite/program.h"

/* A loop that has a pragma keeps it, and a short one is unrolled in full. */
void unroll_kernels(struct program *program);

#endif
