/* include.h: a file with the project's headers put in place of their #include lines.
 *
 * Every branch of every conditional is followed. A header that is not found among the project's
 * stays an #include, for the compiler to find. */
#ifndef KFORGE_INCLUDE_H
#define KFORGE_INCLUDE_H

#include "scan/cflags.h"
#include "scan/source.h"

struct inlined {
    struct tokens tokens;          /* without comments */
    const struct source **origins; /* of each token */
};

bool include_all(struct arena *arena, struct sources *sources, const struct cflags *flags,
                 const struct source *source, struct inlined *inlined, struct error *err);

struct location inlined_location(const struct inlined *inlined, size_t at);

#endif
