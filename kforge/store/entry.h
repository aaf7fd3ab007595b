/* entry.h: all that is remembered of one key on one architecture. */
#ifndef KFORGE_ENTRY_H
#define KFORGE_ENTRY_H

#include "base/buffer.h"
#include "base/error.h"
#include "base/hash.h"
#include "search/result.h"

struct entry {
    struct hash key;
    const char *arch;
    const char *name;
    const char *material;  /* the text that was hashed, which a hit compares */
    const char *reasoners; /* "rules", or "rules openai:M" */
    struct effort effort;
    struct winner *winners; /* one for each shape, in the kernel's order */
    size_t winner_count;
};

void entry_encode(const struct entry *entry, struct buffer *out);

/* Refuses anything damaged, oversized or of a later format. */
bool entry_decode(struct arena *arena, const char *bytes, size_t length, struct entry *entry,
                  struct error *err);

/* Whether the reference is fastest at every shape. */
bool entry_is_unbeaten(const struct entry *entry);

#endif
