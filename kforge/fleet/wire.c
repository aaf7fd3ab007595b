#include "fleet/wire.h"

#include <errno.h>
#include <string.h>
#include <unistd.h>

#define MARK "kforge-runner "

enum { LONGEST_LINE = 256 << 20 };

struct json *wire_message(const char *type)
{
    struct json *message = json_new_object();
    json_put_string(message, "type", type);
    return message;
}

bool wire_is(const struct json *message, const char *type)
{
    return text_equal(json_string(message, "type", ""), type);
}

void wire_write(struct buffer *out, struct json *message)
{
    struct arena *arena = arena_new();
    buffer_printf(out, MARK "%s\n", json_print(arena, message, false));
    arena_free(arena);
    json_free(message);
}

bool wire_read(struct buffer *inbox, int fd)
{
    char chunk[64 * 1024];
    ssize_t got = read(fd, chunk, sizeof chunk);
    if (got > 0)
        buffer_add(inbox, chunk, (size_t)got);
    return got > 0 ? inbox->length <= LONGEST_LINE : got < 0 && (errno == EINTR || errno == EAGAIN);
}

static struct json *parse_line(const char *line, const char *end)
{
    const char *mark = memmem(line, (size_t)(end - line), MARK, strlen(MARK));
    if (!mark)
        return NULL;
    const char *start = mark + strlen(MARK);
    struct json *message = json_parse(start, (size_t)(end - start));
    return message ? message : json_new_object();
}

struct json *wire_next(struct buffer *inbox)
{
    struct json *message = NULL;
    while (!message && inbox->length) {
        const char *end = memchr(inbox->data, '\n', inbox->length);
        if (!end)
            break;
        message = parse_line(inbox->data, end);
        size_t left = inbox->length - (size_t)(end + 1 - inbox->data);
        memmove(inbox->data, end + 1, left);
        buffer_truncate(inbox, left);
    }
    return message;
}

struct json *wire_from_strings(struct strings strings)
{
    struct json *json = json_new_array();
    for (size_t i = 0; i < strings.count; i++)
        json_put_string(json, NULL, strings.items[i]);
    return json;
}

struct strings wire_to_strings(struct arena *arena, const struct json *json)
{
    struct strings strings = {0};
    for (const struct json *at = json_first(json); at; at = json_next(at))
        strings_add(arena, &strings, json_copy_string(arena, at, NULL, ""));
    return strings;
}

struct json *wire_from_error(const struct error *err)
{
    struct json *json = json_new_object();
    json_put_number(json, "status", err->status);
    json_put_string(json, "place", err->place);
    json_put_string(json, "message", err->message);
    json_put_string(json, "quote", err->quote);
    json_put_number(json, "caret", err->caret);
    return json;
}

void wire_to_error(const struct json *json, struct error *err)
{
    long long status = json_integer(json, "status", 0), caret = json_integer(json, "caret", -1);
    bool is_known = status == STATUS_USAGE || status == STATUS_WAITING;
    (void)error_status(err, is_known ? (enum status)status : STATUS_FAILED, "%s",
                       json_string(json, "message", ""));
    snprintf(err->place, sizeof err->place, "%s", json_string(json, "place", ""));
    snprintf(err->quote, sizeof err->quote, "%s", json_string(json, "quote", ""));
    err->caret = caret >= 0 && (size_t)caret <= strlen(err->quote) ? (int)caret : -1;
}
