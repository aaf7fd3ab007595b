/* buildfile.h: kforge.mk and kforge.cmake, which tell the including build about the sources.
 *
 * Neither depends on the machine or on where the project stands: they find their own folder, the
 * processor and the CUDA Toolkit when they are read. */
#ifndef KFORGE_BUILDFILE_H
#define KFORGE_BUILDFILE_H

#include "emit/output.h"

/* `out` must exist. */
char *buildfile_make(struct arena *arena, const struct emit_options *options,
                     struct outputs outputs);
char *buildfile_cmake(struct arena *arena, const struct emit_options *options,
                      struct outputs outputs);

#endif
