#include "store/table.h"

#include "store/entry.h"

#include <errno.h>
#include <lmdb.h>
#include <setjmp.h>
#include <signal.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/stat.h>
#include <unistd.h>

enum {
    FIRST_ROOM = 1 << 20, /* mapped beyond the file's end; doubled while a value does not fit */
    LONGEST_NAME = 511,
    LONGEST_VALUE = 2 * ENTRY_LIMIT,
};

struct request {
    const char *path;
    int (*work)(struct request *request, MDB_dbi table);
    const char *name; /* to get, or the prefix to list */
    struct buffer *got;
    struct arena *arena;
    struct strings *names;
    const struct table_item *items; /* NULL unless it writes */
    size_t item_count;

    size_t file_size, room;
    MDB_env *env;
    MDB_txn *txn;
    MDB_cursor *cursor;
};

static size_t size_of_file(const char *path)
{
    struct stat info;
    return stat(path, &info) == 0 ? (size_t)info.st_size : 0;
}

static size_t size_in_use(MDB_env *env)
{
    MDB_envinfo info;
    MDB_stat pages;
    mdb_env_info(env, &info);
    mdb_env_stat(env, &pages);
    return (info.me_last_pgno + 1) * pages.ms_psize;
}

static bool can_map(size_t size)
{
    void *map = mmap(NULL, size, PROT_NONE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
    return map != MAP_FAILED && munmap(map, size) == 0;
}

/* LMDB trusts every page, so a damaged one ends in a fault or a failed assertion. */
static sigjmp_buf escape;

static void escape_signal(int number)
{
    siglongjmp(escape, number);
}

static void escape_assertion(MDB_env *env, const char *message)
{
    (void)env, (void)message;
    siglongjmp(escape, SIGABRT);
}

static int begin(struct request *request, MDB_dbi *table)
{
    unsigned mode = request->items ? 0 : MDB_RDONLY;
    int code = mdb_env_create(&request->env);
    if (code)
        return code;
    mdb_env_set_assert(request->env, escape_assertion);
    mdb_env_set_mapsize(request->env, request->file_size + request->room);
    code = mdb_env_open(request->env, request->path, MDB_NOSUBDIR | MDB_NOLOCK | mode, 0666);
    /* A damaged first page can ask for a map of any size. */
    if (code == ENOMEM && can_map(request->file_size + request->room))
        return MDB_INVALID;
    if (code)
        return code;
    if (size_in_use(request->env) > size_of_file(request->path))
        return MDB_PAGE_NOTFOUND;
    code = mdb_txn_begin(request->env, NULL, mode, &request->txn);
    return code ? code : mdb_dbi_open(request->txn, NULL, 0, table);
}

static MDB_val value_of(const char *text)
{
    return (MDB_val){strlen(text), (void *)text};
}

static int get(struct request *request, MDB_dbi table)
{
    MDB_val name = value_of(request->name), value;
    int code = mdb_get(request->txn, table, &name, &value);
    if (code)
        return code;
    if (value.mv_size > LONGEST_VALUE || value.mv_size > request->file_size)
        return MDB_CORRUPTED;
    buffer_add(request->got, value.mv_data, value.mv_size);
    return 0;
}

/* Names that do not rise are damage, and might go round for ever. */
static int take_name(struct request *request, MDB_val found)
{
    struct strings *names = request->names;
    if (found.mv_size > LONGEST_NAME)
        return MDB_CORRUPTED;
    const char *name = arena_strndup(request->arena, found.mv_data, found.mv_size);
    if (names->count && strcmp(names->items[names->count - 1], name) >= 0)
        return MDB_CORRUPTED;
    if (!text_starts(name, request->name))
        return MDB_NOTFOUND;
    strings_add(request->arena, names, name);
    return 0;
}

static int list(struct request *request, MDB_dbi table)
{
    MDB_val name = value_of(request->name);
    bool all = name.mv_size == 0;
    MDB_stat counts;
    int code = mdb_cursor_open(request->txn, table, &request->cursor);
    for (MDB_cursor_op move = all ? MDB_FIRST : MDB_SET_RANGE; !code; move = MDB_NEXT) {
        code = mdb_cursor_get(request->cursor, &name, NULL, move);
        code = code ? code : take_name(request, name);
    }
    if (code != MDB_NOTFOUND || (code = mdb_stat(request->txn, table, &counts)))
        return code;
    return all && counts.ms_entries != request->names->count ? MDB_CORRUPTED : 0;
}

static int put(struct request *request, MDB_dbi table)
{
    int code = 0;
    for (size_t i = 0; i < request->item_count && !code; i++) {
        MDB_val name = value_of(request->items[i].name), value = value_of(request->items[i].value);
        code = mdb_put(request->txn, table, &name, &value, 0);
    }
    if (code)
        return code;

    /* LMDB does not write a last page that it has freed again, which would look like truncation.
     * So the file is long enough before the commit, whenever we are killed. */
    if (truncate(request->path, (off_t)(request->file_size + request->room)) != 0)
        return errno;
    code = mdb_txn_commit(request->txn);
    request->txn = NULL;
    bool trimmed = truncate(request->path, (off_t)size_in_use(request->env)) == 0;
    return code || trimmed ? code : errno;
}

static int transact(struct request *request)
{
    if (sigsetjmp(escape, true))
        return MDB_CORRUPTED;
    MDB_dbi table;
    int code = begin(request, &table);
    return code ? code : request->work(request, table);
}

static int attempt(struct request request)
{
    static const int faults[] = {SIGBUS, SIGSEGV, SIGFPE};
    struct sigaction before[COUNT_OF(faults)];
    for (size_t i = 0; i < COUNT_OF(faults); i++)
        sigaction(faults[i], &(struct sigaction){.sa_handler = escape_signal}, &before[i]);
    int code = transact(&request);
    for (size_t i = 0; i < COUNT_OF(faults); i++)
        sigaction(faults[i], &before[i], NULL);

    if (request.cursor)
        mdb_cursor_close(request.cursor);
    if (request.txn)
        mdb_txn_abort(request.txn);
    if (request.env)
        mdb_env_close(request.env);
    return code;
}

static enum store_status run(struct request request, struct error *err)
{
    request.file_size = size_of_file(request.path);
    if (!request.items && !request.file_size)
        return STORE_MISS;

    int code = MDB_MAP_FULL;
    for (request.room = FIRST_ROOM; code == MDB_MAP_FULL; request.room *= 2)
        code = attempt(request);
    if (code == 0 || (code == MDB_NOTFOUND && !request.items))
        return code ? STORE_MISS : STORE_OK;

    /* LMDB's own codes are negative; the system's are not. */
    if (code < 0) {
        (void)error_set(err, "%s is damaged (%s)", request.path, mdb_strerror(code));
        return STORE_DAMAGED;
    }
    (void)error_set(err, "cannot %s %s: %s", request.items ? "write" : "read", request.path,
                    mdb_strerror(code));
    return STORE_FAILED;
}

enum store_status table_get(const char *path, const char *name, struct buffer *value,
                            struct error *err)
{
    return run((struct request){.path = path, .work = get, .name = name, .got = value}, err);
}

enum store_status table_list(const char *path, const char *prefix, struct arena *arena,
                             struct strings *names, struct error *err)
{
    *names = (struct strings){0};
    struct request request = {
        .path = path, .work = list, .name = prefix, .arena = arena, .names = names};
    enum store_status status = run(request, err);
    return status == STORE_MISS ? STORE_OK : status;
}

enum store_status table_put(const char *path, const struct table_item *items, size_t count,
                            struct error *err)
{
    return run((struct request){.path = path, .work = put, .items = items, .item_count = count},
               err);
}
