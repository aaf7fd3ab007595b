/* lineage.h: the ideas that led to an attempt. Pure. */
#ifndef KFORGE_LINEAGE_H
#define KFORGE_LINEAGE_H

#include "search/reasoner.h"
#include "search/result.h"

/* Whether the compiled code has every instruction that the idea promised. */
bool lineage_is_shown(const struct attempt *attempt);

/* Fills in the winner's trail, which begins with the incumbent's if the attempt descends from it.
 * `incumbent` may be NULL. */
void lineage_trace(struct arena *arena, const struct attempt *attempt,
                   const struct winner *incumbent, struct winner *winner);

#endif
