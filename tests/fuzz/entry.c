/* A cache entry, as it is and with a checksum that fits. One that is accepted can be written and
 * read again, and gives the same bytes from then on. */
#include "fuzz.h"

#include "store/entry.h"
#include "store/envelope.h"

static const char *encode(struct arena *arena, const struct entry *entry)
{
    struct buffer bytes = {0};
    entry_encode(entry, &bytes);
    return buffer_finish(&bytes, arena);
}

static void check(struct arena *arena, const char *bytes, size_t length)
{
    struct entry entry, again;
    struct error err;
    if (!entry_decode(arena, bytes, length, &entry, &err)) {
        REQUIRE(*err.message);
        return;
    }
    REQUIRE(entry.winner_count && !entry_is_better(&entry, &entry));
    const char *written = encode(arena, &entry);
    REQUIRE(entry_decode(arena, written, strlen(written), &again, &err));
    REQUIRE(text_equal(again.material, entry.material));
    REQUIRE(text_equal(encode(arena, &again), written));
}

static void fuzz(struct arena *arena, const char *input, size_t length)
{
    check(arena, input, length);
    const char *gap = strstr(envelope_as_written(arena, input, length), "\n\n");
    if (!gap)
        return;
    const char *sealed = arena_printf(arena, ENVELOPE_MAGIC "%d\nchecksum %s%s", ENTRY_FORMAT,
                                      hash_text(gap + 2).hex, gap);
    check(arena, sealed, strlen(sealed));
}
