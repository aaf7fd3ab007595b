/* own_knobs.h: the reasoner for a reference's own `tune` lines. Its one idea is the reference as it
 * stands, with those knobs open; the search does the rest. */
#ifndef KFORGE_OWN_KNOBS_H
#define KFORGE_OWN_KNOBS_H

#include "search/reasoner.h"

/* Only for kernels with an open form. It lives in `arena`. */
struct reasoner *own_knobs_open(struct arena *arena);

/* The history, with a kernel whose knobs are at the fastest setting so far, for rewrites to start
 * from. The history itself if no setting beats the reference's own. */
const struct history *own_knobs_settle(struct arena *arena, const struct history *history);

#endif
