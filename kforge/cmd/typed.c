#include "cmd/typed.h"

#include "base/file.h"

#include <iconv.h>
#include <string.h>

struct replacement {
    const char *from, *to;
};

/* At each place, the first replacement that fits is made. */
static char *replace_all(struct arena *arena, const char *text,
                         const struct replacement *replacements, size_t count)
{
    struct buffer out = {0};
    while (*text) {
        size_t i = 0;
        while (i < count && !text_starts(text, replacements[i].from))
            i++;
        if (i < count) {
            buffer_puts(&out, replacements[i].to);
            text += strlen(replacements[i].from);
        } else {
            buffer_putc(&out, *text++);
        }
    }
    return buffer_finish(&out, arena);
}

/* Leaves text that it cannot convert as it is, where its NUL bytes give it away. */
static void convert_utf16(struct arena *arena, struct buffer *text)
{
    iconv_t converter = iconv_open("UTF-8", "UTF-16");
    if ((long)converter == -1)
        return;
    size_t left = text->length, room = 2 * left;
    char *from = text->data, *start = arena_alloc(arena, room, 1), *to = start;
    if (iconv(converter, &from, &left, &to, &room) != (size_t)-1) {
        buffer_truncate(text, 0);
        buffer_add(text, start, (size_t)(to - start));
    }
    iconv_close(converter);
}

static const char *decode(struct arena *arena, struct buffer *bytes, const char *path,
                          struct error *err)
{
    static const struct replacement line_ends[] = {{"\r\n", "\n"}, {"\r", "\n"}};
    static const char mark[] = "\xef\xbb\xbf";

    if (text_starts(buffer_text(bytes), "\xff\xfe") || text_starts(buffer_text(bytes), "\xfe\xff"))
        convert_utf16(arena, bytes);
    const char *text = buffer_text(bytes);
    if (strlen(text) != bytes->length) {
        (void)error_at(err, (struct location){.file = path},
                       "this is not text, since it holds a NUL byte; save it as UTF-8");
        return NULL;
    }
    text += text_starts(text, mark) ? strlen(mark) : 0;
    return replace_all(arena, text, line_ends, COUNT_OF(line_ends));
}

const char *typed_read(struct arena *arena, const char *path, size_t limit, struct error *err)
{
    struct buffer bytes = {0};
    const char *text = NULL;
    if (file_read(path, limit, &bytes, err))
        text = decode(arena, &bytes, path, err);
    else
        err->status = STATUS_USAGE;
    buffer_free(&bytes);
    return text;
}

const char *typed_plain(struct arena *arena, const char *text)
{
    static const struct replacement look_alikes[] = {
        {"\u00a0", " "},  {"\u200b", ""},  {"\ufeff", ""},  {"\u201c", "\""},
        {"\u201d", "\""}, {"\u2018", "'"}, {"\u2019", "'"},
    };
    return replace_all(arena, text, look_alikes, COUNT_OF(look_alikes));
}
