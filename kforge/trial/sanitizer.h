/* sanitizer.h: runs finalists under compute-sanitizer, which sees what results may not show. */
#ifndef KFORGE_SANITIZER_H
#define KFORGE_SANITIZER_H

#include "trial/entrant.h"

/* One call of each entrant that stands, under memcheck and under racecheck. Where a tool is absent,
 * cannot run or runs out of time, the verdict's evidence says so. It does nothing on a CPU. */
bool sanitizer_check(struct entrant *entrants, size_t count, const struct answer *answer,
                     struct error *err);

#endif
