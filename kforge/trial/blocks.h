/* blocks.h: the judge's memory on a machine.
 *
 * One answer makes way for the next just before the reference is timed, and on a GPU freeing
 * gigabytes slows the calls that follow. So private blocks wait as spares until another of their
 * size is wanted. Any new allocation frees them first, so they never add to the most that is held.
 */
#ifndef KFORGE_BLOCKS_H
#define KFORGE_BLOCKS_H

#include "base/error.h"
#include "trial/harness/machine.h"

/* Fails if that would leave the machine short. The contents are undefined. */
bool blocks_take(struct machine *machine, size_t bytes, bool to_lend, struct block *block,
                 struct error *err);

/* Zeroes `block`, which may be none. */
void blocks_give_back(struct machine *machine, struct block *block);

void blocks_free_spares(struct machine *machine);

#endif
