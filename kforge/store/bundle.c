#include "store/bundle.h"

#include "base/file.h"
#include "store/envelope.h"

#include <stdlib.h>
#include <string.h>

#define MAGIC "kforge bundle "
#define END "\n" MAGIC "end\n"

enum { BUNDLE_FORMAT = 1, BUNDLE_LIMIT = 1 << 30 };

static int count_lines(const char *from, const char *to)
{
    int count = 0;
    for (; from < to; from++)
        count += *from == '\n';
    return count;
}

static bool check_frame(const char *text, const char *path, struct error *err)
{
    struct location where = {.file = path, .line = 1};
    long format = text_starts(text, MAGIC) ? strtol(text + strlen(MAGIC), NULL, 10) : 0;
    if (format > BUNDLE_FORMAT)
        return error_at(err, where, "it has format %ld, which needs a later kforge", format);
    if (format != BUNDLE_FORMAT)
        return error_at(err, where, "this is no bundle of kforge's entries");
    where.line = count_lines(text, text + strlen(text));
    return text_ends(text, END) || error_at(err, where, "the file is cut short");
}

/* Whatever stands between the frame's lines is some item's, so that nothing is passed over. */
static void split(struct arena *arena, char *text, const char *path, struct bundle *bundle)
{
    text[strlen(text) - strlen(END)] = '\0';
    int line = 1;
    for (const char *counted = text, *at = text + strcspn(text, "\n"); *(at += strspn(at, "\n"));) {
        const char *next = strstr(at, "\n\n" ENVELOPE_MAGIC);
        size_t length = next ? (size_t)(next + 1 - at) : strlen(at);
        line += count_lines(counted, at);
        APPEND(arena, bundle->items, bundle->count,
               (struct bundle_item){arena_strndup(arena, at, length), {path, line, 0, NULL}});
        counted = at;
        at += length;
    }
}

bool bundle_read(struct arena *arena, const char *path, struct bundle *bundle, struct error *err)
{
    *bundle = (struct bundle){0};
    struct buffer bytes = {0};
    bool read = file_read(path, BUNDLE_LIMIT, &bytes, err);
    char *text = read ? envelope_as_written(arena, buffer_text(&bytes), bytes.length) : NULL;
    buffer_free(&bytes);
    if (!read)
        return error_usage(err, "%s", err->message);
    if (!check_frame(text, path, err))
        return false;
    split(arena, text, path, bundle);
    return true;
}

bool bundle_write(const char *path, struct strings entries, struct error *err)
{
    struct buffer text = {0};
    buffer_printf(&text, MAGIC "%d\n", BUNDLE_FORMAT);
    for (size_t i = 0; i < entries.count; i++)
        buffer_printf(&text, "\n%s", entries.items[i]);
    buffer_puts(&text, END);
    bool ok = text.length <= BUNDLE_LIMIT
                  ? file_update(path, text.data, text.length, NULL, err)
                  : error_set(err, "cannot write %s: it would be over 1 GiB", path);
    buffer_free(&text);
    return ok;
}
