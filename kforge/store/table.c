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
    LONGEST_VALUE = 2 * ENTRY_LIMIT,
};

struct request {
    const char *path;
    MDB_val name;
    const struct buffer *put; /* NULL for a get */
    struct buffer *got;
    size_t file_size, room;
    MDB_env *env;
    MDB_txn *txn;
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
    unsigned mode = request->put ? 0 : MDB_RDONLY;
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

static int get(struct request *request, MDB_dbi table)
{
    MDB_val value;
    int code = mdb_get(request->txn, table, &request->name, &value);
    if (code)
        return code;
    if (value.mv_size > LONGEST_VALUE || value.mv_size > request->file_size)
        return MDB_CORRUPTED;
    buffer_add(request->got, value.mv_data, value.mv_size);
    return 0;
}

static int put(struct request *request, MDB_dbi table)
{
    MDB_val value = {request->put->length, request->put->data};
    int code = mdb_put(request->txn, table, &request->name, &value, 0);
    if (code)
        return code;
    code = mdb_txn_commit(request->txn);
    request->txn = NULL;
    if (code)
        return code;
    /* LMDB does not write a last page that it has freed again, which would look like truncation. */
    size_t used = size_in_use(request->env);
    return used > size_of_file(request->path) && truncate(request->path, (off_t)used) ? errno : 0;
}

static int transact(struct request *request)
{
    if (sigsetjmp(escape, true))
        return MDB_CORRUPTED;
    MDB_dbi table;
    int code = begin(request, &table);
    return code ? code : request->put ? put(request, table) : get(request, table);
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

    if (request.txn)
        mdb_txn_abort(request.txn);
    if (request.env)
        mdb_env_close(request.env);
    return code;
}

static enum store_status run(struct request request, const char *name, struct error *err)
{
    request.name = (MDB_val){strlen(name), (void *)name};
    request.file_size = size_of_file(request.path);
    if (!request.put && !request.file_size)
        return STORE_MISS;

    int code = MDB_MAP_FULL;
    for (request.room = FIRST_ROOM; code == MDB_MAP_FULL; request.room *= 2)
        code = attempt(request);
    if (code == 0 || (code == MDB_NOTFOUND && !request.put))
        return code ? STORE_MISS : STORE_OK;

    /* LMDB's own codes are negative; the system's are not. */
    if (code < 0) {
        (void)error_set(err, "%s is damaged (%s)", request.path, mdb_strerror(code));
        return STORE_DAMAGED;
    }
    (void)error_set(err, "cannot %s %s: %s", request.put ? "write" : "read", request.path,
                    mdb_strerror(code));
    return STORE_FAILED;
}

enum store_status table_get(const char *path, const char *name, struct buffer *value,
                            struct error *err)
{
    return run((struct request){.path = path, .got = value}, name, err);
}

enum store_status table_put(const char *path, const char *name, const struct buffer *value,
                            struct error *err)
{
    return run((struct request){.path = path, .put = value}, name, err);
}
