#include "base/hash.h"

#include <inttypes.h>
#include <stdio.h>
#include <string.h>
#include <xxhash.h>

struct hash hash_bytes(const void *bytes, size_t length)
{
    XXH128_hash_t value = XXH3_128bits(bytes, length);
    struct hash hash;
    snprintf(hash.hex, sizeof hash.hex, "%016" PRIx64 "%016" PRIx64, value.high64, value.low64);
    return hash;
}

struct hash hash_text(const char *text)
{
    return hash_bytes(text, strlen(text));
}

bool hash_equal(struct hash a, struct hash b)
{
    return strcmp(a.hex, b.hex) == 0;
}

bool hash_parse(const char *text, struct hash *hash)
{
    if (strspn(text, "0123456789abcdef") != HASH_DIGITS || text[HASH_DIGITS])
        return false;
    memcpy(hash->hex, text, sizeof hash->hex);
    return true;
}
