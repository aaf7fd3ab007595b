/* A folder as a store. It takes no lock and only ever renames finished files into place, which is
 * what network file systems do reliably. */
#include "store/store.h"

#include "base/file.h"
#include "store/entry.h"

#include <errno.h>
#include <sys/stat.h>

struct folder {
    struct store store;
    const char *path;
    bool create;
};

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
    return errno == ENOENT ? STORE_MISS : errno == EFBIG ? STORE_DAMAGED : STORE_FAILED;
}

static enum store_status folder_get(struct store *store, const char *name, struct buffer *value,
                                    struct error *err)
{
    const struct folder *folder = (struct folder *)store;
    if (!folder->create && !file_is_folder(folder->path)) {
        (void)error_set(err, "there is no such folder");
        return STORE_FAILED;
    }
    struct arena *arena = arena_new();
    enum store_status status = read_value(path_join(arena, folder->path, name), value, err);
    arena_free(arena);
    return status;
}

static bool folder_put(struct store *store, const char *name, const struct buffer *value,
                       struct error *err)
{
    const struct folder *folder = (struct folder *)store;
    struct arena *arena = arena_new();
    const char *path = path_join(arena, folder->path, name);
    bool ok = file_write(path, value->data, value->length, err);
    arena_free(arena);
    return ok;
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
