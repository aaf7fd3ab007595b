/* embedded.h: the files built into the program. The Makefile says which. */
#ifndef KFORGE_EMBEDDED_H
#define KFORGE_EMBEDDED_H

#include <stddef.h>

struct embedded_file {
    const char *path; /* from the top of the source tree: "rules/ideas/tile.idea" */
    const char *text;
};

/* Sorted by path. */
extern const struct embedded_file embedded_files[];
extern const size_t embedded_count;

/* The file must exist. */
const char *embedded_text(const char *path);

#endif
