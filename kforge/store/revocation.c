/* Revoked winners: a file for each, which holds the reason. */
#include "store/interior.h"

#include "base/file.h"

#include <string.h>

static const char REVOCATION_HEAD[] = "kforge revocation 1\n";

/* A file rather than a record, so that it outlives a database that is set aside. */
static const char *revocation_path(const struct cache *cache, struct arena *arena, struct hash key,
                                   const char *arch, const char *source)
{
    return arena_printf(arena, "%s/revoked/%s-%s-%s", cache->folder, key.hex, arch,
                        hash_text(source).hex);
}

const char *cache_revocation(const struct cache *cache, struct arena *arena, struct hash key,
                             const char *arch, const char *source)
{
    const char *path = revocation_path(cache, arena, key, arch, source);
    if (!file_exists(path))
        return NULL;
    struct buffer contents = {0};
    struct error ignored;
    file_read(path, ENTRY_LIMIT, &contents, &ignored);
    const char *text = buffer_finish(&contents, arena);
    return text_starts(text, REVOCATION_HEAD) ? text_trim(arena, text + strlen(REVOCATION_HEAD))
                                              : "the reason cannot be read";
}

bool cache_revoke(struct cache *cache, const struct entry *entry, size_t shape, const char *reason,
                  struct error *err)
{
    const char *source = entry->winners[shape].source;
    if (!source)
        return error_set(err, "%s has no winner to revoke", entry->name);
    if (!cache->writable)
        return error_set(err, "cannot revoke the winner of %s: the cache in %s is read-only",
                         entry->name, cache->folder);
    struct arena *arena = arena_new();
    const char *text = arena_printf(arena, "%s%s\n", REVOCATION_HEAD, reason);
    bool ok = file_write(revocation_path(cache, arena, entry->key, entry->arch, source), text,
                         strlen(text), err);
    arena_free(arena);
    return ok;
}

bool cache_check_not_revoked(const struct cache *cache, struct arena *arena,
                             const struct entry *entry, struct error *err)
{
    for (size_t i = 0; i < entry->winner_count; i++) {
        const char *source = entry->winners[i].source;
        const char *reason =
            source ? cache_revocation(cache, arena, entry->key, entry->arch, source) : NULL;
        if (reason)
            return error_set(err, "its winner was revoked: %s", reason);
    }
    return true;
}
