#include "scan/comment.h"

#include "source/directive.h"

#include <ctype.h>
#include <string.h>

static const char marker[] = "@kforge";

static bool is_word_character(char c)
{
    return isalnum((unsigned char)c) || c == '_';
}

static char *blank(char *at, size_t length)
{
    return (char *)memset(at, ' ', length) + length;
}

/* Copies the comment to `at`, without its marks. */
static void copy_comment(char *at, const char *text, const struct token *comment)
{
    char *end = at + comment->length;
    memcpy(at, text + comment->offset, comment->length);
    bool block = at[1] == '*';
    if (block && comment->length >= 4 && end[-1] == '/')
        for (blank(--end, 1); end > at + 2 && end[-1] == '*';)
            blank(--end, 1);
    for (at = blank(at, 2); at < end && strchr(block ? "*!<" : "/!<", *at);)
        at = blank(at, 1);

    for (; at < end; at++) {
        if (text_starts(at, "\xc2\xa0")) /* the no-break space of text that was pasted */
            blank(at, 2);
        if (block && *at == '\n') {
            char *first = at + 1 + strspn(at + 1, " \t");
            blank(first, strspn(first, "*"));
        }
    }
}

/* Comments of one line each, of one style and on adjacent lines, count as one. */
static bool continues(const struct token *comment)
{
    const struct token *previous = comment - 1;
    return previous->kind == TOKEN_COMMENT && previous->text[1] == comment->text[1] &&
           previous->line + 1 == comment->line && !strchr(comment->text, '\n');
}

/* Whether `text` goes on like "NAME in x[" or "shape n=". */
static bool looks_like_lines(const char *text)
{
    for (int words = 0; words < 3; words++) {
        text += strspn(text, " \t\n");
        const char *word = text;
        while (is_word_character(*text))
            text++;
        if (words && text > word && (*text == '[' || *text == '='))
            return true;
    }
    return false;
}

/* Prose may mention the marker, so after other words it counts only with lines behind it. */
static char *find_marker(char *line, const char *end)
{
    const char *first = line + strspn(line, " \t");
    for (char *at = line; (at = memmem(at, (size_t)(end - at), marker, strlen(marker))); at++) {
        const char *after = at + strlen(marker);
        if (!is_word_character(*after) &&
            (at == first || (isspace((unsigned char)at[-1]) && looks_like_lines(after))))
            return at;
    }
    return NULL;
}

/* A rule such as "-----" is as empty as a line of blanks. */
static bool is_empty(const char *line, const char *end)
{
    for (; line < end; line++)
        if (!strchr(" \t-=*/#~_", *line))
            return false;
    return true;
}

static void blank_remark(char *line, const char *end)
{
    char *remark = memmem(line, (size_t)(end - line), " //", 3);
    if (remark && !text_starts(line + strspn(line, " \t"), "hint"))
        blank(remark, (size_t)(end - remark));
}

/* The lines from the comment `first` to the comment `last`, with nothing but what those say. */
static char *copy_run(struct arena *arena, const struct source *source, size_t offset,
                      const struct token *first, const struct token *last)
{
    size_t length = last->offset + last->length - offset;
    char *page = arena_alloc(arena, length + 2, 1);
    for (size_t i = 0; i < length; i++)
        page[i] = source->text[offset + i] == '\n' ? '\n' : ' ';
    page[length] = '\n';
    for (const struct token *comment = first; comment <= last; comment++)
        copy_comment(page + (comment->offset - offset), source->text, comment);
    return page;
}

static void note_stray(struct arena *arena, struct comment *comment, const char *line,
                       const char *end, int number)
{
    const char *text = text_trim(arena, arena_strndup(arena, line, (size_t)(end - line)));
    if (!comment->stray && looks_like_lines(text)) {
        comment->stray = arena_strndup(arena, text, strcspn(text, " \t"));
        comment->stray_line = number;
    }
}

void comments_read_page(struct arena *arena, const struct source *source, char *page, size_t offset,
                        int number, struct comments *found)
{
    bool open = false;
    size_t earlier = found->count;
    for (char *line = page, *end; (end = strchr(line, '\n')); line = end + 1, number++) {
        char *start = find_marker(line, end);
        if (open && (start || is_empty(line, end))) {
            line[-1] = '\0';
            open = false;
        }
        if (start) {
            blank(line, (size_t)(start - line));
            APPEND(arena, found->items, found->count,
                   (struct comment){source, line, offset + (size_t)(line - page), number, NULL, 0});
            open = true;
        }
        if (open)
            blank_remark(line, end);
        else if (found->count > earlier)
            note_stray(arena, &found->items[found->count - 1], line, end, number);
    }
}

static void read_run(struct arena *arena, const struct source *source, const struct token *first,
                     const struct token *last, struct comments *found)
{
    size_t offset = first->offset - (size_t)(first->column - 1);
    comments_read_page(arena, source, copy_run(arena, source, offset, first, last), offset,
                       first->line, found);
}

struct comments comments_find(struct arena *arena, const struct source *source)
{
    struct arena *scratch = arena_new();
    struct tokens tokens = directive_drop_disabled(scratch, lexer_split(scratch, source->text));
    struct comments found = {0};
    for (const struct token *first = tokens.items, *last; first->text; first = last + 1) {
        last = first;
        if (first->kind != TOKEN_COMMENT)
            continue;
        bool marked = strstr(first->text, marker);
        for (; last[1].kind == TOKEN_COMMENT && continues(last + 1); last++)
            marked |= strstr(last[1].text, marker) != NULL;
        if (marked)
            read_run(arena, source, first, last, &found);
    }
    arena_free(scratch);
    return found;
}

struct location comment_location(const struct comment *comment, const char *at)
{
    struct location where = {.file = comment->source->shown, .line = comment->line};
    const char *line = comment->text;
    for (const char *end; (end = memchr(line, '\n', (size_t)(at - line))); line = end + 1)
        where.line++;
    where.column = (int)(at - line) + 1;
    where.text = comment->source->text + comment->offset + (line - comment->text);
    return where;
}
