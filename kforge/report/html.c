#include "report/html.h"

#include "base/text.h"
#include "report/describe.h"

#include <assert.h>
#include <math.h>
#include <string.h>

static void put_escaped(struct html *html, const char *text)
{
    struct arena_mark mark = arena_mark(html->arena);
    for (const char *c = text_printable(html->arena, text); *c; c++) {
        if (strchr("&<>\"'", *c))
            buffer_printf(&html->out, "&#%d;", *c);
        else
            buffer_putc(&html->out, *c);
    }
    arena_rewind(html->arena, mark);
}

void html_put(struct html *html, const char *markup, ...)
{
    va_list args;
    va_start(args, markup);
    for (const char *sign; (sign = strchr(markup, '%'));) {
        buffer_add(&html->out, markup, (size_t)(sign - markup));
        size_t length = 2 + strspn(sign + 1, "0123456789.z");
        const char *conversion = arena_strndup(html->arena, sign, length);
        markup = sign + length;
        if (text_equal(conversion, "%s")) {
            put_escaped(html, va_arg(args, const char *));
        } else if (text_equal(conversion, "%%")) {
            buffer_putc(&html->out, '%');
        } else if (text_equal(conversion, "%d")) {
            buffer_printf(&html->out, "%d", va_arg(args, int));
        } else if (text_equal(conversion, "%zu")) {
            buffer_printf(&html->out, "%zu", va_arg(args, size_t));
        } else {
            assert(strchr("fg", markup[-1]));
            buffer_printf(&html->out, conversion, va_arg(args, double));
        }
    }
    buffer_puts(&html->out, markup);
    va_end(args);
}

void html_field(struct html *html, const char *term, const char *text)
{
    if (*text)
        html_put(html, "<dt>%s</dt><dd>%s</dd>\n", term, text);
}

void html_tile(struct html *html, const char *name, const char *figure, const char *remark)
{
    html_put(html, "<div><dt>%s</dt><dd><strong>%s</strong>%s</dd></div>\n", name, figure, remark);
}

const char *html_seconds(struct html *html, double seconds)
{
    const char *text = text_seconds(html->arena, seconds);
    return arena_printf(html->arena, "%.*s\u00a0%s", (int)strcspn(text, " "), text,
                        text_ends(text, "us") ? "µs" : strchr(text, ' ') + 1);
}

const char *html_speedup(struct html *html, double seconds, double reference_seconds)
{
    if (!(reference_seconds > 0 && isnormal(reference_seconds / seconds)))
        return "–";
    const char *text = describe_speedup(html->arena, seconds, reference_seconds);
    return arena_printf(html->arena, "%.*s×", (int)strlen(text) - 1, text);
}

const char *html_count(struct html *html, size_t count, const char *noun)
{
    return arena_printf(html->arena, "%zu %s%s", count, noun, count == 1 ? "" : "s");
}
