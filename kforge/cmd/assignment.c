#include "cmd/assignment.h"

#include "base/file.h"

#include <ctype.h>
#include <math.h>
#include <pwd.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

enum { LARGEST_COUNT = 1000000 };
static const double LONGEST_DURATION = 366 * 24 * 3600.0;

bool assignment_refuse(const struct assignment *assignment, const char *advice, struct error *err)
{
    return error_at(err, assignment->where, "%s is '%.200s'; %s", assignment->name,
                    assignment->value, advice);
}

bool assignment_check_trusted(const struct assignment *assignment, const char *what,
                              struct error *err)
{
    return assignment->origin != ORIGIN_PROJECT ||
           error_at(err, assignment->where,
                    "a project's file may not %s, so give %s as a flag, in the environment or in "
                    "your own file",
                    what, assignment->name);
}

static bool is_quote(char c)
{
    return c == '"' || c == '\'';
}

const char *assignment_text(struct arena *arena, const struct assignment *assignment)
{
    const char *value = assignment->value;
    size_t length = strlen(value);
    if (length >= 2 && is_quote(value[0]) && strchr(value + 1, value[0]) == value + length - 1)
        return arena_strndup(arena, value + 1, length - 2);
    return value;
}

/* The place of `word` among `choices`, whatever its letter case, or -1. */
static int find_word(struct arena *arena, const char *word, const char *choices)
{
    struct strings words = text_split(arena, choices, " ");
    for (size_t i = 0; i < words.count; i++)
        if (strcasecmp(word, words.items[i]) == 0)
            return (int)i;
    return -1;
}

bool assignment_choice(struct arena *arena, const struct assignment *assignment,
                       const char *choices, int *index, struct error *err)
{
    const char *word = assignment_text(arena, assignment);
    *index = find_word(arena, word, choices);
    if (*index >= 0)
        return true;
    struct strings words = text_split(arena, choices, " ");
    const char *closest = text_closest(word, words);
    const char *advice =
        closest ? arena_printf(arena, "did you mean '%s'?", closest)
                : arena_printf(arena, "use one of %s", strings_join(arena, words, ", "));
    return assignment_refuse(assignment, advice, err);
}

bool assignment_bool(struct arena *arena, const struct assignment *assignment, void *field,
                     struct error *err)
{
    int index =
        find_word(arena, assignment_text(arena, assignment), "false true no yes off on 0 1 n y");
    if (index < 0)
        return assignment_refuse(assignment, "use true or false", err);
    *(bool *)field = index % 2;
    return true;
}

static bool read_whole(struct arena *arena, const struct assignment *assignment, int least,
                       int *number, struct error *err)
{
    const char *text = assignment_text(arena, assignment);
    char *end;
    long value = strtol(text, &end, 10);
    if (end == text || *end || value < least || value > LARGEST_COUNT)
        return assignment_refuse(
            assignment,
            arena_printf(arena, "use a whole number from %d to %d", least, LARGEST_COUNT), err);
    *number = (int)value;
    return true;
}

bool assignment_count(struct arena *arena, const struct assignment *assignment, void *field,
                      struct error *err)
{
    return read_whole(arena, assignment, 0, field, err);
}

bool assignment_positive(struct arena *arena, const struct assignment *assignment, void *field,
                         struct error *err)
{
    return read_whole(arena, assignment, 1, field, err);
}

/* The seconds in a unit; 0 if it is none. */
static double unit_seconds(struct arena *arena, const char *unit)
{
    static const struct {
        const char *names;
        double seconds;
    } units[] = {
        {"ms", 1e-3},
        {"s sec secs second seconds", 1},
        {"m min mins minute minutes", 60},
        {"h hr hrs hour hours", 3600},
        {"d day days", 24 * 3600},
    };
    for (size_t i = 0; i < COUNT_OF(units); i++)
        if (find_word(arena, unit, units[i].names) >= 0)
            return units[i].seconds;
    return 0;
}

/* Negative if the text is no duration. A number alone is seconds, but "1m30" is refused. */
static double parse_duration(struct arena *arena, const char *text)
{
    double total = 0;
    const char *at = text;
    do {
        bool first = at == text;
        size_t digits = strspn(at, "0123456789.");
        char *end;
        double number = strtod(arena_strndup(arena, at, digits), &end);
        if (!digits || *end)
            return -1;
        at += digits + strspn(at + digits, " \t");

        size_t letters = strcspn(at, "0123456789. \t");
        double unit = first && !*at ? 1 : unit_seconds(arena, arena_strndup(arena, at, letters));
        if (unit == 0)
            return -1;
        total += number * unit;
        at += letters + strspn(at + letters, " \t");
    } while (*at);
    return total;
}

bool assignment_duration(struct arena *arena, const struct assignment *assignment, void *field,
                         struct error *err)
{
    double seconds = parse_duration(arena, assignment_text(arena, assignment));
    if (seconds <= 0 || seconds > LONGEST_DURATION)
        return assignment_refuse(assignment, "use a time such as 90s, 10m or 1h30m, up to a year",
                                 err);
    *(double *)field = seconds;
    return true;
}

