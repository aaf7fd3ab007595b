/* database.h: the local store: a table of rows under a lock file.
 *
 * Any call that finds the file damaged sets it aside, with a warning, and goes on with the entries
 * that could be recovered from it. The file's name holds the version of the format. */
#ifndef KFORGE_DATABASE_H
#define KFORGE_DATABASE_H

#include "base/note.h"
#include "store/row.h"
#include "store/store.h"

#define DATABASE_FILE "cache-1.mdb"

/* Without `*writable` it changes and creates nothing; that is also cleared if this user cannot
 * write there. */
struct database *database_open(struct arena *arena, const char *folder, bool *writable,
                               struct notes notes);

/* STORE_DAMAGED is about this row alone. */
enum store_status database_get(struct database *database, struct arena *arena, const char *name,
                               struct row *row, struct error *err);

/* The names that start with `prefix`, in order. */
bool database_list(struct database *database, struct arena *arena, const char *prefix,
                   struct strings *names, struct error *err);

/* Both mark the row as used now. The second does nothing unless the value that it replaces is still
 * `old`, where NULL stands for none that is sound. */
bool database_put(struct database *database, struct row row, struct error *err);
bool database_replace(struct database *database, struct row row, const char *old,
                      struct error *err);

/* Each write waits for the disk, so those between these two calls share a few transactions. Pairs
 * may nest, and each commit writes all that is pending. */
void database_gather(struct database *database);
bool database_commit(struct database *database, struct error *err);

/* Rewrites the file without free pages, damaged rows, and those of the sorted `names` that were not
 * used after `listed`. */
bool database_drop(struct database *database, struct strings names, long long listed,
                   struct error *err);

/* Whether any call so far has found the file damaged. */
bool database_was_damaged(const struct database *database);

#endif
