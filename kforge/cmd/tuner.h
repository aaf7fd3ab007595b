/* tuner.h: runs the searches of a build, and caches what they find. */
#ifndef KFORGE_TUNER_H
#define KFORGE_TUNER_H

#include "cmd/plan.h"

/* Searches those of the jobs that the operands name and the plan chooses, and counts them in
 * `chosen`. One that must wait is marked so, and the others still get their turn. */
bool tuner_run(const struct project *project, struct jobs jobs, enum goal goal, size_t *chosen,
               struct error *err);

#endif
