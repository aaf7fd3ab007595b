/* offload.h: plain code as CUDA: a kernel for each nest of parallel loops, and a launcher. Pure. */
#ifndef KFORGE_OFFLOAD_H
#define KFORGE_OFFLOAD_H

#include "rewrite/program.h"

/* Leaves CUDA alone, and gives plain code up if it cannot. */
void offload_loops(struct program *program);

#endif
