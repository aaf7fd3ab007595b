#include "store/interior.h"

#include <string.h>
#include <time.h>

enum { DAY = 24 * 60 * 60 };

void local_warn(struct cache *cache, const struct error *err)
{
    note(cache->notes, cache->has_warned ? NOTE_DETAIL : NOTE_WARNING, "%s", err->message);
    cache->has_warned = true;
    cache->counters.of[COUNTER_ERRORS]++;
}

void local_touch(struct cache *cache, const struct row *row)
{
    struct error err;
    if (cache->writable && row->used < time(NULL) - DAY &&
        !database_replace(cache->database, *row, row->value, &err))
        local_warn(cache, &err);
}

static const struct copy *decode_row(struct arena *arena, const struct row *row, struct error *err)
{
    return copy_decode(arena, row->value, strlen(row->value), row->foreign, err);
}

static bool find(struct cache *cache, struct arena *arena, struct want *want, struct error *err)
{
    struct row row = {0};
    enum store_status status = database_get(cache->database, arena, want->object, &row, err);
    if (status == STORE_MISS || status == STORE_FAILED)
        return status == STORE_MISS;

    const struct copy *copy = status == STORE_OK ? decode_row(arena, &row, err) : NULL;
    enum admission admission = want_admit(cache, arena, want, copy, err);
    want->stored = row.value;
    if (admission == ADMITTED) {
        want->local = copy;
        local_touch(cache, &row);
        return true;
    }
    cache->counters.of[COUNTER_REFUSALS] += admission == REFUSED;
    want_pass_over(cache, want, admission == REFUSED ? NOTE_WARNING : NOTE_DETAIL, cache->folder,
                   err->message);
    return true;
}

bool local_find_all(struct cache *cache, struct arena *arena, struct wants wants, struct error *err)
{
    for (size_t i = 0; i < wants.count; i++)
        if (!find(cache, arena, &wants.items[i], err))
            return false;
    return true;
}

bool local_adopt(struct cache *cache, const struct want *want, struct error *err)
{
    struct row row = {.name = want->object, .value = want->offer->text, .foreign = true};
    return database_replace(cache->database, row, want->stored, err);
}

const struct copy *local_read(struct cache *cache, struct arena *arena, const char *name,
                              struct row *row, struct error *err)
{
    enum store_status status = database_get(cache->database, arena, name, row, err);
    if (status == STORE_MISS)
        (void)error_set(err, "it is listed, but cannot be found");
    const struct copy *copy = status == STORE_OK ? decode_row(arena, row, err) : NULL;
    if (!copy || text_equal(name, entry_object_name(arena, copy->entry.key, copy->entry.arch)))
        return copy;
    (void)error_set(err, "it is stored under another entry's name");
    return NULL;
}
