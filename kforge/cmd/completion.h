/* completion.h: the shells' completion scripts, from the tables behind --help. */
#ifndef KFORGE_COMPLETION_H
#define KFORGE_COMPLETION_H

#include "base/arena.h"

#include <stdio.h>

void completion_bash(struct arena *arena, FILE *stream);
void completion_zsh(struct arena *arena, FILE *stream);

#endif
