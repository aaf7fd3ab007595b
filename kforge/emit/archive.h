/* archive.h: libkforge_kernels.a.
 *
 * Staleness is decided by content. Each object stands in a folder named by the hash of its source,
 * flags and compiler, and a stamp ties the archive to its objects. */
#ifndef KFORGE_ARCHIVE_H
#define KFORGE_ARCHIVE_H

#include "emit/output.h"

/* The sources must be in `out`. `changed` counts the archive and its linker script. */
bool archive_update(struct arena *arena, const struct emit_options *options, struct outputs outputs,
                    size_t *changed, struct error *err);

/* Removes an archive that kforge made, and says whether there was one. Objects stay. */
bool archive_discard(struct arena *arena, const char *out);

#endif
