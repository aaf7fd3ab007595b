/* makerules.h: the makefile that runs kforge on every build, and then includes kforge.mk.
 *
 * It names this machine's kforge, so it stands among the state and not among the emitted files. */
#ifndef KFORGE_MAKERULES_H
#define KFORGE_MAKERULES_H

#include "base/error.h"
#include "base/text.h"

/* Writes it for a make that runs in `folder`, where `command` emits into `out`. Returns its path
 * as an `include` line needs it, or NULL. */
const char *makerules_write(struct arena *arena, const char *folder, const char *out,
                            struct strings command, struct error *err);

#endif