bool assignment_limit(struct arena *arena, const struct assignment *assignment, void *field,
                      struct error *err)
{
    *(double *)field = 0;
    return find_word(arena, assignment_text(arena, assignment), "0 0s none auto") >= 0 ||
           assignment_duration(arena, assignment, field, err);
}

bool assignment_size(struct arena *arena, const struct assignment *assignment, void *field,
                     struct error *err)
{
    static const char *const units[] = {"b bytes", "k kb kib", "m mb mib", "g gb gib", "t tb tib"};
    char *end;
    double size = strtod(assignment_text(arena, assignment), &end);
    const char *unit = *end ? text_trim(arena, end) : "b";
    for (size_t i = 0; i < COUNT_OF(units) && isfinite(size) && size > 0; i++) {
        if (find_word(arena, unit, units[i]) >= 0) {
            *(double *)field = ldexp(size, 10 * (int)i);
            return true;
        }
    }
    return assignment_refuse(assignment, "use a size above 0, such as 500M or 2G", err);
}

static const char *home_folder(void)
{
    const char *home = getenv("HOME");
    if (home && home[0] == '/')
        return home;
    const struct passwd *user = getpwuid(getuid());
    return user ? user->pw_dir : "/";
}

const char *assignment_locate(struct arena *arena, const char *base, const char *path)
{
    if (text_equal(path, "~") || text_starts(path, "~/"))
        return arena_printf(arena, "%s%s", home_folder(), path + 1);
    return text_equal(path, ".") ? base : path_join(arena, base, path);
}

/* One spelling for an absolute path whose last parts may not exist yet. */
static const char *canonical(struct arena *arena, const char *path)
{
    const char *result = "/";
    struct strings parts = text_split(arena, path, "/");
    for (size_t i = 0; i < parts.count; i++) {
        if (text_equal(parts.items[i], ".."))
            result = path_folder(arena, result);
        else if (!text_equal(parts.items[i], "."))
            result = path_join(arena, result, parts.items[i]);
        const char *real = path_real(arena, result);
        result = real ? real : result;
    }
    return result;
}

/* A shell's variable would otherwise become a folder called "$HOME". */
static bool check_path(const struct assignment *assignment, const char *path, struct error *err)
{
    if (assignment->where.file && path[0] == '$')
        return assignment_refuse(
            assignment, "variables are not expanded here; start with ~/ for the home folder", err);
    return true;
}

bool assignment_path(struct arena *arena, const struct assignment *assignment, void *field,
                     struct error *err)
{
    const char *path = assignment_text(arena, assignment);
    *(const char **)field = canonical(arena, assignment_locate(arena, assignment->base, path));
    return check_path(assignment, path, err);
}

/* Reads one item. A quote counts only at its start or after a letter such as -I, so that "Bob's"
 * and -DA="b c" stay as they are. */
static const char *read_item(const char *at, comma_rule *separates, struct buffer *item)
{
    if (at[0] == '-' && isalpha((unsigned char)at[1]) && is_quote(at[2])) {
        buffer_add(item, at, 2);
        at += 2;
    }
    if (is_quote(*at)) {
        const char *close = strchr(at + 1, *at);
        if (!close)
            return NULL;
        buffer_add(item, at + 1, (size_t)(close - at - 1));
        at = close + 1;
    }
    while (*at && !isspace((unsigned char)*at) &&
           !(*at == ',' && separates(buffer_text(item), at + 1))) {
        const char *close = text_starts(at, "=\"") ? strchr(at + 2, '"') : NULL;
        size_t length = close ? (size_t)(close + 1 - at) : 1;
        buffer_add(item, at, length);
        at += length;
    }
    return at;
}

bool assignment_split(struct arena *arena, const struct assignment *assignment,
                      comma_rule *separates, struct strings *items, struct error *err)
{
    static const char gaps[] = " \t\n\v\f\r,";
    *items = (struct strings){0};
    for (const char *at = assignment->value; *(at += strspn(at, gaps));) {
        struct buffer item = {0};
        at = read_item(at, separates, &item);
        const char *text = buffer_finish(&item, arena);
        if (!at)
            return assignment_refuse(assignment, "close its quote", err);
        if (*text)
            strings_add(arena, items, text);
    }
    return true;
}

static bool every_comma(const char *item, const char *rest)
{
    (void)item, (void)rest;
    return true;
}

bool assignment_list(struct arena *arena, const struct assignment *assignment, void *field,
                     struct error *err)
{
    return assignment_split(arena, assignment, every_comma, field, err);
}

bool assignment_words(struct arena *arena, const struct assignment *assignment, void *field,
                      struct error *err)
{
    struct strings *words = field;
    *words = text_split(arena, assignment->value, " \t\n,;\"'[]");
    return words->count || !*assignment->value ||
           assignment_refuse(assignment, "list at least one", err);
}

bool assignment_places(struct arena *arena, const struct assignment *assignment, void *field,
                       struct error *err)
{
    struct strings *places = field;
    if (!assignment_list(arena, assignment, places, err))
        return false;
    for (size_t i = 0; i < places->count; i++) {
        if (!check_path(assignment, places->items[i], err))
            return false;
        if (!strstr(places->items[i], "://"))
            places->items[i] = assignment_locate(arena, assignment->base, places->items[i]);
    }
    return true;
}
