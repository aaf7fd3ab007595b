#include "emit/wrap.h"

#include "emit/output.h"

#include <string.h>

enum { WIDTH = 100, DEEPEST_INDENT = 48, LONGEST_PARAGRAPH = 2000 };

void wrap_open_heading(struct buffer *out)
{
    buffer_puts(out, "/* " OUTPUT_MARK "\n *\n");
}

void wrap_close_heading(struct buffer *out)
{
    buffer_puts(out, " */\n");
}

/* U+202A to U+202E and U+2066 to U+2069 can make a comment look like code. */
static bool is_direction_mark(const char *text)
{
    const unsigned char *at = (const unsigned char *)text;
    return at[0] == 0xe2 && ((at[1] == 0x80 && at[2] >= 0xaa && at[2] <= 0xae) ||
                             (at[1] == 0x81 && at[2] >= 0xa6 && at[2] <= 0xa9));
}

/* A space goes into whatever would end or open a comment, or begin a trigraph or an annotation. */
static struct strings harmless_words(struct arena *arena, const char *text)
{
    struct buffer safe = {0};
    text = text_printable(arena, text_shorten(arena, text, LONGEST_PARAGRAPH));
    for (const char *at = text; *at; at++) {
        if (is_direction_mark(at)) {
            buffer_putc(&safe, ' ');
            at += 2;
            continue;
        }
        buffer_putc(&safe, *at);
        if (text_starts(at, "*/") || text_starts(at, "/*") || text_starts(at, "??") ||
            text_starts(at, "@kforge"))
            buffer_putc(&safe, ' ');
    }
    return text_split(arena, buffer_finish(&safe, arena), " \t\n");
}

/* A backslash would join the next line to this one. */
static void end_comment_line(struct buffer *out)
{
    buffer_puts(out, out->data[out->length - 1] == '\\' ? ".\n" : "\n");
}

void wrap_paragraph(struct buffer *out, const char *label, const char *format, ...)
{
    struct arena *arena = arena_new();
    va_list args;
    va_start(args, format);
    struct strings words = harmless_words(arena, arena_vprintf(arena, format, args));
    va_end(args);

    size_t start = out->length;
    buffer_printf(out, " *%s%s", *label ? " " : "", label);
    size_t indent = out->length - start;
    for (size_t i = 0; i < words.count; i++) {
        if (i && out->length - start + 1 + strlen(words.items[i]) > WIDTH) {
            end_comment_line(out);
            start = out->length;
            buffer_printf(out, "%-*s", (int)indent, " *");
        }
        buffer_printf(out, " %s", words.items[i]);
    }
    end_comment_line(out);
    arena_free(arena);
}

/* The length of `text` up to and with its first comma outside a string literal. */
static size_t piece_length(const char *text)
{
    bool quoted = false;
    size_t length = 0;
    while (text[length] && (quoted || text[length] != ','))
        quoted ^= text[length++] == '"';
    return length + (text[length] == ',');
}

void wrap_code(struct buffer *out, const char *format, ...)
{
    struct arena *arena = arena_new();
    va_list args;
    va_start(args, format);
    const char *text = arena_vprintf(arena, format, args);
    va_end(args);

    size_t indent = strcspn(text, "(") + 1;
    if (indent > DEEPEST_INDENT)
        indent = strspn(text, " ") + 4;
    for (size_t column = 0; *text;) {
        size_t length = piece_length(text);
        if (column && column + length > WIDTH && *text == ' ') {
            buffer_printf(out, "\n%*s", (int)indent - 1, "");
            column = indent - 1;
        }
        buffer_add(out, text, length);
        column += length;
        text += length;
    }
    buffer_putc(out, '\n');
    arena_free(arena);
}
