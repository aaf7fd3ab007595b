#include "kernel/knobs.h"

#include "base/text.h"

#include <ctype.h>
#include <limits.h>
#include <stdlib.h>
#include <string.h>

enum { MOST_KNOBS = 64, MOST_VALUES = 256 };

struct line {
    enum { LINE_OTHER, LINE_TUNE, LINE_REQUIRE } kind;
    const char *start, *next;
    const char *body, *end; /* what follows the keyword, up to any further comment */
};

static const char *skip_blanks(const char *at)
{
    return at + strspn(at, " \t");
}

static bool is_word_character(char c)
{
    return isalnum((unsigned char)c) || c == '_';
}

static const char *skip_word(const char *at)
{
    while (is_word_character(*at))
        at++;
    return at;
}

static bool starts_with_knob(const char *at)
{
    return skip_word(at) != at && *skip_blanks(skip_word(at)) == '=';
}

/* A condition compares something, and unlike a sentence never has two words in a row. */
static bool looks_like_condition(const char *at, const char *end)
{
    bool compares = false;
    for (; at < end; at++) {
        compares = compares || strchr("<>=!%&|", *at);
        if (is_word_character(*at) && isblank((unsigned char)at[1]) &&
            is_word_character(*skip_blanks(at + 1)))
            return false;
    }
    return compares;
}

static const char *after_keyword(const char *at, const char *keyword)
{
    size_t length = strlen(keyword);
    return text_starts(at, keyword) && isblank((unsigned char)at[length]) ? skip_blanks(at + length)
                                                                          : NULL;
}

static struct line read_line(const char *start)
{
    const char *end = start + strcspn(start, "\n");
    struct line line = {.start = start, .next = *end ? end + 1 : end};
    const char *at = skip_blanks(text_starts(start, "\xef\xbb\xbf") ? start + 3 : start);
    if (!text_starts(at, "//"))
        return line;

    at = skip_blanks(at + 2);
    line.end = at;
    while (line.end < end && *line.end != '\r' && !text_starts(line.end, "//"))
        line.end++;
    const char *knobs = after_keyword(at, "tune"), *condition = after_keyword(at, "require");
    if (knobs && starts_with_knob(knobs))
        line.kind = LINE_TUNE;
    else if (condition && looks_like_condition(condition, line.end))
        line.kind = LINE_REQUIRE;
    line.body = knobs ? knobs : condition;
    return line;
}

static struct location place_of(struct location line, const char *at)
{
    line.column = (int)(at - line.text) + 1;
    return line;
}

static bool has_value(const struct knob *knob, long long value)
{
    for (size_t i = 0; i < knob->count; i++)
        if (knob->values[i] == value)
            return true;
    return false;
}

/* `*at` is on the '=', and moves past the last value. */
static bool parse_values(struct arena *arena, const char **at, struct location where,
                         struct knob *knob, struct error *err)
{
    do {
        const char *start = skip_blanks(*at + 1);
        char *end;
        long long value = strtoll(start, &end, 0);
        if (end == start || isspace((unsigned char)*start) || is_word_character(*end) ||
            *end == '.' || value < INT_MIN || value > INT_MAX)
            return error_at(err, place_of(where, start),
                            "each value of '%s' must be a number that fits an int, as in %s=4,8",
                            knob->name, knob->name);
        if (knob->count == MOST_VALUES)
            return error_at(err, place_of(where, start), "'%s' has more than %d values", knob->name,
                            MOST_VALUES);
        if (!has_value(knob, value))
            APPEND(arena, knob->values, knob->count, value);
        *at = skip_blanks(end);
    } while (**at == ',' && !starts_with_knob(skip_blanks(*at + 1)));
    return true;
}

static bool add_knob(struct arena *arena, struct knobs *knobs, struct knob knob,
                     struct location where, struct error *err)
{
    size_t settings = knob.count;
    for (size_t i = 0; i < knobs->count; i++) {
        if (text_equal(knobs->items[i].name, knob.name))
            return error_at(err, where, "the knob '%s' is declared twice", knob.name);
        settings *= knobs->items[i].count;
    }
    if (knobs->count == MOST_KNOBS)
        return error_at(err, where, "there are more than %d knobs", MOST_KNOBS);
    if (settings > KNOBS_MOST_SETTINGS)
        return error_at(err, where, "the knobs make more than %d settings; list fewer values",
                        KNOBS_MOST_SETTINGS);
    APPEND(arena, knobs->items, knobs->count, knob);
    return true;
}

