/* buffer.h: a growing run of bytes. A zeroed buffer is empty; its owner frees or finishes it. */
#ifndef KFORGE_BUFFER_H
#define KFORGE_BUFFER_H

#include "base/arena.h"

struct buffer {
    char *data; /* NUL-terminated once anything was added */
    size_t length, capacity;
};

void buffer_add(struct buffer *buffer, const void *bytes, size_t length);
void buffer_puts(struct buffer *buffer, const char *text);
void buffer_putc(struct buffer *buffer, char c);
void buffer_printf(struct buffer *buffer, const char *format, ...) PRINTF_LIKE(2, 3);

/* The contents, never NULL. */
const char *buffer_text(const struct buffer *buffer);
void buffer_truncate(struct buffer *buffer, size_t length);

/* Moves the contents into `arena`. Like buffer_free, it leaves the buffer empty and usable. */
char *buffer_finish(struct buffer *buffer, struct arena *arena);
void buffer_free(struct buffer *buffer);

#endif
