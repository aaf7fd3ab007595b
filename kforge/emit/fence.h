/* fence.h: lets a winner's file compile under any flags, and say whether the winner is in it. Pure.
 *
 * Only preprocessor lines are put into the winner, and under the trials' flags they leave every
 * token of it in force. Under flags that do not suit it, its entry is never called. */
#ifndef KFORGE_FENCE_H
#define KFORGE_FENCE_H

#include "kernel/unit.h"
#include "target/arch.h"

/* After a winner's entry: the name of `int NAME(void)`, which says whether it may be called. That
 * function itself may be called only on the winner's architecture. */
#define FENCE_SUFFIX "_is_compiled"

char *fence_winner(struct arena *arena, const struct kernel *kernel, struct arch arch,
                   struct unit unit);

#endif
