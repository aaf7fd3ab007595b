#include "provider/sse.h"

#include "base/text.h"

#include <string.h>

/* The value in `line` if it is the field `name`, or else NULL. */
static const char *field(const char *line, const char *name)
{
    if (!text_starts(line, name))
        return NULL;
    const char *rest = line + strlen(name);
    if (*rest != ':')
        return *rest ? NULL : rest;
    return rest + 1 + (rest[1] == ' ');
}

static bool is_ignored(const char *line)
{
    return *line == ':' || field(line, "event") || field(line, "id") || field(line, "retry");
}

static void end_event(struct sse *sse)
{
    if (sse->data.length > 1) {
        buffer_truncate(&sse->data, sse->data.length - 1);
        sse->event(sse->context, sse->data.data);
    }
    buffer_truncate(&sse->data, 0);
}

static void end_line(struct sse *sse)
{
    static const char byte_order_mark[] = "\xef\xbb\xbf";
    const char *line = buffer_text(&sse->line);
    if (text_starts(line, byte_order_mark))
        line += strlen(byte_order_mark);

    const char *data = field(line, "data");
    const char *error = field(line, "error"); /* from older builds of llama.cpp */
    if (!*line)
        end_event(sse);
    else if (data)
        buffer_printf(&sse->data, "%s\n", data);
    else if (error)
        buffer_printf(&sse->data, "{\"error\":%s}\n", error);
    else if (!is_ignored(line))
        buffer_printf(&sse->stray, "%s\n", line);
    buffer_truncate(&sse->line, 0);
}

void sse_feed(struct sse *sse, const char *bytes, size_t length)
{
    for (size_t i = 0; i < length; i++) {
        char byte = bytes[i];
        if (byte == '\r' || (byte == '\n' && !sse->after_return))
            end_line(sse);
        else if (byte != '\n')
            buffer_putc(&sse->line, byte);
        sse->after_return = byte == '\r';
    }
}

void sse_flush(struct sse *sse)
{
    end_line(sse);
    end_event(sse);
}

void sse_free(struct sse *sse)
{
    buffer_free(&sse->stray);
    buffer_free(&sse->line);
    buffer_free(&sse->data);
}
