/* locals.h: tells the names in an item that cannot mean anything at the top level. Pure. */
#ifndef KFORGE_LOCALS_H
#define KFORGE_LOCALS_H

#include "source/outline.h"

/* For each token: whether it is surely a member, a parameter or a local variable. */
bool *locals_find(struct arena *arena, const struct outline *outline);

#endif
