/* logbook.h: a file of JSON records, one a line, that only ever grows.
 *
 * A writer that is killed can leave half a last line. Readers pass over it, and the next writer
 * cuts it off. Any other damage is an error that names the line. */
#ifndef KFORGE_LOGBOOK_H
#define KFORGE_LOGBOOK_H

#include "base/error.h"
#include "base/json.h"

struct logbook {
    const char *path;
    int format; /* written as the first line; a file with a later one is refused */
    /* Hears each record, whether read or added. False means that it makes no sense. */
    bool (*apply)(void *context, const struct json *record);
    void *context;

    size_t length;     /* of the sound part of the file */
    bool unterminated; /* that part lacks its last newline */
};

/* An absent file has no records. */
bool logbook_read(struct logbook *book, struct error *err);

/* An object whose "record" member is `kind`. */
struct json *logbook_record(const char *kind);

/* Writes the record, applies it as a later reader would see it, and frees it. Read first. */
bool logbook_add(struct logbook *book, struct json *record, struct error *err);

#endif
