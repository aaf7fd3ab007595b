/* table.h: one LMDB file of values by name; the adapter for LMDB.
 *
 * Each call maps the file afresh, which costs some tens of microseconds. In return no handle
 * crosses a fork or outlives a file that was replaced, and others' growth needs no handling. LMDB's
 * own locks are off: they fail in a read-only folder and between containers that share a process
 * id. So the caller keeps a put apart from every other call.
 *
 * STORE_DAMAGED is about the whole file. While a call runs, it handles the signals by which LMDB
 * reports a bad page, so only one thread may call at a time. */
#ifndef KFORGE_TABLE_H
#define KFORGE_TABLE_H

#include "store/store.h"

/* Appends to `value`. An absent file is a miss. */
enum store_status table_get(const char *path, const char *name, struct buffer *value,
                            struct error *err);

/* The names that start with `prefix`, in order. */
enum store_status table_list(const char *path, const char *prefix, struct arena *arena,
                             struct strings *names, struct error *err);

struct table_item {
    const char *name, *value;
};

/* On STORE_OK all the values are on the disk, and otherwise none. */
enum store_status table_put(const char *path, const struct table_item *items, size_t count,
                            struct error *err);

#endif
