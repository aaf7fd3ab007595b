#include "cmd/conf.h"

#include "base/buffer.h"

#include <ctype.h>
#include <string.h>

struct reader {
    const char *line; /* the start of the present one */
    int number;
};

static size_t line_length(const struct reader *reader)
{
    return strcspn(reader->line, "\n");
}

static void next_line(struct reader *reader)
{
    reader->line += line_length(reader);
    reader->line += *reader->line == '\n';
    reader->number++;
}

static const char *skip_blanks(const char *at)
{
    return at + strspn(at, " \t\f");
}

static bool is_blank_or_comment(const char *at)
{
    return !*at || strchr("\n#;", *at) || text_starts(at, "//");
}

/* The length of the value that starts at `value`, up to a comment or the end of the line. Comment
 * marks and quotes count only at the start of a word: "a#b" and "Bob's" are plain text. */
static size_t value_length(const char *value)
{
    size_t length = strcspn(value, "\n");
    for (size_t i = 0; i < length; i++) {
        if (i && !isspace((unsigned char)value[i - 1]) && value[i - 1] != ',')
            continue;
        if (strchr("#;", value[i]) || (i && text_starts(value + i, "//")))
            return i;
        const char *close =
            strchr("\"'", value[i]) ? memchr(value + i + 1, value[i], length - i - 1) : NULL;
        if (close)
            i = (size_t)(close - value);
    }
    return length;
}

/* Leaves the reader on the value's last line. */
static const char *read_value(struct arena *arena, struct reader *reader, const char *at)
{
    struct buffer value = {0};
    for (;;) {
        const char *part = text_trim(arena, arena_strndup(arena, at, value_length(at)));
        bool continues = text_ends(part, "\\");
        buffer_printf(&value, "%.*s ", (int)strlen(part) - continues, part);
        if (!continues)
            return text_trim(arena, buffer_finish(&value, arena));
        next_line(reader);
        at = reader->line;
    }
}

static struct location place(const char *file, const struct reader *reader, const char *at)
{
    return (struct location){file, reader->number, (int)(at - reader->line) + 1, reader->line};
}

static bool read_assignment(struct arena *arena, struct reader *reader,
                            struct assignment *assignment, struct error *err)
{
    const char *name = skip_blanks(reader->line);
    const char *sign = name + strcspn(name, "=:\n");
    struct location where = place(assignment->where.file, reader, name);
    if (*name == '[')
        return error_at(err, where, "this file has no sections; remove the line");
    if (sign == name || (*sign != '=' && *sign != ':'))
        return error_at(err, where, "expected 'key = value', or '#' before a comment");

    const char *value = skip_blanks(sign + 1 + text_starts(sign, ":="));
    assignment->name = text_trim(arena, arena_strndup(arena, name, (size_t)(sign - name)));
    assignment->name_column = where.column;
    assignment->where = place(where.file, reader, value);
    assignment->value = read_value(arena, reader, value);
    return true;
}

bool conf_parse(struct arena *arena, const char *text, struct assignment model,
                struct assignments *list, struct error *err)
{
    for (struct reader reader = {text, 1}; *reader.line; next_line(&reader)) {
        if (is_blank_or_comment(skip_blanks(reader.line)))
            continue;
        struct assignment assignment = model;
        if (!read_assignment(arena, &reader, &assignment, err))
            return false;
        APPEND(arena, list->items, list->count, assignment);
    }
    return true;
}
