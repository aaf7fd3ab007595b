/* diff.h: which lines two texts share. Pure. */
#ifndef KFORGE_DIFF_H
#define KFORGE_DIFF_H

#include "base/arena.h"

struct diff_line {
    enum diff_kind { DIFF_KEPT, DIFF_REMOVED, DIFF_ADDED } kind;
    const char *text; /* points into `from` if the line was removed, and else into `to` */
    size_t length;    /* without the line's end */
    size_t number;    /* in that text, from 1 */
};

struct diff {
    struct diff_line *lines;
    size_t count, removed, added;
};

/* Every line of both texts, with the fewest changes. If the first and last changes are thousands
 * of lines apart in both, all that lies between them counts as replaced. */
struct diff diff_texts(struct arena *arena, const char *from, const char *to);

#endif
