#include "scan/python.h"

#include "base/buffer.h"

#include <ctype.h>
#include <string.h>

enum { MOST_NESTING = 200, TAB = 8 }; /* Python's own limits are lower */

static bool is_word(char c)
{
    return isalnum((unsigned char)c) || c == '_' || (unsigned char)c >= 0x80;
}

static bool is_quote(char c)
{
    return c == '"' || c == '\'';
}

static bool would_join(char before, char after)
{
    return (is_word(before) || is_quote(before) || before == '.') &&
           (is_word(after) || is_quote(after) || after == '.');
}

/* Whether the word before the quote makes it an f-string or a t-string. */
static bool is_formatted(const char *text, const char *quote)
{
    const char *start = quote;
    while (start > text && is_word(start[-1]))
        start--;
    size_t length = (size_t)(quote - start);
    return length <= 2 && strspn(start, "fFtTrR") == length && strspn(start, "rR") < length;
}

/* Past the string at `at`, whose fields may hold further strings. Without an end, it takes the
 * rest of its line, or of the file if it is triple-quoted. */
static const char *skip_string(const char *text, const char *at, int nesting)
{
    const char closers[] = {*at, *at, *at, '\0'};
    const char *closer = text_starts(at, closers) ? closers : closers + 2;
    bool formatted = nesting < MOST_NESTING && is_formatted(text, at), in_format = false;
    int depth = 0;
    for (at += strlen(closer); *at && (*at != '\n' || closer == closers || depth);) {
        if (depth && !in_format && is_quote(*at)) {
            at = skip_string(text, at, nesting + 1);
            continue;
        }
        if (text_starts(at, closer))
            return at + strlen(closer);
        if ((*at == '\\' && at[1] && at[1] != '{') || (!depth && text_starts(at, "{{")))
            at++;
        else if (formatted && (*at == '{' || (depth && !in_format && strchr("([", *at))))
            depth++;
        else if (depth && (*at == '}' || (!in_format && strchr(")]", *at))))
            depth--;
        in_format = depth && (in_format || (depth == 1 && *at == ':'));
        at++;
    }
    return at;
}

/* Copies one logical line, and returns its end. */
static const char *read_line(const char *text, const char *at, struct buffer *code)
{
    bool spaced = false;
    for (size_t brackets = 0; *at && (*at != '\n' || brackets);) {
        size_t gap = *at == '#'                ? strcspn(at, "\n")
                     : text_starts(at, "\\\n") ? 2
                                               : strchr(" \t\f\n", *at) != NULL;
        const char *end = gap ? at + gap : is_quote(*at) ? skip_string(text, at, 0) : at + 1;
        if (!gap) {
            if (spaced && code->length && would_join(code->data[code->length - 1], *at))
                buffer_putc(code, ' ');
            buffer_add(code, at, (size_t)(end - at));
            brackets += strchr("([{", *at) != NULL;
            brackets -= brackets && strchr(")]}", *at);
        }
        spaced = gap;
        at = end;
    }
    return at;
}

static size_t read_indent(const char **at)
{
    size_t width = 0;
    for (; **at && strchr(" \t\f", **at); ++*at)
        width = **at == '\f' ? 0 : **at == '\t' ? (width / TAB + 1) * TAB : width + 1;
    return width;
}

struct python python_read(struct arena *arena, const char *text)
{
    struct python python = {0};
    size_t widths[MOST_NESTING] = {0};
    int depth = 0;
    for (const char *at = text; *at; at += *at == '\n') {
        size_t width = read_indent(&at), offset = (size_t)(at - text);
        if (*at == '#')
            APPEND(arena, python.comments, python.comment_count, offset);
        struct buffer code = {0};
        at = read_line(text, at, &code);
        if (!code.length)
            continue;
        while (depth && width < widths[depth])
            depth--;
        if (width > widths[depth] && depth + 1 < MOST_NESTING)
            widths[++depth] = width;
        APPEND(arena, python.lines, python.line_count,
               (struct python_line){buffer_finish(&code, arena), depth, offset});
    }
    return python;
}

char *python_code(struct arena *arena, struct python python)
{
    struct buffer out = {0};
    for (size_t i = 0; i < python.line_count; i++)
        buffer_printf(&out, "%*s%s\n", python.lines[i].depth, "", python.lines[i].code);
    return buffer_finish(&out, arena);
}

static bool starts_with_word(const char *code, const char *word)
{
    return text_starts(code, word) && !is_word(code[strlen(word)]);
}

/* The name at `*at`, up to "as" or "import", without any spaces that stand around its dots. */
static const char *read_dotted(struct arena *arena, const char **at)
{
    struct buffer name = {0};
    for (; is_word(**at) || **at == '.' || **at == ' '; ++*at) {
        bool starts_word = !is_word((*at)[-1]);
        if (starts_word && (starts_with_word(*at, "import") || starts_with_word(*at, "as")))
            break;
        if (**at != ' ')
            buffer_putc(&name, **at);
    }
    return buffer_finish(&name, arena);
}

static void add_statement(struct arena *arena, const char *at, struct strings *names)
{
    const char *package = "";
    if (starts_with_word(at, "from")) {
        at += strlen("from");
        package = read_dotted(arena, &at);
        strings_add(arena, names, package);
    }
    if (!starts_with_word(at, "import"))
        return;
    const char *dot = *package && !text_ends(package, ".") ? "." : "";
    for (at += strlen("import"); *at && *at != ';'; at += *at == ',') {
        at += *at == '(';
        const char *name = read_dotted(arena, &at);
        if (*name)
            strings_add(arena, names, arena_printf(arena, "%s%s%s", package, dot, name));
        at += strcspn(at, ",;");
    }
}

struct strings python_imports(struct arena *arena, struct python python)
{
    struct strings names = {0};
    for (size_t i = 0; i < python.line_count; i++) {
        const char *code = python.lines[i].code;
        for (const char *at = code; *at; at = is_quote(*at) ? skip_string(code, at, 0) : at + 1)
            if (at == code || strchr(":;", at[-1]))
                add_statement(arena, at, &names);
    }
    return names;
}

const char *python_class_name(struct arena *arena, const struct python_line *line)
{
    if (line->depth || !text_starts(line->code, "class "))
        return NULL;
    const char *name = line->code + strlen("class "), *end = name;
    while (is_word(*end) && (unsigned char)*end < 0x80)
        end++;
    return end > name && !is_word(*end) ? arena_strndup(arena, name, (size_t)(end - name)) : NULL;
}
