#include "store/interior.h"

#include "store/envelope.h"

struct want want_of_entry(struct arena *arena, const struct entry *entry)
{
    return (struct want){
        .key = entry->key,
        .arch = entry->arch,
        .name = entry->name,
        .material = entry->material,
        .shape_count = entry->winner_count,
        .object = entry_object_name(arena, entry->key, entry->arch),
    };
}

struct wants wants_of_queries(struct arena *arena, const struct cache_query *queries, size_t count)
{
    struct wants wants = {arena_alloc(arena, count, sizeof *wants.items), count};
    for (size_t i = 0; i < count; i++) {
        const struct kernel *kernel = queries[i].kernel;
        struct entry outline = {.key = kernel->key,
                                .arch = queries[i].arch,
                                .name = kernel->name,
                                .material = kernel->material,
                                .winner_count = kernel->shape_count};
        wants.items[i] = want_of_entry(arena, &outline);
    }
    return wants;
}

const struct copy *copy_decode(struct arena *arena, const char *bytes, size_t length, bool foreign,
                               struct error *err)
{
    struct copy *copy = arena_alloc(arena, 1, sizeof *copy);
    if (!entry_decode(arena, bytes, length, &copy->entry, err))
        return NULL;
    copy->text = envelope_as_written(arena, bytes, length);
    copy->foreign = foreign;
    return copy;
}

static bool check_identity(const struct entry *entry, const struct want *want, struct error *err)
{
    return (hash_equal(entry->key, want->key) && text_equal(entry->arch, want->arch) &&
            text_equal(entry->name, want->name) &&
            kernel_material_fits(want->material, entry->material) &&
            entry->winner_count == want->shape_count) ||
           error_set(err, "it was made for another kernel or architecture");
}

/* A foreign entry is checked at every use, since projects that trust different keys, or any
 * entry at all, share one local cache. */
enum admission want_admit(const struct cache *cache, struct arena *arena, const struct want *want,
                          const struct copy *copy, struct error *err)
{
    if (!copy || !check_identity(&copy->entry, want, err) ||
        (copy->foreign && !keyring_check(cache->keyring, copy->text, err)))
        return REFUSED;
    return cache_check_not_revoked(cache, arena, &copy->entry, err) ? ADMITTED : REVOKED;
}

void want_pass_over(const struct cache *cache, const struct want *want, enum note_level level,
                    const char *place, const char *why)
{
    note(cache->notes, level, "passing over the entry of %s for %s (%s in %s): %s", want->name,
         want->arch, want->object, place, why);
}
