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

/* A word for make, and then for the shell of a recipe. It may use the variable kforge_hash. */
const char *buildfile_make_word(struct arena *arena, const char *text);

/* The steps from one folder to another, each after a slash: "/../src". */
const char *buildfile_way(struct arena *arena, const char *from, const char *to);

#endif
