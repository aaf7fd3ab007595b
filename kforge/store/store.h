/* store.h: a remote place that keeps values by name. What is kept, and where, is cache.h's
 * business. */
#ifndef KFORGE_STORE_H
#define KFORGE_STORE_H

#include "base/buffer.h"
#include "base/error.h"
#include "base/text.h"

struct address;

enum store_status {
    STORE_OK,
    STORE_MISS,
    STORE_DAMAGED, /* this value is unusable, and a put replaces it */
    STORE_DENIED,  /* we may not; S3 also says so of a name that it lacks */
    STORE_FAILED,  /* the store itself did not work */
};

/* The first member of a back end, which lives in the arena that it was opened with. */
struct store {
    const struct store_ops *ops;
    const char *label; /* for messages; holds no secret */
};

/* Borrowed for the call of the sink. */
struct store_answer {
    enum store_status status; /* never STORE_FAILED */
    const struct buffer *value;
    const char *why; /* it is damaged or denied */
};

struct store_sink {
    void (*take)(void *context, size_t index, struct store_answer answer);
    void *context;
};

/* A name is a short relative path that kforge made up, such as "ac/" and 64 hex digits. A value has
 * at most ENTRY_LIMIT bytes. */
struct store_ops {
    /* Answers for each name, in any order, until the store fails. */
    bool (*get)(struct store *store, struct strings names, struct store_sink sink,
                struct error *err);
    /* A reader sees the old value or the new one, however the writer ends. */
    enum store_status (*put)(struct store *store, const char *name, const char *value,
                             struct error *err);
    void (*close)(struct store *store); /* may be NULL */
};

/* One file a value. With `create`, a folder that does not exist is empty rather than a failure. */
struct store *store_open_folder(struct arena *arena, const char *path, bool create);

/* GET and PUT, to a web server or S3. It fails once its slow answers have taken `timeout` seconds
 * in all. If `patient`, only a silence of that length is a failure. */
struct store *store_open_web(struct arena *arena, const struct address *address, double timeout,
                             bool patient);

#endif
