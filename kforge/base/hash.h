/* hash.h: XXH3-128, the adapter for xxHash. It finds accidents; it does not resist forgery. */
#ifndef KFORGE_HASH_H
#define KFORGE_HASH_H

#include <stdbool.h>
#include <stddef.h>

enum { HASH_DIGITS = 32 };

struct hash {
    char hex[HASH_DIGITS + 1]; /* lower case; the same on every machine */
};

struct hash hash_bytes(const void *bytes, size_t length);
struct hash hash_text(const char *text);
bool hash_equal(struct hash a, struct hash b);

/* False unless `text` is exactly a hash's digits. */
bool hash_parse(const char *text, struct hash *hash);

#endif
