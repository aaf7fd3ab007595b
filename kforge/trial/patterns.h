/* patterns.h: lists of regular expressions in embedded files.
 *
 * A file has `[section]` lines, `#` comments, and one expression a line, which may follow a name.
 */
#ifndef KFORGE_PATTERNS_H
#define KFORGE_PATTERNS_H

#include "base/text.h"

/* The lines of section [any] and of the section for this target, [gpu] or [cpu]. */
struct strings patterns_lines(struct arena *arena, const char *path, bool gpu);

/* Whether the extended regular expression finds something in a line of `text`. */
bool pattern_finds(const char *pattern, const char *text);

/* The first of `words` that no pattern matches as a whole, or NULL. */
const char *patterns_find_stranger(struct arena *arena, struct strings patterns,
                                   struct strings words);

#endif
