/* store.h: a place that keeps values by name. What is kept, and where, is cache.h's business. */
#ifndef KFORGE_STORE_H
#define KFORGE_STORE_H

#include "base/buffer.h"
#include "base/error.h"
#include "base/note.h"

enum store_status {
    STORE_OK,
    STORE_MISS,
    STORE_DAMAGED, /* this value is unusable, and a put replaces it; the error says why */
    STORE_FAILED,  /* the store itself did not work */
};

/* The first member of a back end, which lives in the arena that it was opened with. */
struct store {
    const struct store_ops *ops;
    const char *label; /* for messages; holds no secret */
};

/* A name is a short relative path that kforge made up, such as "ac/" and 64 hex digits. A value has
 * at most ENTRY_LIMIT bytes. */
struct store_ops {
    /* On STORE_OK, the value has been appended to `value`. */
    enum store_status (*get)(struct store *store, const char *name, struct buffer *value,
                             struct error *err);
    /* A reader sees the old value or the new one, however the writer ends. */
    bool (*put)(struct store *store, const char *name, const struct buffer *value,
                struct error *err);
};

/* The local LMDB database in `folder`. Without `*writable` it changes and creates nothing;
 * that is also cleared if this user cannot write there. */
struct store *store_open_database(struct arena *arena, const char *folder, bool *writable,
                                  struct notes notes);

/* One file a value. With `create`, a folder that does not exist is empty rather than a failure. */
struct store *store_open_folder(struct arena *arena, const char *path, bool create);

#endif
