/* file.h: whole files, folders, paths and locks. Errors name the path and the system's reason. */
#ifndef KFORGE_FILE_H
#define KFORGE_FILE_H

#include "base/buffer.h"
#include "base/error.h"
#include "base/text.h"

#include <sys/stat.h>

/* Appends the file to `contents`, and refuses one over `limit` bytes. After a failure errno is
 * still the cause: ENOENT for an absent file, EFBIG past the limit. */
bool file_read(const char *path, size_t limit, struct buffer *contents, struct error *err);

/* Publishes the file by renaming a finished temporary, making its folders first. */
bool file_write(const char *path, const void *bytes, size_t length, struct error *err);

/* The same for a text, as the file `name` in `folder`, even if the name starts with a slash. */
bool file_write_in(struct arena *arena, const char *folder, const char *name, const char *text,
                   struct error *err);

/* Leaves a file that already holds these bytes untouched. `changed` may be NULL. */
bool file_update(const char *path, const void *bytes, size_t length, bool *changed,
                 struct error *err);

/* Writes everything, across short writes and signals. Sets errno on failure. */
bool file_write_all(int fd, const void *bytes, size_t length);

/* Flushes standard output. A reader that left early, as `head` does, is no failure. */
bool file_flush_output(struct error *err);

bool file_exists(const char *path);
/* stat, which follows links. */
bool file_status(const char *path, struct stat *info);
bool file_is_folder(const char *path);
bool file_make_folders(const char *path, struct error *err);

/* The names in a folder, sorted, without "." and "..". */
bool file_list(struct arena *arena, const char *folder, struct strings *names, struct error *err);

/* Removes a file or a tree, as far as it can, without following links. */
void file_remove_tree(const char *path);

/* Takes an exclusive lock on `path`, which is created if need be. Returns a descriptor that holds
 * the lock until it is closed or the process dies, or -1. Without `wait`, a lock that someone else
 * holds fails with errno EWOULDBLOCK. */
int file_lock(const char *path, bool wait, struct error *err);

/* `name` under `folder`, or `name` itself if it is absolute. */
char *path_join(struct arena *arena, const char *folder, const char *name);
char *path_folder(struct arena *arena, const char *path);
const char *path_name(const char *path);
/* Absolute, with links resolved; NULL if it does not exist. */
char *path_real(struct arena *arena, const char *path);
/* Where a shell would find `program`, or NULL. */
char *path_find_program(struct arena *arena, const char *program);

#endif
