#include "base/text.h"

#include "base/buffer.h"

#include <ctype.h>
#include <stdlib.h>
#include <string.h>

void strings_add(struct arena *arena, struct strings *list, const char *text)
{
    APPEND(arena, list->items, list->count, text);
}

void strings_add_once(struct arena *arena, struct strings *list, const char *text)
{
    if (!strings_has(*list, text))
        strings_add(arena, list, text);
}

void strings_add_all(struct arena *arena, struct strings *list, struct strings more)
{
    for (size_t i = 0; i < more.count; i++)
        strings_add(arena, list, more.items[i]);
}

bool strings_has(struct strings list, const char *text)
{
    for (size_t i = 0; i < list.count; i++)
        if (text_equal(list.items[i], text))
            return true;
    return false;
}

static int compare_strings(const void *a, const void *b)
{
    return strcmp(*(const char *const *)a, *(const char *const *)b);
}

void strings_sort(struct strings list)
{
    if (list.count)
        qsort(list.items, list.count, sizeof *list.items, compare_strings);
}

char *strings_join(struct arena *arena, struct strings list, const char *separator)
{
    struct buffer joined = {0};
    for (size_t i = 0; i < list.count; i++)
        buffer_printf(&joined, "%s%s", i ? separator : "", list.items[i]);
    return buffer_finish(&joined, arena);
}

struct strings text_split(struct arena *arena, const char *text, const char *separators)
{
    struct strings pieces = {0};
    for (text += strspn(text, separators); *text; text += strspn(text, separators)) {
        size_t length = strcspn(text, separators);
        strings_add(arena, &pieces, arena_strndup(arena, text, length));
        text += length;
    }
    return pieces;
}

char *text_trim(struct arena *arena, const char *text)
{
    while (isspace((unsigned char)*text))
        text++;
    size_t length = strlen(text);
    while (length && isspace((unsigned char)text[length - 1]))
        length--;
    return arena_strndup(arena, text, length);
}

bool text_equal(const char *a, const char *b)
{
    return strcmp(a, b) == 0;
}

bool text_starts(const char *text, const char *prefix)
{
    return strncmp(text, prefix, strlen(prefix)) == 0;
}

bool text_ends(const char *text, const char *suffix)
{
    size_t length = strlen(text), wanted = strlen(suffix);
    return length >= wanted && text_equal(text + length - wanted, suffix);
}

/* The length of the printable character at `s`, or 0 if there is none. */
static size_t printable_length(const unsigned char *s)
{
    if (s[0] < 0x80)
        return (s[0] >= ' ' && s[0] != 0x7f) || s[0] == '\n' || s[0] == '\t';
    if (s[0] < 0xc2 || s[0] > 0xf4)
        return 0;

    size_t length = s[0] < 0xe0 ? 2 : s[0] < 0xf0 ? 3 : 4;
    unsigned code = s[0] & (0x7fU >> length);
    for (size_t i = 1; i < length; i++) {
        if ((s[i] & 0xc0) != 0x80)
            return 0;
        code = code << 6 | (s[i] & 0x3f);
    }
    static const unsigned smallest[] = {[2] = 0xa0, [3] = 0x800, [4] = 0x10000};
    bool surrogate = code >= 0xd800 && code <= 0xdfff;
    return code >= smallest[length] && code <= 0x10ffff && !surrogate ? length : 0;
}

char *text_printable(struct arena *arena, const char *text)
{
    char *copy = arena_strdup(arena, text);
    for (char *at = copy; *at;) {
        size_t length = printable_length((const unsigned char *)at);
        if (length)
            at += length;
        else
            *at++ = '?';
    }
    return copy;
}

const char *text_shorten(struct arena *arena, const char *text, size_t limit)
{
    if (strlen(text) <= limit)
        return text;
    while (limit && (text[limit] & 0xc0) == 0x80)
        limit--;
    return arena_printf(arena, "%.*s ...", (int)limit, text);
}

enum { LONGEST_WORD = 63 };

static size_t smaller(size_t a, size_t b)
{
    return a < b ? a : b;
}

/* Insertions, deletions, replacements and swaps of neighbours, ignoring letter case. */
static size_t edit_distance(const char *a, size_t rows, const char *b, size_t columns)
{
    unsigned char cost[LONGEST_WORD + 1][LONGEST_WORD + 1] = {{0}};
    for (size_t i = 0; i <= rows; i++) {
        for (size_t j = 0; j <= columns; j++) {
            size_t best = i + j;
            if (i && j) {
                bool differ = tolower((unsigned char)a[i - 1]) != tolower((unsigned char)b[j - 1]);
                best = smaller(smaller(cost[i - 1][j], cost[i][j - 1]) + 1,
                               (size_t)cost[i - 1][j - 1] + differ);
            }
            if (i > 1 && j > 1 && a[i - 1] == b[j - 2] && a[i - 2] == b[j - 1])
                best = smaller(best, (size_t)cost[i - 2][j - 2] + 1);
            cost[i][j] = (unsigned char)best;
        }
    }
    return cost[rows][columns];
}

const char *text_closest(const char *word, struct strings choices)
{
    size_t length = strlen(word);
    size_t best = length <= 4 ? 2 : 3;
    const char *closest = NULL;
    for (size_t i = 0; i < choices.count && length <= LONGEST_WORD; i++) {
        size_t other = strlen(choices.items[i]);
        if (other > LONGEST_WORD)
            continue;
        size_t distance = edit_distance(word, length, choices.items[i], other);
        if (distance < best) {
            best = distance;
            closest = choices.items[i];
        }
    }
    return closest;
}

static char *with_unit(struct arena *arena, double value, const char *unit)
{
    int decimals = value >= 99.95 ? 0 : value >= 9.995 ? 1 : 2;
    return arena_printf(arena, "%.*f %s", decimals, value, unit);
}

char *text_seconds(struct arena *arena, double seconds)
{
    if (seconds < 0.9995e-3)
        return with_unit(arena, seconds * 1e6, "us");
    if (seconds < 0.9995)
        return with_unit(arena, seconds * 1e3, "ms");
    return with_unit(arena, seconds, "s");
}

char *text_bytes(struct arena *arena, double bytes)
{
    static const char *const units[] = {"B", "KiB", "MiB", "GiB", "TiB", "PiB", "EiB"};
    size_t unit = 0;
    for (; bytes >= 1024 && unit + 1 < COUNT_OF(units); unit++)
        bytes /= 1024;
    return unit ? with_unit(arena, bytes, units[unit]) : arena_printf(arena, "%.0f B", bytes);
}
