/* words.h: finds and replaces whole C names in text. Pure. */
#ifndef KFORGE_WORDS_H
#define KFORGE_WORDS_H

#include "base/text.h"

struct replacement {
    const char *word, *text;
};

struct replacements {
    struct replacement *items;
    size_t count;
};

/* The length of the run of letters, digits and underscores that `text` starts with. */
size_t words_length(const char *text);

bool words_is_name(const char *text);
bool words_has(const char *text, const char *word);
char *words_upper(struct arena *arena, const char *text);

/* The first replacement for a word holds. What it puts in is not looked at again. */
void words_add(struct arena *arena, struct replacements *list, const char *word, const char *text);
char *words_replace(struct arena *arena, const char *text, struct replacements list);

#endif
