/* explain.h: why a kernel misses, from what its key was made of when it last hit. */
#ifndef KFORGE_EXPLAIN_H
#define KFORGE_EXPLAIN_H

#include "cmd/project.h"

/* "new", or "function helper changed in src/a.c". */
const char *explain_miss(const struct project *project, const struct job *job);

/* Remembers the parts of the key of a job that has an entry. */
void explain_remember(const struct project *project, const struct job *job);

#endif
