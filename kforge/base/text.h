/* text.h: strings and lists of them. Results live in the arena that is passed. */
#ifndef KFORGE_TEXT_H
#define KFORGE_TEXT_H

#include "base/arena.h"

#include <stdbool.h>

/* Zeroed is empty. Once it holds anything, `items` is NULL-terminated, like an argv. */
struct strings {
    const char **items;
    size_t count;
};

/* The list borrows the strings. */
void strings_add(struct arena *arena, struct strings *list, const char *text);
void strings_add_once(struct arena *arena, struct strings *list, const char *text);
void strings_add_all(struct arena *arena, struct strings *list, struct strings more);
bool strings_has(struct strings list, const char *text);
void strings_sort(struct strings list);
char *strings_join(struct arena *arena, struct strings list, const char *separator);

/* The non-empty pieces between any of the characters in `separators`. */
struct strings text_split(struct arena *arena, const char *text, const char *separators);
char *text_trim(struct arena *arena, const char *text);

bool text_equal(const char *a, const char *b);
bool text_starts(const char *text, const char *prefix);
bool text_ends(const char *text, const char *suffix);

/* Valid UTF-8 with no control character but newline and tab; other bytes become '?'. */
char *text_printable(struct arena *arena, const char *text);

/* At most `limit` bytes of `text`, with " ..." if it was cut. */
const char *text_shorten(struct arena *arena, const char *text, size_t limit);

/* The choice that `word` is probably a misspelling of, or NULL. */
const char *text_closest(const char *word, struct strings choices);

/* Three significant digits and a unit: "712 us", "1.50 GiB". */
char *text_seconds(struct arena *arena, double seconds);
char *text_bytes(struct arena *arena, double bytes);

#endif
