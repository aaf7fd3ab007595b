#include "rules/words.h"

#include "base/buffer.h"

#include <ctype.h>
#include <string.h>

size_t words_length(const char *text)
{
    size_t length = 0;
    while (isalnum((unsigned char)text[length]) || text[length] == '_')
        length++;
    return length;
}

bool words_is_name(const char *text)
{
    return *text && !isdigit((unsigned char)*text) && !text[words_length(text)];
}

/* A word, or else one character. */
static size_t piece_length(const char *text)
{
    size_t length = words_length(text);
    return length ? length : 1;
}

static bool starts_with_word(const char *text, const char *word)
{
    return words_length(text) == strlen(word) && text_starts(text, word);
}

bool words_has(const char *text, const char *word)
{
    for (; *text; text += piece_length(text))
        if (starts_with_word(text, word))
            return true;
    return false;
}

char *words_upper(struct arena *arena, const char *text)
{
    char *upper = arena_strdup(arena, text);
    for (char *c = upper; *c; c++)
        *c = (char)toupper((unsigned char)*c);
    return upper;
}

void words_add(struct arena *arena, struct replacements *list, const char *word, const char *text)
{
    APPEND(arena, list->items, list->count, (struct replacement){word, text});
}

char *words_replace(struct arena *arena, const char *text, struct replacements list)
{
    struct buffer out = {0};
    for (; *text; text += piece_length(text)) {
        size_t i = 0;
        while (i < list.count && !starts_with_word(text, list.items[i].word))
            i++;
        if (i < list.count)
            buffer_puts(&out, list.items[i].text);
        else
            buffer_add(&out, text, piece_length(text));
    }
    return buffer_finish(&out, arena);
}
