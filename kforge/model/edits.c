#include "model/edits.h"

#include "model/label.h"

#include <string.h>

enum { MOST_EDITS = 1000, QUOTED = 600 };

/* At least five of `mark`, then `word`. */
static bool is_marker(const char *line, const char *mark, const char *word)
{
    line += strspn(line, " \t");
    size_t length = strspn(line, mark);
    line += length + strspn(line + length, " \t");
    return length >= 5 && (*word ? text_starts(line, word) : !*line);
}

static size_t find_marker(struct strings lines, size_t from, const char *mark, const char *word)
{
    while (from < lines.count && !is_marker(lines.items[from], mark, word))
        from++;
    return from;
}

bool edits_are_in(struct arena *arena, const char *answer)
{
    struct strings lines = label_lines(arena, answer);
    return find_marker(lines, 0, "<", "SEARCH") < lines.count;
}

static bool differ_only_in_blanks(const char *a, const char *b)
{
    for (;; a++, b++) {
        a += strspn(a, " \t");
        b += strspn(b, " \t");
        if (*a != *b || !*a)
            return *a == *b;
    }
}

static size_t count_matches(struct strings program, struct strings wanted,
                            bool (*same)(const char *a, const char *b), size_t *place)
{
    size_t matches = 0;
    for (size_t at = 0; wanted.count && at + wanted.count <= program.count; at++) {
        size_t length = 0;
        while (length < wanted.count && same(program.items[at + length], wanted.items[length]))
            length++;
        if (length == wanted.count) {
            *place = at;
            matches++;
        }
    }
    return matches;
}

static struct strings part(struct strings lines, size_t from, size_t to)
{
    return (struct strings){lines.items + from, to - from};
}

static bool replace(struct arena *arena, struct strings *program, struct strings old,
                    struct strings new, struct error *err)
{
    size_t place = 0, matches = count_matches(*program, old, text_equal, &place);
    if (!matches)
        matches = count_matches(*program, old, differ_only_in_blanks, &place);
    if (matches != 1)
        return error_set(err,
                         "an edit must match whole lines in one place, but this one matches in "
                         "%zu, so no edit was applied:\n%s",
                         matches, text_shorten(arena, strings_join(arena, old, "\n"), QUOTED));
    struct strings changed = {0};
    strings_add_all(arena, &changed, part(*program, 0, place));
    strings_add_all(arena, &changed, new);
    strings_add_all(arena, &changed, part(*program, place + old.count, program->count));
    *program = changed;
    return true;
}

static bool apply_all(struct arena *arena, struct strings lines, struct strings *program,
                      struct error *err)
{
    size_t start = find_marker(lines, 0, "<", "SEARCH");
    for (int count = 1; start < lines.count; count++) {
        size_t middle = find_marker(lines, start, "=", "");
        size_t end = find_marker(lines, middle, ">", "REPLACE");
        size_t next = find_marker(lines, start + 1, "<", "SEARCH");
        if (end >= next)
            return error_set(err, "edit %d lacks its ======= or >>>>>>> REPLACE line", count);
        if (count > MOST_EDITS)
            return error_set(err, "there are more than %d edits", MOST_EDITS);
        if (!replace(arena, program, part(lines, start + 1, middle), part(lines, middle + 1, end),
                     err))
            return false;
        start = next;
    }
    return true;
}

const char *edits_apply(struct arena *arena, const char *answer, const char *program,
                        struct error *err)
{
    struct arena *scratch = arena_new();
    struct strings lines = label_lines(scratch, program);
    bool ok = apply_all(scratch, label_lines(scratch, answer), &lines, err);
    const char *changed =
        ok ? arena_printf(arena, "%s\n", strings_join(scratch, lines, "\n")) : NULL;
    arena_free(scratch);
    return changed;
}
