/* idle.h: spares a build that would do nothing the work of finding that out.
 *
 * A whole build that finds everything cached and emitted leaves a stamp in the cache's `index`
 * folder: the paths that it looked at (base/footprint.h), what it printed, and one hash of all that
 * it depended on. A later build that comes to the same hash prints the same and stops. Anything
 * else in that file counts as no stamp, so losing it only costs time. */
#ifndef KFORGE_IDLE_H
#define KFORGE_IDLE_H

#include "cmd/project.h"

/* Before the project is opened. */
void idle_watch(const struct arguments *arguments);

/* After the survey. True if it has done all that the command would. */
bool idle_repeat(const struct project *project);

/* After a build that succeeded. */
void idle_stamp(const struct project *project, struct jobs jobs, bool summarised);

#endif
