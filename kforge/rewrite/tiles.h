/* tiles.h: deals the points of each kernel's space out to blocks and threads anew. Pure.
 *
 * It carries out the plan's `swap`, `items`, `vectors`, `lanes` and `tally`. */
#ifndef KFORGE_TILES_H
#define KFORGE_TILES_H

#include "rewrite/program.h"

/* The kernels must be settled. Those whose threads cooperate are left alone. */
void tiles_deal(struct program *program);

#endif
