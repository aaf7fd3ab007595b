/* threads.h: whether a kernel's threads depend on each other. Pure. */
#ifndef KFORGE_THREADS_H
#define KFORGE_THREADS_H

#include "rewrite/program.h"

/* Whether the kernel's threads may work together, by barriers, shared memory, shuffles, fences or
 * volatile memory, or a function that it calls asks which thread it is. True if that is unknown. */
bool threads_cooperate(const struct program *program, const struct function *kernel);

#endif
