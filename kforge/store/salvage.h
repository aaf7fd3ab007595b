/* salvage.h: finds the sound entries in a damaged database.
 *
 * It reads the file as bytes and believes none of LMDB's pages, so an entry survives whatever
 * happened around it. The small records are left behind: they only save work. */
#ifndef KFORGE_SALVAGE_H
#define KFORGE_SALVAGE_H

#include "store/table.h"

/* The latest sound record of each entry, in the order of their names. */
struct table_item *salvage_entries(struct arena *arena, const char *path, size_t *count);

#endif
