/* playoff.h: the best few meet every check beside the incumbent and the reference, in heats until
 * none that is left could do better. For search/ alone. */
#ifndef KFORGE_PLAYOFF_H
#define KFORGE_PLAYOFF_H

#include "search/run.h"

/* Needs no judge if the journal has the heats already. */
bool playoff_run(struct run *run, struct search_result *result, struct error *err);

#endif
