#include "scan/layout.h"

#include <string.h>

static void print_indent(struct buffer *out, const struct source *source, const struct token *token)
{
    const char *line = source_location(source, token).text;
    buffer_add(out, line, strspn(line, " \t"));
}

static bool has_empty_line(const char *gap, const char *end)
{
    for (; (gap = memchr(gap, '\n', (size_t)(end - gap))); gap++)
        if (gap + 1 + strspn(gap + 1, " \t") < end && gap[1 + strspn(gap + 1, " \t")] == '\n')
            return true;
    return false;
}

/* What goes between the token before `at` and the one there. */
static void print_gap(struct buffer *out, const struct inlined *inlined, size_t at,
                      bool in_directive)
{
    const struct token *token = &inlined->tokens.items[at], *previous = token - 1;
    const struct source *source = inlined->origins[at];
    size_t start = previous->offset + previous->length;
    bool in_order = source == inlined->origins[at - 1] && start <= token->offset;
    const char *gap = source->text + (in_order ? start : token->offset),
               *end = source->text + token->offset;
    bool new_line = token->kind == TOKEN_DIRECTIVE || previous->kind == TOKEN_DIRECTIVE_END ||
                    memchr(gap, '\n', (size_t)(end - gap)) || (!in_order && !in_directive);
    if (new_line) {
        buffer_puts(out, in_directive ? " \\\n" : has_empty_line(gap, end) ? "\n\n" : "\n");
        print_indent(out, source, token);
    } else if (in_order && gap + strspn(gap, " \t") == end) {
        buffer_add(out, gap, (size_t)(end - gap));
    } else if (previous->kind != TOKEN_DIRECTIVE) {
        buffer_putc(out, ' ');
    }
}

static void print_item(struct buffer *out, const struct inlined *inlined, const struct item *item)
{
    bool in_directive = false;
    for (size_t at = item->first; at < item->end; at++) {
        const struct token *token = &inlined->tokens.items[at];
        if (at == item->first)
            print_indent(out, inlined->origins[at], token);
        else if (token->kind != TOKEN_DIRECTIVE_END)
            print_gap(out, inlined, at, in_directive);
        buffer_puts(out, token->text);
        in_directive =
            token->kind == TOKEN_DIRECTIVE || (in_directive && token->kind != TOKEN_DIRECTIVE_END);
    }
    buffer_putc(out, '\n');
}

void layout_print(struct buffer *out, const struct slice *slice)
{
    const struct outline *outline = &slice->slicer->outline;
    const struct item *previous = NULL;
    for (size_t i = 0; i < outline->count; i++) {
        const struct item *item = outline->items[i];
        if (!slice->kept[i])
            continue;
        if (previous && (item->kind != previous->kind || item->kind == ITEM_FUNCTION))
            buffer_putc(out, '\n');
        print_item(out, slice->slicer->inlined, item);
        previous = item;
    }
}
