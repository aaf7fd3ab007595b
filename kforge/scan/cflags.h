/* cflags.h: what the project's compiler flags mean for the scan. */
#ifndef KFORGE_CFLAGS_H
#define KFORGE_CFLAGS_H

#include "base/error.h"
#include "base/text.h"

struct cflags {
    struct strings all;    /* with absolute paths; -D, -U and -I are joined to their values */
    struct strings hashed; /* those without a path */
    struct strings quote_folders; /* where `#include "..."` looks for the project's headers */
    struct strings angle_folders; /* and where both forms look after that */
};

bool cflags_read(struct arena *arena, const char *root, struct strings given, struct cflags *flags,
                 struct error *err);

#endif
