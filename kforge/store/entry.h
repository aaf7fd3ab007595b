/* entry.h: all that is remembered of one key on one architecture.
 *
 * An entry is one self-contained text, the same in every store:
 *
 *     kforge entry 1
 *     checksum HASH        of the body
 *     signature KEY HEX    any number of these: see keyring.h
 *                          an empty line ends the head
 *     { ... }              the body: JSON, then the long texts
 *     == material
 *     | a line
 *     == source 0          one for each shape that has a winner
 *     "a line\r"           as a JSON string, if a checkout or an editor might change it
 *
 * Long texts stand outside the JSON so that a diff shows them line by line. An entry holds no
 * carriage return and no trailing blank, so a reader can drop those that a checkout added. Readers
 * pass over head lines, JSON members and texts that they do not know. */
#ifndef KFORGE_ENTRY_H
#define KFORGE_ENTRY_H

#include "base/buffer.h"
#include "base/error.h"
#include "base/hash.h"
#include "search/result.h"

enum {
    ENTRY_FORMAT = 1,
    ENTRY_LIMIT = 16 << 20, /* bytes */
};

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

/* Equal entries give equal bytes. Measurements keep five digits. */
void entry_encode(const struct entry *entry, struct buffer *out);

/* Refuses anything damaged, oversized or of a later format. */
bool entry_decode(struct arena *arena, const char *bytes, size_t length, struct entry *entry,
                  struct error *err);

#define ENTRY_PREFIX "ac/"

/* Its name in every store: the prefix, the key, and 32 more hex digits. */
char *entry_object_name(struct arena *arena, struct hash key, const char *arch);

/* Whether the reference is fastest at every shape. */
bool entry_is_unbeaten(const struct entry *entry);

/* For two entries of one key and architecture: whether `entry` met a stricter judge or else has
 * other, faster winners. Between unlike devices, speed-ups are compared instead of times. */
bool entry_is_better(const struct entry *entry, const struct entry *other);

#endif
