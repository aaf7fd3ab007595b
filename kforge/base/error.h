/* error.h: what went wrong, carried up to the one place that prints it.
 *
 * An error owns its text, so it outlives any arena. The setters return false, for use as
 * `return error_set(...)`; their arguments may point into the error itself. */
#ifndef KFORGE_ERROR_H
#define KFORGE_ERROR_H

#include "base/arena.h"

#include <stdbool.h>
#include <stdio.h>

/* The program's exit statuses. */
enum status {
    STATUS_DONE = 0,
    STATUS_FAILED = 1,
    STATUS_USAGE = 2, /* wrong usage, setting or annotation */
    STATUS_MISS = 3,
    STATUS_WAITING = 75, /* the search is saved, and needs a model's answers or a device */
};

struct location {
    const char *file; /* as shown to the user; NULL: nowhere */
    int line, column; /* from 1, the column in bytes; 0: unknown */
    const char *text; /* the start of that line, which ends at a newline or NUL; may be NULL */
};

struct error {
    enum status status;
    char place[1024]; /* "file:line:col", or empty */
    char message[4096];
    char quote[256]; /* the line, or its part around the column */
    int caret;       /* an index into `quote`; -1: none */
};

void error_fill(struct error *err, enum status status, struct location where, const char *format,
                ...) PRINTF_LIKE(4, 5);

static inline bool error_false(void)
{
    return false;
}

/* Macros, so that the compiler and the analyser see that the result is false. */
#define error_status(err, status, ...)                                                             \
    (error_fill((err), (status), (struct location){0}, __VA_ARGS__), error_false())
#define error_set(err, ...) error_status((err), STATUS_FAILED, __VA_ARGS__)
#define error_usage(err, ...) error_status((err), STATUS_USAGE, __VA_ARGS__)
#define error_at(err, where, ...)                                                                  \
    (error_fill((err), STATUS_USAGE, (where), __VA_ARGS__), error_false())

/* `severity` is "error" or "warning". Control characters are not passed on to the terminal. */
void error_print(const struct error *err, const char *severity, FILE *stream);

#endif
