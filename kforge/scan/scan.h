/* scan.h: from a tree of files to its annotated kernels. Needs no compiler. */
#ifndef KFORGE_SCAN_H
#define KFORGE_SCAN_H

#include "base/note.h"
#include "kernel/kernel.h"

struct scan_options {
    const char *root;             /* absolute */
    struct strings sources;       /* files and folders, absolute or from the root; none: the root */
    struct strings exclude;       /* paths or patterns, likewise */
    const char *out;              /* absolute; never scanned */
    struct strings flags;         /* compiler flags; their paths are absolute or from the root */
    const char *index;            /* a file that spares reading unchanged files again; NULL: none */
    const struct strings *walked; /* what walk_project gave; NULL: the scan walks */
    bool unmarked;                /* the walk also lists the files without an annotation */
    struct notes notes;
};

/* Lists the kernels by name. A mistake in any annotation fails the scan with STATUS_USAGE. */
bool scan_project(struct arena *arena, const struct scan_options *options, struct kernel **kernels,
                  size_t *count, struct error *err);

#endif
