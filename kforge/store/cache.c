#include "store/cache.h"

#include "base/file.h"
#include "base/reaper.h"
#include "store/store.h"

#include <errno.h>
#include <string.h>

static const char REVOCATION_HEAD[] = "kforge revocation 1\n";

struct remote {
    struct store *store;
    bool pulling, pushing; /* each is cleared by its first failure */
};

struct cache {
    struct arena *arena;
    const char *folder;
    const char *workplace; /* for locks and journals: `folder`, unless that cannot be written */
    bool read_only;        /* by the caller's wish */
    bool writable;         /* neither that, nor refused by the system */
    struct store *local;
    struct remote *remotes;
    size_t remote_count;
    struct notes notes;
};

/* What makes an entry the one that was asked for. */
struct identity {
    struct hash key;
    const char *arch, *name, *material;
    size_t shape_count;
};

static bool add_remote(struct cache *cache, const char *place, bool push, struct error *err)
{
    /* Only the scheme is quoted, since the rest of a URL may hold a password. */
    const char *scheme_end = place[0] == '/' ? NULL : strstr(place, "://");
    if (scheme_end)
        return error_usage(err, "remote: %.*s:// is not built yet; name a folder",
                           (int)(scheme_end - place), place);
    APPEND(cache->arena, cache->remotes, cache->remote_count,
           (struct remote){store_open_folder(cache->arena, place, push), true, push});
    return true;
}

static bool open_stores(struct cache *cache, const struct cache_options *options, struct error *err)
{
    for (size_t i = 0; i < options->remotes.count; i++)
        if (!add_remote(cache, options->remotes.items[i], options->push, err))
            return false;
    if (file_exists(cache->folder) && !file_is_folder(cache->folder))
        return error_usage(err, "cache_dir: %s is no folder", cache->folder);

    cache->writable = !options->read_only;
    cache->local = store_open_database(cache->arena, cache->folder, &cache->writable, cache->notes);
    cache->workplace = cache->folder;
    if (cache->writable || options->read_only)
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
    cache->arena = arena;
    cache->folder = arena_strdup(arena, options->folder);
    cache->read_only = options->read_only;
    cache->notes = options->notes;
    if (open_stores(cache, options, err))
        return cache;
    arena_free(arena);
    return NULL;
}

void cache_close(struct cache *cache)
{
    if (cache)
        arena_free(cache->arena);
}

/* 64 hex digits under ac/ is what HTTP caches made for Bazel accept. The format is part of the
 * name, so that two releases can share a remote. */
static const char *entry_name(struct arena *arena, struct hash key, const char *arch)
{
    const char *variant = arena_printf(arena, "%d %s", ENTRY_FORMAT, arch);
    return arena_printf(arena, "ac/%s%s", key.hex, hash_text(variant).hex);
}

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

