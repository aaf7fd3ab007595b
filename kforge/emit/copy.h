/* copy.h: the emitted files that hold a unit, as trials compiled it, under a heading. Pure. */
#ifndef KFORGE_COPY_H
#define KFORGE_COPY_H

#include "kernel/unit.h"
#include "search/result.h"

char *copy_reference(struct arena *arena, const struct kernel *kernel, struct unit unit);

/* `winner` is NULL if nothing is cached. `unit` is used only if it has a source. */
char *copy_winner(struct arena *arena, const struct kernel *kernel, const char *arch, size_t shape,
                  const struct winner *winner, struct unit unit);

#endif
