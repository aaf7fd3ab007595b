/* manpage.h: kforge(1) and kforge.conf(5), from the tables behind --help. */
#ifndef KFORGE_MANPAGE_H
#define KFORGE_MANPAGE_H

#include "base/arena.h"

#include <stdio.h>

void manpage_program(struct arena *arena, FILE *stream);
void manpage_settings(struct arena *arena, FILE *stream);

#endif
