#include "store/upkeep.h"

#include "base/file.h"
#include "store/interior.h"

#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <time.h>
#include <unistd.h>

#define JOURNALS "journals"

/* The folders whose members can all be made again. */
static const char *const disposable[] = {JOURNALS, "harness", "index"};

/* A row, or a member of one of those folders. */
struct article {
    const char *folder; /* NULL for a row */
    const char *name;
    double bytes;
    long long used;
};

struct articles {
    struct article *items;
    size_t count;
};

/* Adds a file or a tree to the article, without following links. */
static void measure(const char *path, struct article *article)
{
    struct stat info;
    if (lstat(path, &info) != 0)
        return;
    article->used = info.st_mtime > article->used ? info.st_mtime : article->used;
    if (!S_ISDIR(info.st_mode)) {
        article->bytes += (double)info.st_size;
        return;
    }
    struct arena *arena = arena_new();
    struct strings names;
    struct error ignored;
    file_list(arena, path, &names, &ignored);
    for (size_t i = 0; i < names.count; i++)
        measure(path_join(arena, path, names.items[i]), article);
    arena_free(arena);
}

static double bytes_of(const struct cache *cache, struct arena *arena, const char *name)
{
    struct article article = {0};
    measure(path_join(arena, cache->folder, name), &article);
    return article.bytes;
}

bool upkeep_stats(struct cache *cache, struct upkeep_stats *stats, struct error *err)
{
    struct arena *arena = arena_new();
    struct strings names = {0};
    bool ok = database_list(cache->database, arena, ENTRY_PREFIX, &names, err);
    *stats = (struct upkeep_stats){
        .entries = names.count,
        .database_bytes = bytes_of(cache, arena, DATABASE_FILE),
        .journal_bytes = bytes_of(cache, arena, JOURNALS),
        .all_bytes = bytes_of(cache, arena, "."),
        .counters = counters_read(cache->folder),
    };
    arena_free(arena);
    return ok;
}

static void visit_row(struct cache *cache, struct arena *arena, const char *name,
                      holding_visitor *visit, void *context)
{
    struct row row;
    struct error err;
    const struct copy *copy = local_read(cache, arena, name, &row, &err);
    if (!copy) {
        note(cache->notes, NOTE_WARNING, "passing over %s: %s", name, err.message);
        return;
    }
    visit(context, &(struct holding){
                       .entry = &copy->entry,
                       .bytes = strlen(row.value),
                       .used = row.used,
                       .foreign = row.foreign,
                       .revoked = !cache_check_not_revoked(cache, arena, &copy->entry, &err),
                       .signers = keyring_signers(arena, copy->text),
                   });
}

bool upkeep_list(struct cache *cache, holding_visitor *visit, void *context, struct error *err)
{
    struct arena *arena = arena_new();
    struct strings names;
    bool ok = database_list(cache->database, arena, ENTRY_PREFIX, &names, err);
    for (size_t i = 0; ok && i < names.count; i++) {
        struct arena_mark mark = arena_mark(arena);
        visit_row(cache, arena, names.items[i], visit, context);
        arena_rewind(arena, mark);
    }
    arena_free(arena);
    return ok;
}

/* A row that has gone since it was listed is another run's doing, and no damage. */
static enum store_status check_row(struct cache *cache, const char *name, struct error *err)
{
    struct arena *arena = arena_new();
    struct row row;
    enum store_status status = database_get(cache->database, arena, name, &row, err);
    if (status == STORE_OK && text_starts(name, ENTRY_PREFIX) &&
        !local_read(cache, arena, name, &row, err))
        status = STORE_DAMAGED;
    if (status == STORE_DAMAGED)
        note(cache->notes, NOTE_WARNING, "the record %s is damaged: %s",
             text_printable(arena, name), err->message);
    arena_free(arena);
    return status;
}

bool upkeep_check(struct cache *cache, struct upkeep_findings *findings, struct error *err)
{
    struct arena *arena = arena_new();
    struct strings names, damaged = {0};
    long long listed = time(NULL);
    *findings = (struct upkeep_findings){0};
    bool ok = database_list(cache->database, arena, "", &names, err);
    for (size_t i = 0; ok && i < names.count; i++) {
        enum store_status status = check_row(cache, names.items[i], err);
        if (status == STORE_DAMAGED)
            strings_add(arena, &damaged, names.items[i]);
        findings->entries += status == STORE_OK && text_starts(names.items[i], ENTRY_PREFIX);
        ok = status != STORE_FAILED;
    }
    if (ok && damaged.count && cache->writable)
        ok = database_drop(cache->database, damaged, listed, err);
    findings->mended = cache->writable;
    findings->damaged = damaged.count;
    findings->file_was_damaged = database_was_damaged(cache->database);
    arena_free(arena);
    return ok;
}

