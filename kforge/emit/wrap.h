/* wrap.h: comments and long lines in emitted C. Pure. */
#ifndef KFORGE_WRAP_H
#define KFORGE_WRAP_H

#include "base/buffer.h"

/* Opens a file's first comment, with OUTPUT_MARK. */
void wrap_open_heading(struct buffer *out);
void wrap_close_heading(struct buffer *out);

/* Adds a paragraph to the heading, wrapped, after `label` and aligned below its end. Whatever the
 * text holds, it stays inside the comment, draws no warning and is no annotation. */
void wrap_paragraph(struct buffer *out, const char *label, const char *format, ...)
    PRINTF_LIKE(3, 4);

/* Adds a line of code, broken after commas if it is too long. */
void wrap_code(struct buffer *out, const char *format, ...) PRINTF_LIKE(2, 3);

#endif
