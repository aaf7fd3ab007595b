/* round.h: one round: ideas, drafts, trials, repairs and a sweep. For search/ alone. */
#ifndef KFORGE_ROUND_H
#define KFORGE_ROUND_H

#include "search/run.h"

/* Asks for ideas. It opens no round if there is neither an idea nor a setting left to try. */
bool round_open(struct run *run, struct reasoner *reasoner, struct error *err);

/* Takes the open round from wherever it stands to its close. `reasoner` is NULL if the one that
 * opened it is no longer configured; what it wrote is still tried. */
bool round_finish(struct run *run, struct reasoner *reasoner, struct error *err);

/* Whether a round of this reasoner's would have settings to try, even with no new idea. */
bool round_can_sweep(const struct run *run, const char *reasoner);

#endif
