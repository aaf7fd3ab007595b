/* recheck.h: judging a cached winner again, when another toolkit or an older judge passed it. */
#ifndef KFORGE_RECHECK_H
#define KFORGE_RECHECK_H

#include "cmd/project.h"

/* Why the job's entry is no good here, or NULL if it is. Each answer is remembered, so the next run
 * starts no compiler. With no compiler at all, the entry is taken as it is. A read-only run judges
 * nothing, and leaves a remark instead. */
const char *recheck_entry(const struct project *project, struct job *job);

/* Every check on one of the entry's winners, here and now. */
bool recheck_winner(const struct project *project, const struct job *job, size_t shape,
                    struct verdict *verdict, struct baseline *baseline, struct error *err);

/* Whether the source is one that kforge's own rules did not write on this machine. */
bool recheck_is_foreign(const struct project *project, const char *source);
void recheck_mark_own(const struct project *project, const char *source);

#endif
