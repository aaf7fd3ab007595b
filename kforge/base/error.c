#include "base/error.h"

#include "base/text.h"

#include <string.h>

static void quote_line(struct error *err, struct location where)
{
    size_t length = strcspn(where.text, "\r\n");
    size_t column = where.column > 0 ? (size_t)where.column - 1 : 0;
    if (column > length)
        column = length;

    size_t room = sizeof err->quote - 1;
    size_t start = length > room && column > room / 2 ? column - room / 2 : 0;
    size_t shown = length - start < room ? length - start : room;
    memcpy(err->quote, where.text + start, shown);
    if (where.column > 0)
        err->caret = (int)(column - start);
}

void error_fill(struct error *err, enum status status, struct location where, const char *format,
                ...)
{
    struct error filled = {.status = status, .caret = -1};
    va_list args;
    va_start(args, format);
    vsnprintf(filled.message, sizeof filled.message, format, args);
    va_end(args);

    if (where.file && where.line && where.column)
        snprintf(filled.place, sizeof filled.place, "%s:%d:%d", where.file, where.line,
                 where.column);
    else if (where.file && where.line)
        snprintf(filled.place, sizeof filled.place, "%s:%d", where.file, where.line);
    else if (where.file)
        snprintf(filled.place, sizeof filled.place, "%s", where.file);
    if (where.text)
        quote_line(&filled, where);
    *err = filled;
}

static void print_caret(const char *quote, int caret, FILE *stream)
{
    for (int i = 0; i < caret; i++) {
        bool continues_character = (quote[i] & 0xc0) == 0x80;
        if (!continues_character)
            fputc(quote[i] == '\t' ? '\t' : ' ', stream);
    }
    fputs("^\n", stream);
}

void error_print(const struct error *err, const char *severity, FILE *stream)
{
    struct arena *arena = arena_new();
    fprintf(stream, "%s: %s: %s\n", err->place[0] ? text_printable(arena, err->place) : "kforge",
            severity, text_printable(arena, err->message));
    if (err->quote[0]) {
        fprintf(stream, "%s\n", text_printable(arena, err->quote));
        if (err->caret >= 0)
            print_caret(err->quote, err->caret, stream);
    }
    arena_free(arena);
}
