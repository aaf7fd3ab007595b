/* label.h: the "LABEL: value" lines of an answer, under any Markdown. Pure. */
#ifndef KFORGE_LABEL_H
#define KFORGE_LABEL_H

#include "base/text.h"

/* The lines of `text`, the empty ones too. */
struct strings label_lines(struct arena *arena, const char *text);

/* What follows the label in lines such as "IDEA: x", "- **Idea 2.** x" or "## Idea 3". NULL if the
 * line has no such label. */
const char *label_value(const char *line, const char *label);

/* One line of at most about `limit` bytes, without emphasis. */
const char *label_tidy(struct arena *arena, const char *text, size_t limit);

#endif
