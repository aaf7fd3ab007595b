/* lookup.h: a job's entry, in kforge.lock or else in the cache. */
#ifndef KFORGE_LOOKUP_H
#define KFORGE_LOOKUP_H

#include "cmd/project.h"

/* Sets the job's entry, or says why there is none. False only if the cache fails. */
bool lookup_entry(const struct project *project, struct job *job, struct error *err);

/* The same for new jobs, but an entry that is no good under this toolkit or judge is a miss. */
bool lookup_all(const struct project *project, struct jobs jobs, struct error *err);

/* After searches, gives the jobs that are pinned their pins back. */
void lookup_restore_pins(const struct project *project, struct jobs jobs);

/* Keeps other runs from changing the job's entry, and looks it up again, since one may just have.
 * Returns a descriptor to close, or -1. Without `wait`, LOOKUP_BUSY if another run has it. */
enum { LOOKUP_BUSY = -2 };
int lookup_lock(const struct project *project, struct job *job, bool wait, struct error *err);

/* Caches `winners`, one for each shape, and makes them the job's entry. */
bool lookup_store(const struct project *project, struct job *job, struct winner *winners,
                  const char *reasoners, struct effort effort, struct error *err);

#endif
