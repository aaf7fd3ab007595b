/* exact.h: the floating arithmetic whose results become whole numbers. Pure.
 *
 * There one rounding more is another index or count, as when 41 / 41.f comes out just below 1. */
#ifndef KFORGE_EXACT_H
#define KFORGE_EXACT_H

#include "rewrite/program.h"

/* Its nodes in all functions. Values are followed through variables and calls, but not memory. */
struct nodes exact_find(const struct program *program);

#endif
