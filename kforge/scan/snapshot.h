/* snapshot.h: a Python file with the project's files that it imports. */
#ifndef KFORGE_SNAPSHOT_H
#define KFORGE_SNAPSHOT_H

#include "scan/python.h"
#include "scan/source.h"

struct snapshot_file {
    const struct source *source;
    const char *path; /* from a folder that holds them all: the root, if the first is under it */
    const char *name; /* from the folder that it was found in */
    struct python python;
};

struct snapshot {
    struct snapshot_file *files; /* the importing one first */
    size_t count;
    const char *module;    /* the first's dotted name */
    struct strings search; /* where imports are looked for, written like a file's `path` */
};

bool snapshot_take(struct sources *sources, const struct source *source, struct snapshot *snapshot,
                   struct error *err);

#endif
