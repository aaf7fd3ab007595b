/* order.h: takes the rounds of a nest of parallel loops in an order that suits the cache. Pure. */
#ifndef KFORGE_ORDER_H
#define KFORGE_ORDER_H

#include "rewrite/program.h"

/* Makes the loop that walks memory best the innermost. */
void order_loops(struct program *program);

/* Goes through the two innermost loops tile by tile, where neither suits every access. */
void order_tiles(struct program *program);

#endif
