/* envelope.h: the framing of an entry (see entry.h): a checked head, JSON and named texts. Pure. */
#ifndef KFORGE_ENVELOPE_H
#define KFORGE_ENVELOPE_H

#include "base/buffer.h"
#include "base/error.h"

#define ENVELOPE_MAGIC "kforge entry "

struct envelope_text {
    const char *name, *text;
};

struct envelope {
    const char *json;
    struct envelope_text *texts;
    size_t text_count;
};

void envelope_write(const struct envelope *envelope, struct buffer *out);
bool envelope_read(struct arena *arena, const char *bytes, size_t length, struct envelope *envelope,
                   struct error *err);

/* Takes back what a checkout or an editor may have done. The first empty line then ends the head.
 */
char *envelope_as_written(struct arena *arena, const char *bytes, size_t length);

/* NULL if there is none of that name. */
const char *envelope_find(const struct envelope *envelope, const char *name);

#endif
