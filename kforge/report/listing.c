#include "report/listing.h"

#include "report/diff.h"
#include "source/lexer.h"

#include <string.h>

enum { CONTEXT_LINES = 3, MOST_LINES = 3000 };

static const char KEYWORDS[] =
    "auto bool break case char const constexpr continue do double else enum extern float for if "
    "inline int long namespace return short signed sizeof static struct switch template typedef "
    "typename union unsigned using void volatile while __global__ __device__ __shared__";

enum colour { PLAIN, COMMENT, KEYWORD, LITERAL };

struct coloured {
    const char *text;
    unsigned char *colours; /* for each byte */
};

static enum colour colour_of(const struct token *token, bool after_hash)
{
    if (token->kind == TOKEN_COMMENT)
        return COMMENT;
    if (token->kind == TOKEN_DIRECTIVE || after_hash || token_is_any(token, KEYWORDS))
        return KEYWORD;
    return token->kind == TOKEN_NAME || token->kind == TOKEN_PUNCTUATION ? PLAIN : LITERAL;
}

static struct coloured colour(struct arena *arena, const char *text)
{
    unsigned char *colours = arena_alloc(arena, strlen(text) + 1, 1);
    struct tokens tokens = lexer_split(arena, text);
    for (size_t i = 0; i < tokens.count; i++) {
        const struct token *token = &tokens.items[i];
        memset(colours + token->offset, colour_of(token, i && token[-1].kind == TOKEN_DIRECTIVE),
               token->length);
    }
    return (struct coloured){text, colours};
}

static void put_line(struct html *html, struct coloured source, const struct diff_line *line)
{
    static const char *const tags[] = {[COMMENT] = "i", [KEYWORD] = "b", [LITERAL] = "u"};
    static const char *const kinds[] = {
        [DIFF_KEPT] = "span", [DIFF_REMOVED] = "del", [DIFF_ADDED] = "ins"};
    const unsigned char *colours = source.colours + (line->text - source.text);
    html_put(html, "<%s data-n=%zu>", kinds[line->kind], line->number);
    for (size_t at = 0, end = 0; at < line->length; at = end) {
        while (end < line->length && colours[end] == colours[at])
            end++;
        const char *run = arena_strndup(html->arena, line->text + at, end - at);
        if (colours[at] == PLAIN)
            html_put(html, "%s", run);
        else
            html_put(html, "<%s>%s</%s>", tags[colours[at]], run, tags[colours[at]]);
    }
    html_put(html, "\n</%s>", kinds[line->kind]);
}

static bool is_near_change(struct diff diff, size_t at)
{
    size_t first = at < CONTEXT_LINES ? 0 : at - CONTEXT_LINES;
    for (size_t i = first; i <= at + CONTEXT_LINES && i < diff.count; i++)
        if (diff.lines[i].kind != DIFF_KEPT)
            return true;
    return false;
}

static void put_gap(struct html *html, size_t lines)
{
    if (lines)
        html_put(html, "<span class=gap>%s not shown\n</span>", html_count(html, lines, "line"));
}

static void put_lines(struct html *html, struct diff diff, struct coloured from, struct coloured to)
{
    size_t shown = 0, hidden = 0;
    html_put(html, "<pre class=code tabindex=0><code>");
    for (size_t i = 0; i < diff.count; i++) {
        if (shown == MOST_LINES || (diff.added + diff.removed && !is_near_change(diff, i))) {
            hidden++;
            continue;
        }
        put_gap(html, hidden);
        put_line(html, diff.lines[i].kind == DIFF_REMOVED ? from : to, &diff.lines[i]);
        hidden = 0;
        shown++;
    }
    put_gap(html, hidden);
    html_put(html, "</code></pre>");
}

void listing_put(struct html *html, const char *title, const char *source)
{
    struct arena_mark mark = arena_mark(html->arena);
    struct diff whole = diff_texts(html->arena, source, source);
    struct coloured coloured = colour(html->arena, source);
    html_put(html, "<details class=fold><summary>%s <small>%s</small></summary>", title,
             html_count(html, whole.count, "line"));
    put_lines(html, whole, coloured, coloured);
    html_put(html, "</details>\n");
    arena_rewind(html->arena, mark);
}

void listing_put_diff(struct html *html, const char *title, const char *from, const char *to)
{
    struct arena_mark mark = arena_mark(html->arena);
    struct diff diff = diff_texts(html->arena, from, to);
    html_put(html,
             "<details class=fold><summary>%s <small><ins>+%zu</ins> <del>−%zu</del></small>"
             "</summary>",
             title, diff.added, diff.removed);
    put_lines(html, diff, colour(html->arena, from), colour(html->arena, to));
    html_put(html, "</details>\n");
    arena_rewind(html->arena, mark);
}
