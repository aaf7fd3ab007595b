/* sse.h: cuts a stream of server-sent events into their data, wherever the network split it. */
#ifndef KFORGE_SSE_H
#define KFORGE_SSE_H

#include "base/buffer.h"

#include <stdbool.h>

/* Set `event` and `context`, and zero the rest. */
struct sse {
    /* Gets each event's data. All the protocols repeat the event's name there. */
    void (*event)(void *context, const char *data);
    void *context;

    /* Lines that are no part of an event: a bare error, or a whole body that was not streamed. */
    struct buffer stray;

    struct buffer line, data;
    bool after_return; /* the last byte was CR, so an LF belongs to it */
};

void sse_feed(struct sse *sse, const char *bytes, size_t length);

/* At the end of a stream that was not cut: also gives an event that lacks its empty line. */
void sse_flush(struct sse *sse);

void sse_free(struct sse *sse);

#endif
