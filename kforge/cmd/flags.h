/* flags.h: the `flags` and `libs` settings, and which of them a project's file may give. Pure. */
#ifndef KFORGE_FLAGS_H
#define KFORGE_FLAGS_H

#include "cmd/assignment.h"

/* Both give a struct strings, with "-I dir" and the like as one item. */
assignment_reader flags_read;
assignment_reader flags_read_libs; /* "m" means "-lm" */

/* What the linker needs of the two settings, with its folders made absolute from `root`. */
struct strings flags_for_linker(struct arena *arena, const char *root, struct strings flags,
                                struct strings libs);

#endif
