/* facts.h: a search's facts as text for a prompt. Pure. */
#ifndef KFORGE_FACTS_H
#define KFORGE_FACTS_H

#include "search/reasoner.h"

/* A line for each parameter: its size or value, and what may be assumed of it. */
char *facts_parameters(struct arena *arena, const struct history *history);
char *facts_device(struct arena *arena, const struct history *history);

/* The time and profile of a pass, or why it failed. */
char *facts_verdict(struct arena *arena, const struct history *history,
                    const struct verdict *verdict);

/* How the other settings of the attempt's draft fared; "" if there are none. */
char *facts_settings(struct arena *arena, const struct history *history,
                     const struct attempt *attempt);

/* The latest ideas that were tried, each with its outcome. */
char *facts_tried(struct arena *arena, const struct history *history);

#endif
