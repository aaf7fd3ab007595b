/* index.h: remembers which files hold no annotation, so that an idle scan need not read them.
 *
 * The file is a line that names the format, the hash of the rest, and sorted records in this
 * machine's byte order. Anything else counts as empty, so losing it only costs time. */
#ifndef KFORGE_INDEX_H
#define KFORGE_INDEX_H

#include "base/error.h"

#include <sys/stat.h>
#include <time.h>

/* `path` may be NULL. `now` is a time before any file is read. */
struct index *index_open(struct arena *arena, const char *path, time_t now);

/* Whether an earlier scan added the file just as it is. If so, this scan has added it too. */
bool index_knows(struct index *index, const struct stat *info);

/* `info` was taken before the file was read. A file that changed just now is left out, because a
 * second change within the same tick of the clock would not show. */
void index_add(struct index *index, const struct stat *info);

/* Writes what this scan added, unless that is what the file holds. */
bool index_save(struct index *index, struct error *err);

#endif
