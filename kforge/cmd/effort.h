/* effort.h: what an entry's search was given, against what the settings would give it now. Pure. */
#ifndef KFORGE_EFFORT_H
#define KFORGE_EFFORT_H

#include "base/text.h"
#include "store/entry.h"

/* "rounds 2 < 5, max_time 10s < 60s, without openai:M"; NULL if it had no less. */
const char *effort_shortfall(struct arena *arena, const struct entry *entry, struct effort wanted,
                             struct strings reasoners);

/* Adds what an earlier search had, since the one that follows it starts from its winner. */
void effort_include(struct arena *arena, const struct entry *earlier, struct effort *effort,
                    struct strings *reasoners);

#endif
