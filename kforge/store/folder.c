/* A folder as a store. It takes no lock and only ever renames finished files into place, which is
 * what network file systems do reliably. */
#include "store/store.h"

#include "base/file.h"
#include "store/entry.h"

#include <errno.h>
#include <string.h>
#include <sys/stat.h>

struct folder {
    struct store store;
    const char *path;
    bool create;
};

static enum store_status status_of_failure(void)
{
    return errno == EACCES || errno == EROFS ? STORE_DENIED : STORE_FAILED;
}

static enum store_status read_value(const char *path, struct buffer *value, struct error *err)
{
    struct stat info;
    /* Opening a pipe would wait for ever. */
    if (stat(path, &info) == 0 && !S_ISREG(info.st_mode)) {
        (void)error_set(err, "it is no regular file");
        return STORE_DAMAGED;
    }
    if (file_read(path, ENTRY_LIMIT, value, err))
        return STORE_OK;
    return errno == ENOENT ? STORE_MISS : errno == EFBIG ? STORE_DAMAGED : status_of_failure();
}

static bool folder_get(struct store *store, struct strings names, struct store_sink sink,
                       struct error *err)
{
    const struct folder *folder = (struct folder *)store;
    if (!folder->create && !file_is_folder(folder->path))
        return error_set(err, "there is no such folder");

    struct arena *arena = arena_new();
    enum store_status status = STORE_OK;
    for (size_t i = 0; i < names.count && status != STORE_FAILED; i++) {
        struct buffer value = {0};
        status = read_value(path_join(arena, folder->path, names.items[i]), &value, err);
        if (status != STORE_FAILED)
            sink.take(sink.context, i, (struct store_answer){status, &value, err->message});
        buffer_free(&value);
    }
    arena_free(arena);
    return status != STORE_FAILED;
}

static enum store_status folder_put(struct store *store, const char *name, const char *value,
                                    struct error *err)
{
    const struct folder *folder = (struct folder *)store;
    struct arena *arena = arena_new();
    bool ok = file_write(path_join(arena, folder->path, name), value, strlen(value), err);
    enum store_status status = ok ? STORE_OK : status_of_failure();
    arena_free(arena);
    return status;
}

struct store *store_open_folder(struct arena *arena, const char *path, bool create)
{
    static const struct store_ops ops = {.get = folder_get, .put = folder_put};
    struct folder *folder = arena_alloc(arena, 1, sizeof *folder);
    folder->store = (struct store){&ops, arena_strdup(arena, path)};
    folder->path = folder->store.label;
    folder->create = create;
    return &folder->store;
}