static bool check_not_revoked(const struct cache *cache, struct arena *arena,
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

static bool check_identity(const struct entry *entry, const struct identity *wanted,
                           struct error *err)
{
    return (hash_equal(entry->key, wanted->key) && text_equal(entry->arch, wanted->arch) &&
            text_equal(entry->name, wanted->name) &&
            text_equal(entry->material, wanted->material) &&
            entry->winner_count == wanted->shape_count) ||
           error_set(err, "it was made for another kernel or architecture");
}

/* One store's answer, never STORE_DAMAGED: an entry that cannot be used is explained and missed. */
static enum store_status fetch(const struct cache *cache, struct arena *arena, struct store *store,
                               const struct identity *wanted, struct buffer *bytes,
                               struct entry *entry, struct error *err)
{
    const char *name = entry_name(arena, wanted->key, wanted->arch);
    buffer_truncate(bytes, 0);
    enum store_status status = store->ops->get(store, name, bytes, err);
    if (status == STORE_MISS || status == STORE_FAILED)
        return status;

    bool sound = status == STORE_OK &&
                 entry_decode(arena, bytes->data, bytes->length, entry, err) &&
                 check_identity(entry, wanted, err);
    if (sound && check_not_revoked(cache, arena, entry, err))
        return STORE_OK;
    note(cache->notes, sound ? NOTE_DETAIL : NOTE_WARNING,
         "passing over the entry of %s for %s (%s in %s): %s", wanted->name, wanted->arch, name,
         store->label, err->message);
    return STORE_MISS;
}

/* The bytes are copied as they came, with whatever a later kforge has put into their head. */
static void copy_inward(struct cache *cache, const char *name, const struct buffer *bytes)
{
    struct error err;
    if (cache->writable && !cache->local->ops->put(cache->local, name, bytes, &err))
        note(cache->notes, NOTE_WARNING, "%s", err.message);
}

static bool pull(struct cache *cache, struct arena *arena, struct remote *remote,
                 const struct identity *wanted, struct entry *entry)
{
    struct buffer bytes = {0};
    struct error err;
    enum store_status status = fetch(cache, arena, remote->store, wanted, &bytes, entry, &err);
    if (status == STORE_OK)
        copy_inward(cache, entry_name(arena, wanted->key, wanted->arch), &bytes);
    if (status == STORE_FAILED) {
        note(cache->notes, NOTE_WARNING, "going on without the remote %s: %s", remote->store->label,
             err.message);
        remote->pulling = remote->pushing = false;
    }
    buffer_free(&bytes);
    return status == STORE_OK;
}

enum lookup cache_get(struct cache *cache, struct arena *arena, const struct kernel *kernel,
                      const char *arch, struct entry *entry, struct error *err)
{
    struct identity wanted = {kernel->key, arch, kernel->name, kernel->material,
                              kernel->shape_count};
    struct buffer bytes = {0};
    enum store_status status = fetch(cache, arena, cache->local, &wanted, &bytes, entry, err);
    buffer_free(&bytes);
    if (status != STORE_MISS)
        return status == STORE_OK ? LOOKUP_HIT : LOOKUP_FAILED;

    for (size_t i = 0; i < cache->remote_count; i++)
        if (cache->remotes[i].pulling && pull(cache, arena, &cache->remotes[i], &wanted, entry))
            return LOOKUP_HIT;
    return LOOKUP_MISS;
}

/* Of two pushes at the same moment the later one stays: common servers offer nothing stronger. */
static bool push(const struct cache *cache, struct arena *arena, struct store *store,
                 const struct entry *entry, const struct buffer *bytes, struct error *err)
{
    struct identity wanted = {entry->key, entry->arch, entry->name, entry->material,
                              entry->winner_count};
    struct buffer held_bytes = {0};
    struct entry held;
    enum store_status status = fetch(cache, arena, store, &wanted, &held_bytes, &held, err);
    buffer_free(&held_bytes);
    if (status == STORE_FAILED)
        return false;
    if (status == STORE_MISS || !entry_is_better(&held, entry))
        return store->ops->put(store, entry_name(arena, entry->key, entry->arch), bytes, err);
    note(cache->notes, NOTE_INFO, "%s keeps its better entry of %s for %s", store->label,
         entry->name, entry->arch);
    return true;
}

static void push_everywhere(struct cache *cache, struct arena *arena, const struct entry *entry,
                            const struct buffer *bytes)
{
    for (size_t i = 0; i < cache->remote_count; i++) {
        struct remote *remote = &cache->remotes[i];
        struct error err;
        if (remote->pushing && !push(cache, arena, remote->store, entry, bytes, &err)) {
            note(cache->notes, NOTE_WARNING, "pushing no more to the remote %s: %s",
                 remote->store->label, err.message);
            remote->pushing = false;
        }
    }
}

static bool keep_locally(struct cache *cache, struct arena *arena, const struct entry *entry,
                         const struct buffer *bytes, struct error *err)
{
    if (cache->writable)
        return cache->local->ops->put(cache->local, entry_name(arena, entry->key, entry->arch),
                                      bytes, err);
    note(cache->notes, NOTE_WARNING, "the entry of %s for %s is not kept in %s, which is read-only",
         entry->name, entry->arch, cache->folder);
    return true;
}

/* Storing what no lookup would accept would make every build search again, and say nothing. */
static bool check_storable(const struct cache *cache, struct arena *arena,
                           const struct entry *entry, const struct buffer *bytes, struct error *err)
{
    struct entry stored;
    return (entry_decode(arena, bytes->data, bytes->length, &stored, err) &&
            check_not_revoked(cache, arena, &stored, err)) ||
           error_set(err, "cannot store the entry of %s for %s: %s", entry->name, entry->arch,
                     err->message);
}

bool cache_put(struct cache *cache, const struct entry *entry, struct error *err)
{
    struct arena *arena = arena_new();
    struct buffer bytes = {0};
    entry_encode(entry, &bytes);
    bool ok = check_storable(cache, arena, entry, &bytes, err);
    if (ok && !cache->read_only) {
        ok = keep_locally(cache, arena, entry, &bytes, err);
        if (!entry_is_unbeaten(entry))
            push_everywhere(cache, arena, entry, &bytes);
    }
    buffer_free(&bytes);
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
    struct buffer value = {0};
    buffer_puts(&value, text);
    bool ok = cache->local->ops->put(cache->local, memo_name(arena, topic, name), &value, err);
    buffer_free(&value);
    arena_free(arena);
    return ok;
}

const char *cache_recall(struct cache *cache, struct arena *arena, const char *topic,
                         const char *name)
{
    struct buffer value = {0};
    struct error ignored;
    enum store_status status =
        cache->local->ops->get(cache->local, memo_name(arena, topic, name), &value, &ignored);
    const char *text = buffer_finish(&value, arena);
    return status == STORE_OK ? text : NULL;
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
