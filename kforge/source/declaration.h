/* declaration.h: finds the names that one item of an outline declares. Pure. */
#ifndef KFORGE_DECLARATION_H
#define KFORGE_DECLARATION_H

#include "source/outline.h"

/* Given the item's kind and extent, fills in its names, its flags and whether it is understood. */
void declaration_read(struct arena *arena, const struct code *code, struct item *item);

#endif
