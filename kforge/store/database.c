/* The local store: a table under a lock file, with a checksum on each record.
 *
 * LMDB does not notice a changed byte, so a record is "HASH TIME\n" and then the value. HASH covers
 * the name and all that follows it; TIME is when the record was stored, in seconds since 1970, and
 * gives its age. The file's name holds the version of this format. */
#include "store/store.h"

#include "base/file.h"
#include "base/hash.h"
#include "store/table.h"

#include <errno.h>
#include <fcntl.h>
#include <string.h>
#include <sys/file.h>
#include <time.h>
#include <unistd.h>

struct database {
    struct store store;
    const char *path, *lock;
    bool writable;
    bool abandoned; /* damaged, and we may not set it aside */
    struct notes notes;
};

static struct hash checksum(const char *name, const char *rest, size_t length)
{
    struct buffer covered = {0};
    buffer_puts(&covered, name);
    buffer_add(&covered, rest, length);
    struct hash hash = hash_bytes(covered.data, covered.length);
    buffer_free(&covered);
    return hash;
}

static void wrap(const char *name, const struct buffer *value, struct buffer *record)
{
    buffer_printf(record, "%*s %lld\n", HASH_DIGITS, "", (long long)time(NULL));
    buffer_add(record, buffer_text(value), value->length);
    struct hash hash = checksum(name, record->data + HASH_DIGITS, record->length - HASH_DIGITS);
    memcpy(record->data, hash.hex, HASH_DIGITS);
}

static bool unwrap(const char *name, const struct buffer *record, struct buffer *value)
{
    const char *newline = strchr(buffer_text(record), '\n');
    if (!newline || newline - record->data < HASH_DIGITS)
        return false;
    struct hash hash = checksum(name, record->data + HASH_DIGITS, record->length - HASH_DIGITS);
    if (!text_starts(record->data, hash.hex))
        return false;
    buffer_add(value, newline + 1, record->length - (size_t)(newline + 1 - record->data));
    return true;
}

/* Needs the exclusive lock. The file may hold the only copy of a long search, so it is kept. */
static bool set_aside(const struct database *database, struct error *err)
{
    struct arena *arena = arena_new();
    const char *aside;
    int number = 0;
    do
        aside = arena_printf(arena, "%s.damaged-%d", database->path, ++number);
    while (file_exists(aside));

    bool ok = rename(database->path, aside) == 0;
    if (ok)
        note(database->notes, NOTE_WARNING, "%s; it is kept as %s, and the cache starts afresh",
             err->message, path_name(aside));
    else
        (void)error_set(err, "%s, and cannot be set aside: %s", err->message, strerror(errno));
    arena_free(arena);
    return ok;
}

/* Every writer makes the lock file first, so without one there is nobody to wait for. */
static enum store_status read_shared(const struct database *database, const char *name,
                                     struct buffer *record, struct error *err)
{
    int lock = open(database->lock, O_RDONLY | O_CLOEXEC);
    while (lock >= 0 && flock(lock, LOCK_SH) != 0 && errno == EINTR) {}
    enum store_status status = table_get(database->path, name, record, err);
    if (lock >= 0)
        close(lock);
    return status;
}

/* Looks again first: another process may have put a sound file in its place by now. */
static enum store_status read_or_set_aside(const struct database *database, const char *name,
                                           struct buffer *record, struct error *err)
{
    int lock = file_lock(database->lock, true, err);
    if (lock < 0)
        return STORE_FAILED;
    buffer_truncate(record, 0);
    enum store_status status = table_get(database->path, name, record, err);
    if (status == STORE_DAMAGED)
        status = set_aside(database, err) ? STORE_MISS : STORE_FAILED;
    close(lock);
    return status;
}

static enum store_status read_record(struct database *database, const char *name,
                                     struct buffer *record, struct error *err)
{
    if (database->abandoned)
        return STORE_MISS;
    enum store_status status = read_shared(database, name, record, err);
    if (status != STORE_DAMAGED)
        return status;
    if (database->writable)
        return read_or_set_aside(database, name, record, err);
    note(database->notes, NOTE_WARNING, "%s; going on without it", err->message);
    database->abandoned = true;
    return STORE_MISS;
}

static enum store_status database_get(struct store *store, const char *name, struct buffer *value,
                                      struct error *err)
{
    struct buffer record = {0};
    enum store_status status = read_record((struct database *)store, name, &record, err);
    if (status == STORE_OK && !unwrap(name, &record, value)) {
        (void)error_set(err, "it does not match its checksum");
        status = STORE_DAMAGED;
    }
    buffer_free(&record);
    return status;
}

static bool write_record(const struct database *database, const char *name,
                         const struct buffer *record, struct error *err)
{
    int lock = file_lock(database->lock, true, err);
    if (lock < 0)
        return false;
    enum store_status status = table_put(database->path, name, record, err);
    if (status == STORE_DAMAGED && set_aside(database, err))
        status = table_put(database->path, name, record, err);
    close(lock);
    return status == STORE_OK;
}

/* A write waits for the disk, and an idle build should do neither. */
static bool holds_already(struct store *store, const char *name, const struct buffer *value)
{
    struct buffer held = {0};
    struct error ignored;
    bool same = database_get(store, name, &held, &ignored) == STORE_OK &&
                held.length == value->length &&
                memcmp(buffer_text(&held), buffer_text(value), held.length) == 0;
    buffer_free(&held);
    return same;
}

static bool database_put(struct store *store, const char *name, const struct buffer *value,
                         struct error *err)
{
    const struct database *database = (struct database *)store;
    if (!database->writable)
        return error_set(err, "cannot write %s: the cache is read-only", database->path);
    if (holds_already(store, name, value))
        return true;
    struct buffer record = {0};
    wrap(name, value, &record);
    bool ok = write_record(database, name, &record, err);
    buffer_free(&record);
    return ok;
}

static bool may_write(const char *path)
{
    return eaccess(path, W_OK) == 0 || errno == ENOENT;
}

struct store *store_open_database(struct arena *arena, const char *folder, bool *writable,
                                  struct notes notes)
{
    static const struct store_ops ops = {.get = database_get, .put = database_put};
    struct database *database = arena_alloc(arena, 1, sizeof *database);
    database->store = (struct store){&ops, arena_strdup(arena, folder)};
    database->path = path_join(arena, folder, "cache-1.mdb");
    database->lock = path_join(arena, folder, "cache-1.lock");
    database->notes = notes;

    struct error ignored;
    *writable = *writable && file_make_folders(folder, &ignored) && may_write(folder) &&
                may_write(database->path);
    database->writable = *writable;
    return &database->store;
}