static bool parse_tune(struct arena *arena, struct line line, struct location where,
                       struct knobs *knobs, struct error *err)
{
    for (const char *at = line.body; at < line.end; at += strspn(at, ", \t")) {
        struct location name_at = place_of(where, at);
        if (!starts_with_knob(at) || isdigit((unsigned char)*at))
            return error_at(err, name_at, "expected a knob, as in THREADS=256,128");
        struct knob knob = {.name = arena_strndup(arena, at, (size_t)(skip_word(at) - at))};
        at = skip_blanks(skip_word(at));
        if (!parse_values(arena, &at, where, &knob, err) ||
            !add_knob(arena, knobs, knob, name_at, err))
            return false;
    }
    return true;
}

static bool parse_require(struct arena *arena, struct line line, struct location where,
                          struct knobs *knobs, struct error *err)
{
    const char *text = arena_strndup(arena, line.body, (size_t)(line.end - line.body));
    const struct expr *condition = expr_parse(arena, text, place_of(where, line.body), err);
    if (condition)
        APPEND(arena, knobs->requirements, knobs->requirement_count, condition);
    return condition != NULL;
}

bool knobs_parse(struct arena *arena, const char *source, const char *file, struct knobs *knobs,
                 struct error *err)
{
    *knobs = (struct knobs){0};
    for (int number = 1; *source; number++) {
        struct line line = read_line(source);
        struct location where = {.file = file, .line = number, .text = line.start};
        if ((line.kind == LINE_TUNE && !parse_tune(arena, line, where, knobs, err)) ||
            (line.kind == LINE_REQUIRE && !parse_require(arena, line, where, knobs, err)))
            return false;
        source = line.next;
    }
    return true;
}

/* A setting, as a number whose digits are positions in the knobs' lists. */
struct point {
    size_t number;
    size_t changes, steps; /* knobs off their first value, and how far off in all */
};

static struct point point_at(const struct knobs *knobs, size_t number)
{
    struct point point = {.number = number};
    for (size_t i = 0; i < knobs->count; i++) {
        size_t position = number % knobs->items[i].count;
        point.changes += position != 0;
        point.steps += position;
        number /= knobs->items[i].count;
    }
    return point;
}

static int compare_points(const void *left, const void *right)
{
    const struct point *a = left, *b = right;
    if (a->changes != b->changes)
        return a->changes < b->changes ? -1 : 1;
    if (a->steps != b->steps)
        return a->steps < b->steps ? -1 : 1;
    return (a->number > b->number) - (a->number < b->number);
}

/* Writes the setting over the last of `scope`'s names. */
static void bind_point(const struct knobs *knobs, size_t number, struct bindings scope)
{
    for (size_t i = 0; i < knobs->count; i++) {
        const struct knob *knob = &knobs->items[i];
        scope.items[scope.count - knobs->count + i].value = knob->values[number % knob->count];
        number /= knob->count;
    }
}

static bool meets_requirements(const struct knobs *knobs, struct bindings scope, bool *met,
                               struct error *err)
{
    long long value = 1;
    for (size_t i = 0; i < knobs->requirement_count && value; i++)
        if (!expr_eval(knobs->requirements[i], scope, &value, err))
            return false;
    *met = value != 0;
    return true;
}

static struct bindings copy_from(struct arena *arena, struct bindings names, size_t first)
{
    struct bindings copy = {0};
    for (size_t i = first; i < names.count; i++)
        bindings_add(arena, &copy, names.items[i].name, names.items[i].value);
    return copy;
}