static bool add_rows(struct cache *cache, struct arena *arena, struct articles *articles,
                     struct error *err)
{
    struct strings names;
    if (!database_list(cache->database, arena, "", &names, err))
        return false;
    for (size_t i = 0; i < names.count; i++) {
        struct arena_mark mark = arena_mark(arena);
        struct row row = {.value = ""};
        if (database_get(cache->database, arena, names.items[i], &row, err) == STORE_FAILED)
            return false;
        struct article article = {NULL, names.items[i], (double)strlen(row.value), row.used};
        arena_rewind(arena, mark);
        APPEND(arena, articles->items, articles->count, article);
    }
    return true;
}

/* A project chooses cache_dir, which may be a folder with other things in it. Each of ours is named
 * after a hash. */
static bool is_ours(struct arena *arena, const char *name)
{
    struct hash hash;
    return hash_parse(arena_strndup(arena, name, strcspn(name, "-")), &hash);
}

static void add_members(const struct cache *cache, struct arena *arena, const char *folder,
                        struct articles *articles)
{
    const char *path = path_join(arena, cache->folder, folder);
    struct strings names;
    struct error ignored;
    file_list(arena, path, &names, &ignored);
    for (size_t i = 0; i < names.count; i++) {
        if (!is_ours(arena, names.items[i]))
            continue;
        struct article article = {.folder = folder, .name = names.items[i]};
        measure(path_join(arena, path, article.name), &article);
        APPEND(arena, articles->items, articles->count, article);
    }
}

/* Of things that are equally old, entries go last: they cost the most to make again. */
static int compare_ages(const void *left, const void *right)
{
    const struct article *a = left, *b = right;
    if (a->used != b->used)
        return a->used < b->used ? -1 : 1;
    return text_starts(a->name, ENTRY_PREFIX) - text_starts(b->name, ENTRY_PREFIX);
}

/* A journal is called KEY-ARCH-SHAPE, and goes only under its key's lock. */
static bool remove_member(struct cache *cache, struct arena *arena, const struct article *article)
{
    if (cache->read_only)
        return true;
    int lock = -1;
    const char *arch = article->name + HASH_DIGITS, *shape = strrchr(article->name, '-');
    if (text_equal(article->folder, JOURNALS) && shape > arch) {
        struct hash key;
        struct error ignored;
        hash_parse(arena_strndup(arena, article->name, HASH_DIGITS), &key);
        arch = arena_strndup(arena, arch + 1, (size_t)(shape - arch - 1));
        if ((lock = cache_lock_key(cache, key, arch, false, &ignored)) < 0)
            return false;
    }
    file_remove_tree(
        arena_printf(arena, "%s/%s/%s", cache->folder, article->folder, article->name));
    if (lock >= 0)
        close(lock);
    return true;
}

/* Returns the rows to drop. */
static struct strings remove_oldest(struct cache *cache, struct arena *arena,
                                    struct articles articles, struct upkeep_limits limits,
                                    struct upkeep_trimming *trimming)
{
    for (size_t i = 0; i < articles.count; i++)
        trimming->kept_bytes += articles.items[i].bytes;
    if (articles.count)
        qsort(articles.items, articles.count, sizeof *articles.items, compare_ages);

    struct strings rows = {0};
    double now = (double)time(NULL);
    for (size_t i = 0; i < articles.count; i++) {
        const struct article *article = &articles.items[i];
        bool goes = (limits.seconds > 0 && now - (double)article->used > limits.seconds) ||
                    (limits.bytes > 0 && trimming->kept_bytes > limits.bytes);
        if (!goes || (article->folder && !remove_member(cache, arena, article)))
            continue;
        if (!article->folder)
            strings_add(arena, &rows, article->name);
        ++*(text_starts(article->name, ENTRY_PREFIX) ? &trimming->entries : &trimming->others);
        trimming->kept_bytes -= article->bytes;
        trimming->freed_bytes += article->bytes;
    }
    strings_sort(rows);
    return rows;
}

bool upkeep_trim(struct cache *cache, struct upkeep_limits limits, struct upkeep_trimming *trimming,
                 struct error *err)
{
    if (!cache->writable && !cache->read_only)
        return error_set(err, "cannot trim the cache in %s, which is read-only", cache->folder);
    struct arena *arena = arena_new();
    struct articles articles = {0};
    long long listed = time(NULL);
    *trimming = (struct upkeep_trimming){0};
    bool ok = add_rows(cache, arena, &articles, err);
    for (size_t i = 0; i < COUNT_OF(disposable); i++)
        add_members(cache, arena, disposable[i], &articles);
    if (ok) {
        struct strings rows = remove_oldest(cache, arena, articles, limits, trimming);
        ok = cache->read_only || database_drop(cache->database, rows, listed, err);
    }
    arena_free(arena);
    return ok;
}
