#include "model/label.h"

#include <ctype.h>
#include <string.h>
#include <strings.h>

struct strings label_lines(struct arena *arena, const char *text)
{
    struct strings lines = {0};
    while (*text) {
        size_t length = strcspn(text, "\n");
        strings_add(arena, &lines, arena_strndup(arena, text, length));
        text += length + (text[length] == '\n');
    }
    return lines;
}

const char *label_value(const char *line, const char *label)
{
    const char *at = line + strspn(line, " \t#*_`>-.)0123456789");
    if (strncasecmp(at, label, strlen(label)) != 0)
        return NULL;
    at += strlen(label);
    at += strspn(at, " #*_`");
    bool numbered = isdigit((unsigned char)*at);
    at += strspn(at, "0123456789");
    at += strspn(at, " *_`");
    if (*at && *at != ':' && !numbered)
        return NULL;
    at += strspn(at, ":.)-*_ \t");
    return text_starts(at, "\u2014") || text_starts(at, "\u2013") ? at + strlen("\u2014") : at;
}

const char *label_tidy(struct arena *arena, const char *text, size_t limit)
{
    char *plain = arena_strdup(arena, text);
    for (char *at = plain; (at = strstr(at, "**"));)
        memset(at, ' ', 2);
    return text_shorten(arena, strings_join(arena, text_split(arena, plain, " \t\n"), " "), limit);
}
