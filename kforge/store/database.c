#include "store/database.h"

#include "base/file.h"
#include "base/footprint.h"
#include "store/salvage.h"

#include <errno.h>
#include <fcntl.h>
#include <stdlib.h>
#include <string.h>
#include <sys/file.h>
#include <time.h>
#include <unistd.h>

enum { MOST_PENDING = 512 };

struct change {
    struct row row;
    bool conditional;
    const char *old;
};

struct database {
    const char *path, *lock;
    const char *draft; /* the next version of the file, while it is being written */
    bool writable;
    bool was_damaged;
    struct notes notes;

    int gathering;
    struct arena *pending_arena;
    struct change *pending;
    size_t pending_count;
};

/* A read of one row, or of the names that start with `name`. */
struct reading {
    const char *name;
    struct buffer *record;
    struct arena *arena;
    struct strings *names;
};

static bool publish_draft(const struct database *database, struct error *err)
{
    return rename(database->draft, database->path) == 0 ||
           error_set(err, "cannot replace %s: %s", database->path, strerror(errno));
}

static const char *free_name(struct arena *arena, const char *path)
{
    for (int number = 1;; number++) {
        const char *name = arena_printf(arena, "%s.damaged-%d", path, number);
        if (!file_exists(name))
            return name;
    }
}

/* Needs the exclusive lock, and the damage in `err`. The file may hold the only copy of a long
 * search, so it is kept. A link leaves no moment without a database. */
static bool recover(struct database *database, struct error *err)
{
    struct arena *arena = arena_new();
    size_t count;
    const struct table_item *items = salvage_entries(arena, database->path, &count);
    const char *aside = free_name(arena, database->path);
    struct error trouble;
    unlink(database->draft);
    bool drafted = count && table_put(database->draft, items, count, &trouble) == STORE_OK;

    bool ok = (drafted && link(database->path, aside) == 0) || rename(database->path, aside) == 0 ||
              error_set(err, "%s, and cannot be set aside: %s", err->message, strerror(errno));
    ok = ok && (!drafted || publish_draft(database, err));
    if (ok)
        note(database->notes, NOTE_WARNING, "%s; it is kept as %s, and %s", err->message,
             path_name(aside),
             count && !drafted ? trouble.message
                               : arena_printf(arena, "%zu of its entries were recovered", count));
    database->was_damaged = true;
    arena_free(arena);
    return ok;
}

static enum store_status read_table(const struct database *database, struct reading reading,
                                    struct error *err)
{
    if (reading.names)
        return table_list(database->path, reading.name, reading.arena, reading.names, err);
    buffer_truncate(reading.record, 0);
    return table_get(database->path, reading.name, reading.record, err);
}

/* Needs the exclusive lock. */
static enum store_status read_or_recover(struct database *database, struct reading reading,
                                         struct error *err)
{
    enum store_status status = read_table(database, reading, err);
    if (status == STORE_DAMAGED && recover(database, err))
        status = read_table(database, reading, err);
    return status == STORE_DAMAGED ? STORE_FAILED : status;
}

/* Every writer makes the lock file first, so without one there is nobody to wait for. */
static enum store_status read_shared(const struct database *database, struct reading reading,
                                     struct error *err)
{
    int lock = open(database->lock, O_RDONLY | O_CLOEXEC);
    while (lock >= 0 && flock(lock, LOCK_SH) != 0 && errno == EINTR) {}
    enum store_status status = read_table(database, reading, err);
    if (lock >= 0)
        close(lock);
    return status;
}

static enum store_status read_any(struct database *database, struct reading reading,
                                  struct error *err)
{
    if (database->was_damaged && !database->writable)
        return STORE_MISS;
    enum store_status status = read_shared(database, reading, err);
    if (status != STORE_DAMAGED)
        return status;
    if (!database->writable) {
        note(database->notes, NOTE_WARNING, "%s; going on without it", err->message);
        database->was_damaged = true;
        return STORE_MISS;
    }

    /* It looks again: another process may have put a sound file in its place by now. */
    int lock = file_lock(database->lock, true, err);
    if (lock < 0)
        return STORE_FAILED;
    status = read_or_recover(database, reading, err);
    close(lock);
    return status;
}

typedef enum store_status reader(struct database *database, struct reading reading,
                                 struct error *err);

static enum store_status read_row(struct database *database, reader *read, struct arena *arena,
                                  const char *name, struct row *row, struct error *err)
{
    struct buffer record = {0};
    enum store_status status =
        read(database, (struct reading){.name = name, .record = &record}, err);
    const char *text = buffer_finish(&record, arena);
    if (status != STORE_OK || row_unpack(name, text, row))
        return status;
    (void)error_set(err, "it does not match its checksum");
    return STORE_DAMAGED;
}

enum store_status database_get(struct database *database, struct arena *arena, const char *name,
                               struct row *row, struct error *err)
{
    for (size_t i = database->pending_count; i-- > 0;) {
        if (text_equal(database->pending[i].row.name, name)) {
            *row = database->pending[i].row;
            row->name = name;
            row->value = arena_strdup(arena, row->value);
            return STORE_OK;
        }
    }
    return read_row(database, read_any, arena, name, row, err);
}

bool database_list(struct database *database, struct arena *arena, const char *prefix,
                   struct strings *names, struct error *err)
{
    struct reading reading = {.name = prefix, .arena = arena, .names = names};
    enum store_status status = read_any(database, reading, err);
    if (status == STORE_MISS)
        *names = (struct strings){0};
    return status != STORE_FAILED;
}

