#include "store/sharing.h"

#include "store/interior.h"

#include <string.h>

static bool list_selected(struct cache *cache, struct arena *arena, struct selection selection,
                          struct strings *names, struct error *err)
{
    if (selection.all)
        return database_list(cache->database, arena, ENTRY_PREFIX, names, err);
    *names = (struct strings){0};
    for (size_t i = 0; i < selection.kernel_count; i++) {
        const char *prefix = arena_printf(arena, ENTRY_PREFIX "%s", selection.kernels[i]->key.hex);
        struct strings of_key;
        if (!database_list(cache->database, arena, prefix, &of_key, err))
            return false;
        strings_add_all(arena, names, of_key);
    }
    return true;
}

/* False if the entry may not leave. */
static bool prepare(struct cache *cache, struct arena *arena, const char *name, struct want *want)
{
    struct row row;
    struct error err;
    const struct copy *stored = local_read(cache, arena, name, &row, &err);
    if (stored)
        *want = want_of_entry(arena, &stored->entry);
    enum admission admission = want_admit(cache, arena, want, stored, &err);
    if (!stored || admission != ADMITTED) {
        note(cache->notes, admission == REVOKED ? NOTE_DETAIL : NOTE_WARNING,
             "passing over %s in %s: %s", name, cache->folder, err.message);
        return false;
    }
    struct copy *copy = arena_alloc(arena, 1, sizeof *copy);
    *copy = *stored;
    if (!copy->foreign)
        copy->text = keyring_sign(cache->keyring, arena, copy->text);
    want->local = copy;
    return true;
}

static bool collect(struct cache *cache, struct arena *arena, struct selection selection,
                    struct wants *wants, struct movement *movement, struct error *err)
{
    struct strings names;
    if (!list_selected(cache, arena, selection, &names, err))
        return false;
    *wants = (struct wants){0};
    *movement = (struct movement){.considered = names.count};
    for (size_t i = 0; i < names.count; i++) {
        struct want want = {0};
        if (!prepare(cache, arena, names.items[i], &want))
            movement->refused++;
        else if (selection.unbeaten || !entry_is_unbeaten(&want.local->entry))
            APPEND(arena, wants->items, wants->count, want);
    }
    return true;
}

static bool check_remotes(const struct cache *cache, struct error *err)
{
    if (!cache->remote_count)
        return error_usage(err, "no remote is set; name a folder or a URL with --remote");
    return !remotes_have_failed(cache) || error_set(err, "not every remote could be used");
}

bool sharing_push(struct cache *cache, struct selection selection, struct movement *movement,
                  struct error *err)
{
    struct arena *arena = arena_new();
    struct wants wants;
    long long before = cache->counters.of[COUNTER_PUSHES];
    bool ok = collect(cache, arena, selection, &wants, movement, err);
    if (ok) {
        remotes_push(cache, arena, wants);
        movement->moved = (size_t)(cache->counters.of[COUNTER_PUSHES] - before);
    }
    arena_free(arena);
    return ok && check_remotes(cache, err);
}

bool sharing_export(struct cache *cache, struct selection selection, const char *path,
                    struct movement *movement, struct error *err)
{
    struct arena *arena = arena_new();
    struct wants wants;
    struct strings texts = {0};
    bool ok = collect(cache, arena, selection, &wants, movement, err);
    for (size_t i = 0; ok && i < wants.count; i++)
        strings_add(arena, &texts, wants.items[i].local->text);
    movement->moved = texts.count;
    ok = ok && (cache->read_only || bundle_write(path, texts, err));
    arena_free(arena);
    return ok;
}

static bool adopt_if_better(struct cache *cache, const struct want *want, struct movement *movement,
                            struct error *err)
{
    if (!want->offer || (want->local && !entry_is_better(&want->offer->entry, &want->local->entry)))
        return true;
    movement->moved++;
    return cache->read_only || local_adopt(cache, want, err);
}

/* The pending writes go to the disk whatever `ok` says. */
static bool finish(struct cache *cache, bool ok, struct error *err)
{
    struct error later;
    return database_commit(cache->database, ok ? err : &later) && ok;
}

bool sharing_pull(struct cache *cache, const struct cache_query *queries, size_t count,
                  struct movement *movement, struct error *err)
{
    struct arena *arena = arena_new();
    struct wants wants = wants_of_queries(arena, queries, count);
    *movement = (struct movement){.considered = count};
    database_gather(cache->database);
    bool ok = local_find_all(cache, arena, wants, err);
    struct counters before = cache->counters;
    if (ok)
        remotes_ask(cache, arena, wants, NULL);
    for (size_t i = 0; ok && i < count; i++)
        ok = adopt_if_better(cache, &wants.items[i], movement, err);
    movement->refused =
        (size_t)(cache->counters.of[COUNTER_REFUSALS] - before.of[COUNTER_REFUSALS]);
    arena_free(arena);
    return finish(cache, ok, err) && check_remotes(cache, err);
}

static bool import_item(struct cache *cache, struct arena *arena, struct bundle_item item,
                        struct movement *movement, struct error *err)
{
    const struct copy *copy = copy_decode(arena, item.text, strlen(item.text), true, err);
    struct want want = copy ? want_of_entry(arena, &copy->entry) : (struct want){0};
    if (want_admit(cache, arena, &want, copy, err) == ADMITTED) {
        want.offer = copy;
        return local_find_all(cache, arena, (struct wants){&want, 1}, err) &&
               adopt_if_better(cache, &want, movement, err);
    }
    note(cache->notes, NOTE_WARNING, "%s:%d: passing over this entry: %s", item.where.file,
         item.where.line, err->message);
    cache->counters.of[COUNTER_REFUSALS]++;
    movement->refused++;
    return true;
}

bool sharing_import(struct cache *cache, const char *path, struct movement *movement,
                    struct error *err)
{
    struct arena *arena = arena_new();
    struct bundle bundle;
    bool ok = bundle_read(arena, path, &bundle, err);
    *movement = (struct movement){.considered = bundle.count};
    database_gather(cache->database);
    for (size_t i = 0; ok && i < bundle.count; i++) {
        struct arena_mark mark = arena_mark(arena);
        ok = import_item(cache, arena, bundle.items[i], movement, err);
        arena_rewind(arena, mark);
    }
    arena_free(arena);
    return finish(cache, ok, err);
}
