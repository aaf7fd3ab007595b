/* comment.h: finds annotations in comments of any style. Pure. */
#ifndef KFORGE_COMMENT_H
#define KFORGE_COMMENT_H

#include "scan/source.h"

/* The lines of one annotation. Comment marks, remarks and whatever stands before "@kforge" are
 * blanked, so each character keeps its line and column. */
struct comment {
    const struct source *source;
    const char *text;
    size_t offset; /* of `text` in the source; the start of a line */
    int line;
    const char *stray; /* the first word of a line like `shape n=1` after its end, or NULL */
    int stray_line;
};

struct comments {
    struct comment *items;
    size_t count;
};

struct comments comments_find(struct arena *arena, const struct source *source);

/* Adds the annotations in `page`: whole lines of comment with their marks blanked, which start at
 * `offset` in the source, on the line `number`. They point into the page, which is changed. */
void comments_read_page(struct arena *arena, const struct source *source, char *page, size_t offset,
                        int number, struct comments *found);

/* `at` points into the comment's text. */
struct location comment_location(const struct comment *comment, const char *at);

#endif
