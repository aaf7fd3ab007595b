#include "store/cache.h"

#include "base/file.h"
#include "base/reaper.h"
#include "store/interior.h"

#include <errno.h>
#include <string.h>

static bool open_local(struct cache *cache, struct error *err)
{
    if (file_exists(cache->folder) && !file_is_folder(cache->folder))
        return error_usage(err, "cache_dir: %s is no folder", cache->folder);

    cache->writable = !cache->read_only;
    cache->database = database_open(cache->arena, cache->folder, &cache->writable, cache->notes);
    cache->workplace = cache->folder;
    if (cache->writable || cache->read_only)
        return true;
    note(cache->notes, NOTE_INFO, "cannot write to the cache in %s, so it is only read",
         cache->folder);
    cache->workplace = reaper_scratch_folder(cache->arena, err);
    return cache->workplace != NULL;
}

struct cache *cache_open(const struct cache_options *options, struct error *err)
{
    struct arena *arena = arena_new();
    struct cache *cache = arena_alloc(arena, 1, sizeof *cache);
    *cache = (struct cache){
        .arena = arena,
        .folder = arena_strdup(arena, options->folder),
        .read_only = options->read_only,
        .keyring = keyring_open(arena, options->trusted_keys, options->signing_key, err),
        .notes = options->notes,
    };
    if (cache->keyring && remotes_open(cache, options, err) && open_local(cache, err))
        return cache;
    arena_free(arena);
    return NULL;
}

void cache_close(struct cache *cache)
{
    if (!cache)
        return;
    if (cache->writable)
        counters_add(cache->folder, cache->counters);
    remotes_close(cache);
    arena_free(cache->arena);
}

struct counters cache_counters(const struct cache *cache)
{
    return cache->counters;
}

void cache_gather(struct cache *cache)
{
    database_gather(cache->database);
}

void cache_commit(struct cache *cache)
{
    struct error err;
    if (!database_commit(cache->database, &err))
        local_warn(cache, &err);
}

/* A build looks a miss up again once it has the key's lock. */
static void count_miss(struct cache *cache, const char *object)
{
    if (strings_has(cache->missed, object))
        return;
    strings_add(cache->arena, &cache->missed, arena_strdup(cache->arena, object));
    cache->counters.of[COUNTER_MISSES]++;
}

static void answer(struct cache *cache, const struct want *want, struct cache_query *query)
{
    const struct copy *copy = want->local ? want->local : want->offer;
    query->entry = copy ? &copy->entry : NULL;
    if (!copy) {
        count_miss(cache, want->object);
        return;
    }
    cache->counters.of[want->local ? COUNTER_LOCAL_HITS : COUNTER_REMOTE_HITS]++;
    struct error err;
    if (!want->local && cache->writable && !local_adopt(cache, want, &err))
        local_warn(cache, &err);
}

static bool is_missing(const struct want *want)
{
    return !want->local && !want->offer;
}

bool cache_get_all(struct cache *cache, struct arena *arena, struct cache_query *queries,
                   size_t count, struct error *err)
{
    struct wants wants = wants_of_queries(arena, queries, count);
    cache_gather(cache);
    bool ok = local_find_all(cache, arena, wants, err);
    if (ok)
        remotes_ask(cache, arena, wants, is_missing);
    for (size_t i = 0; ok && i < count; i++)
        answer(cache, &wants.items[i], &queries[i]);
    cache_commit(cache);
    return ok;
}

enum lookup cache_get(struct cache *cache, struct arena *arena, const struct kernel *kernel,
                      const char *arch, struct entry *entry, struct error *err)
{
    struct cache_query query = {.kernel = kernel, .arch = arch};
    if (!cache_get_all(cache, arena, &query, 1, err))
        return LOOKUP_FAILED;
    if (query.entry)
        *entry = *query.entry;
    return query.entry ? LOOKUP_HIT : LOOKUP_MISS;
}

static bool keep_locally(struct cache *cache, const struct want *want, struct error *err)
{
    struct row row = {.name = want->object, .value = want->local->text};
    if (cache->writable)
        return database_put(cache->database, row, err);
    note(cache->notes, NOTE_WARNING, "the entry of %s for %s is not kept in %s, which is read-only",
         want->name, want->arch, cache->folder);
    return true;
}

/* Storing what no lookup would accept would make every build search again, and say nothing. */
static const struct copy *prepare(const struct cache *cache, struct arena *arena,
                                  const struct entry *entry, struct error *err)
{
    struct buffer bytes = {0};
    entry_encode(entry, &bytes);
    const char *text = keyring_sign(cache->keyring, arena, buffer_finish(&bytes, arena));
    const struct copy *copy = copy_decode(arena, text, strlen(text), false, err);
    if (copy && cache_check_not_revoked(cache, arena, &copy->entry, err))
        return copy;
    (void)error_set(err, "cannot store the entry of %s for %s: %s", entry->name, entry->arch,
                    err->message);
    return NULL;
}

bool cache_put(struct cache *cache, const struct entry *entry, struct error *err)
{
    struct arena *arena = arena_new();
    struct want want = want_of_entry(arena, entry);
    want.local = prepare(cache, arena, entry, err);
    bool ok = want.local != NULL;
    if (ok && !cache->read_only) {
        ok = keep_locally(cache, &want, err);
        if (!entry_is_unbeaten(entry))
            remotes_push(cache, arena, (struct wants){&want, 1});
    }
    arena_free(arena);
    return ok;
}

/* A name can be a path, longer than LMDB's keys. */
static const char *memo_name(struct arena *arena, const char *topic, const char *name)
{
    return arena_printf(arena, "memo/%s/%s", topic, hash_text(name).hex);
}

bool cache_remember(struct cache *cache, const char *topic, const char *name, const char *text,
                    struct error *err)
{
    if (!cache->writable)
        return true;
    if (strlen(text) > ENTRY_LIMIT)
        return error_set(err, "the %s record of %s is too large to store", topic, name);
    struct arena *arena = arena_new();
    struct row row = {.name = memo_name(arena, topic, name), .value = text};
    bool ok = database_put(cache->database, row, err);
    arena_free(arena);
    return ok;
}

const char *cache_recall(struct cache *cache, struct arena *arena, const char *topic,
                         const char *name)
{
    struct row row;
    struct error ignored;
    if (database_get(cache->database, arena, memo_name(arena, topic, name), &row, &ignored) !=
        STORE_OK)
        return NULL;
    local_touch(cache, &row);
    return row.value;
}

int cache_lock_key(struct cache *cache, struct hash key, const char *arch, bool wait,
                   struct error *err)
{
    if (cache->read_only) {
        (void)error_set(err, "cannot lock a key: the cache is open for reading only");
        errno = EROFS;
        return -1;
    }
    const char *folder = path_join(cache->arena, cache->workplace, "locks");
    if (!file_make_folders(folder, err))
        return -1;
    return file_lock(arena_printf(cache->arena, "%s/%s-%s", folder, key.hex, arch), wait, err);
}

char *cache_journal(const struct cache *cache, struct arena *arena, struct hash key,
                    const char *arch, size_t shape)
{
    return arena_printf(arena, "%s/journals/%s-%s-%zu", cache->workplace, key.hex, arch, shape);
}