bool knobs_expand(struct arena *arena, const struct knobs *knobs, struct bindings names,
                  struct bindings **settings, size_t *count, struct error *err)
{
    struct bindings scope = copy_from(arena, names, 0);
    size_t total = 1;
    for (size_t i = 0; i < knobs->count; i++) {
        bindings_add(arena, &scope, knobs->items[i].name, 0);
        total *= knobs->items[i].count;
    }
    struct point *points = arena_alloc(arena, total, sizeof *points);
    for (size_t i = 0; i < total; i++)
        points[i] = point_at(knobs, i);
    qsort(points, total, sizeof *points, compare_points);

    *settings = arena_alloc(arena, total, sizeof **settings);
    *count = 0;
    for (size_t i = 0; i < total; i++) {
        bool met;
        bind_point(knobs, points[i].number, scope);
        if (!meets_requirements(knobs, scope, &met, err))
            return false;
        if (met)
            (*settings)[(*count)++] = copy_from(arena, scope, names.count);
    }
    return true;
}

static void put_defines(struct buffer *out, struct bindings setting)
{
    for (size_t i = 0; i < setting.count; i++)
        buffer_printf(out, setting.items[i].value < 0 ? "#define %s (%lld)\n" : "#define %s %lld\n",
                      setting.items[i].name, setting.items[i].value);
}

/* The first `tune` line, or with none the top. */
static const char *place_for_defines(const char *source)
{
    for (const char *at = source; *at; at = read_line(at).next)
        if (read_line(at).kind == LINE_TUNE)
            return at;
    return source;
}

char *knobs_apply(struct arena *arena, const char *source, struct bindings setting)
{
    struct buffer out = {0};
    const char *defines = place_for_defines(source);
    do {
        struct line line = read_line(source);
        if (line.start == defines)
            put_defines(&out, setting);
        if (line.kind == LINE_OTHER)
            buffer_add(&out, line.start, (size_t)(line.next - line.start));
        source = line.next;
    } while (*source);
    return buffer_finish(&out, arena);
}

static void put_preferring(struct buffer *out, const struct knob *knob, struct bindings setting)
{
    long long first = knob->values[0];
    for (size_t i = 0; i < setting.count; i++)
        if (text_equal(setting.items[i].name, knob->name))
            first = setting.items[i].value;
    buffer_printf(out, " %s=%lld", knob->name, first);
    for (size_t i = 0; i < knob->count; i++)
        if (knob->values[i] != first)
            buffer_printf(out, ",%lld", knob->values[i]);
}

char *knobs_prefer(struct arena *arena, const char *source, struct bindings setting)
{
    struct buffer out = {0};
    while (*source) {
        struct line line = read_line(source);
        struct knobs knobs = {0};
        struct error ignored; /* a line with a mistake stays as it is */
        if (line.kind == LINE_TUNE &&
            parse_tune(arena, line, (struct location){.text = source}, &knobs, &ignored)) {
            buffer_puts(&out, "// tune");
            for (size_t i = 0; i < knobs.count; i++)
                put_preferring(&out, &knobs.items[i], setting);
            buffer_puts(&out, *line.end == '/' ? " " : "");
            source = line.end;
        }
        buffer_add(&out, source, (size_t)(line.next - source));
        source = line.next;
    }
    return buffer_finish(&out, arena);
}

char *knobs_lines(struct arena *arena, const struct knobs *knobs, const char *mark)
{
    struct buffer out = {0};
    buffer_printf(&out, "%stune", mark);
    for (size_t i = 0; i < knobs->count; i++)
        put_preferring(&out, &knobs->items[i], (struct bindings){0});
    for (size_t i = 0; i < knobs->requirement_count; i++) {
        const char *condition = expr_text(arena, knobs->requirements[i]);
        bool plain = looks_like_condition(condition, condition + strlen(condition));
        buffer_printf(&out, plain ? "\n%srequire %s" : "\n%srequire (%s) != 0", mark, condition);
    }
    buffer_putc(&out, '\n');
    return buffer_finish(&out, arena);
}

char *knobs_text(struct arena *arena, struct bindings setting)
{
    struct buffer out = {0};
    for (size_t i = 0; i < setting.count; i++)
        buffer_printf(&out, "%s%s=%lld", i ? " " : "", setting.items[i].name,
                      setting.items[i].value);
    return buffer_finish(&out, arena);
}