static bool still_applies(struct database *database, const struct change *change)
{
    if (!change->conditional)
        return true;
    struct row held;
    struct error ignored; /* the write meets it too */
    if (read_row(database, read_or_recover, database->pending_arena, change->row.name, &held,
                 &ignored) != STORE_OK)
        return true;
    return change->old && text_equal(change->old, held.value);
}

static bool write_pending(struct database *database, struct error *err)
{
    int lock = file_lock(database->lock, true, err);
    if (lock < 0)
        return false;
    struct arena *arena = database->pending_arena;
    struct table_item *items = NULL;
    size_t count = 0;
    for (size_t i = 0; i < database->pending_count; i++) {
        const struct row *row = &database->pending[i].row;
        if (still_applies(database, &database->pending[i]))
            APPEND(arena, items, count, (struct table_item){row->name, row_pack(arena, row)});
    }
    enum store_status status = count ? table_put(database->path, items, count, err) : STORE_OK;
    if (status == STORE_DAMAGED && recover(database, err))
        status = table_put(database->path, items, count, err);
    close(lock);
    return status == STORE_OK;
}

static bool flush(struct database *database, struct error *err)
{
    if (!database->pending_count)
        return true;
    bool ok = write_pending(database, err);
    arena_free(database->pending_arena);
    database->pending_count = 0;
    return ok;
}

static bool check_writable(const struct database *database, struct error *err)
{
    return database->writable ||
           error_set(err, "cannot write %s: the cache is read-only", database->path);
}

static bool add_change(struct database *database, struct change change, struct error *err)
{
    if (!check_writable(database, err))
        return false;
    if (!database->pending_count) {
        database->pending_arena = arena_new();
        database->pending = NULL;
    }
    struct arena *arena = database->pending_arena;
    change.row.name = arena_strdup(arena, change.row.name);
    change.row.value = arena_strdup(arena, change.row.value);
    change.row.used = time(NULL);
    change.old = change.old ? arena_strdup(arena, change.old) : NULL;
    APPEND(arena, database->pending, database->pending_count, change);
    return (database->gathering && database->pending_count < MOST_PENDING) || flush(database, err);
}

bool database_put(struct database *database, struct row row, struct error *err)
{
    return add_change(database, (struct change){.row = row}, err);
}

bool database_replace(struct database *database, struct row row, const char *old, struct error *err)
{
    return add_change(database, (struct change){row, true, old}, err);
}

void database_gather(struct database *database)
{
    database->gathering++;
}

bool database_commit(struct database *database, struct error *err)
{
    database->gathering--;
    return flush(database, err);
}

static int compare_names(const void *a, const void *b)
{
    return strcmp(*(const char *const *)a, *(const char *const *)b);
}

static bool is_among(const char *name, struct strings sorted)
{
    return sorted.count && bsearch(&name, sorted.items, sorted.count, sizeof name, compare_names);
}

static bool copy_to_draft(const struct database *database, struct strings names,
                          struct strings dropped, long long listed, struct error *err)
{
    struct arena *arena = arena_new();
    struct table_item *items = arena_alloc(arena, names.count, sizeof *items);
    size_t count = 0;
    bool ok = true;
    for (size_t i = 0; ok && i < names.count; i++) {
        struct buffer bytes = {0};
        ok = table_get(database->path, names.items[i], &bytes, err) != STORE_FAILED;
        const char *record = buffer_finish(&bytes, arena);
        struct row row;
        if (row_unpack(names.items[i], record, &row) &&
            (row.used > listed || !is_among(row.name, dropped)))
            items[count++] = (struct table_item){row.name, record};
    }
    ok = ok && (!count || table_put(database->draft, items, count, err) == STORE_OK);
    arena_free(arena);
    return ok;
}

static bool rewrite(struct database *database, struct strings dropped, long long listed,
                    struct error *err)
{
    struct arena *arena = arena_new();
    struct strings all;
    struct reading reading = {.name = "", .arena = arena, .names = &all};
    bool ok = read_or_recover(database, reading, err) == STORE_OK &&
              file_write(database->draft, "", 0, err);
    for (size_t first = 0; ok && first < all.count; first += MOST_PENDING) {
        size_t left = all.count - first;
        struct strings part = {all.items + first, left < MOST_PENDING ? left : MOST_PENDING};
        ok = copy_to_draft(database, part, dropped, listed, err);
    }
    ok = ok && publish_draft(database, err);
    unlink(database->draft);
    arena_free(arena);
    return ok;
}

bool database_drop(struct database *database, struct strings names, long long listed,
                   struct error *err)
{
    int lock = check_writable(database, err) ? file_lock(database->lock, true, err) : -1;
    if (lock < 0)
        return false;
    bool ok = rewrite(database, names, listed, err);
    close(lock);
    return ok;
}

bool database_was_damaged(const struct database *database)
{
    return database->was_damaged;
}

static bool may_write(const char *path)
{
    return eaccess(path, W_OK) == 0 || errno == ENOENT;
}

struct database *database_open(struct arena *arena, const char *folder, bool *writable,
                               struct notes notes)
{
    struct database *database = arena_alloc(arena, 1, sizeof *database);
    database->path = path_join(arena, folder, DATABASE_FILE);
    database->draft = path_join(arena, folder, DATABASE_FILE ".new");
    database->lock = path_join(arena, folder, "cache-1.lock");
    database->notes = notes;

    footprint_ask(FOOTPRINT_FILE, database->path);
    struct error ignored;
    *writable = *writable && file_make_folders(folder, &ignored) && may_write(folder) &&
                may_write(database->path);
    database->writable = *writable;
    return database;
}
