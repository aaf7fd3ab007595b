/* program.h: finds the program in whatever a model answered. Pure. */
#ifndef KFORGE_PROGRAM_H
#define KFORGE_PROGRAM_H

#include "provider/provider.h"
#include "search/reasoner.h"

/* `entry` is the function that the program must define, and `base` what edits apply to, or NULL.
 * If there is no program, the draft's fault says why, in words for the model. */
struct draft program_read(struct arena *arena, const struct answer *answer, const char *entry,
                          const char *base);

#endif
