#include "trial/patterns.h"

#include "base/embedded.h"

#include <assert.h>
#include <regex.h>

struct strings patterns_lines(struct arena *arena, const char *path, bool gpu)
{
    struct strings lines = text_split(arena, embedded_text(path), "\r\n"), wanted = {0};
    bool inside = false;
    for (size_t i = 0; i < lines.count; i++) {
        const char *line = lines.items[i];
        if (line[0] == '[')
            inside = text_equal(line, "[any]") || text_equal(line, gpu ? "[gpu]" : "[cpu]");
        else if (inside && line[0] != '#')
            strings_add(arena, &wanted, line);
    }
    return wanted;
}

static void compile(regex_t *regex, const char *pattern)
{
    int status = regcomp(regex, pattern, REG_EXTENDED | REG_NOSUB | REG_NEWLINE);
    assert(status == 0);
    (void)status;
}

bool pattern_finds(const char *pattern, const char *text)
{
    regex_t regex;
    compile(&regex, pattern);
    bool found = regexec(&regex, text, 0, NULL, 0) == 0;
    regfree(&regex);
    return found;
}

const char *patterns_find_stranger(struct arena *arena, struct strings patterns,
                                   struct strings words)
{
    regex_t regex;
    compile(&regex, arena_printf(arena, "^(%s)$", strings_join(arena, patterns, "|")));
    size_t i = 0;
    while (i < words.count && regexec(&regex, words.items[i], 0, NULL, 0) == 0)
        i++;
    regfree(&regex);
    return i < words.count ? words.items[i] : NULL;
}
