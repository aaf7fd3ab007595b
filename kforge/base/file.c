#include "base/file.h"

#include "base/footprint.h"

#include <dirent.h>
#include <errno.h>
#include <fcntl.h>
#include <ftw.h>
#include <stdlib.h>
#include <string.h>
#include <sys/file.h>
#include <sys/random.h>
#include <sys/stat.h>
#include <unistd.h>

static bool failed(struct error *err, const char *action, const char *path)
{
    int cause = errno;
    (void)error_set(err, "cannot %s %s: %s", action, path, strerror(cause));
    errno = cause;
    return false;
}

static void close_keeping_errno(int fd)
{
    int cause = errno;
    close(fd);
    errno = cause;
}

static bool read_all(int fd, size_t limit, struct buffer *contents)
{
    char chunk[64 * 1024];
    for (size_t total = 0;;) {
        ssize_t got = read(fd, chunk, sizeof chunk);
        if (got == 0)
            return true;
        if (got < 0 && errno == EINTR)
            continue;
        if (got < 0)
            return false;
        total += (size_t)got;
        if (total > limit) {
            errno = EFBIG;
            return false;
        }
        buffer_add(contents, chunk, (size_t)got);
    }
}

bool file_read(const char *path, size_t limit, struct buffer *contents, struct error *err)
{
    footprint_ask(FOOTPRINT_FILE, path);
    int fd = open(path, O_RDONLY | O_CLOEXEC);
    if (fd < 0)
        return failed(err, "read", path);
    bool ok = read_all(fd, limit, contents);
    close_keeping_errno(fd);
    if (!ok && errno == EFBIG) {
        (void)error_set(err, "cannot read %s: it is over the limit of %zu bytes", path, limit);
        errno = EFBIG;
        return false;
    }
    return ok || failed(err, "read", path);
}

bool file_write_all(int fd, const void *bytes, size_t length)
{
    for (const char *at = bytes; length;) {
        ssize_t put = write(fd, at, length);
        if (put < 0 && errno == EINTR)
            continue;
        if (put < 0)
            return false;
        at += put;
        length -= (size_t)put;
    }
    return true;
}

static bool publish(const char *temporary, const char *path, const void *bytes, size_t length)
{
    int fd = open(temporary, O_WRONLY | O_CREAT | O_EXCL | O_CLOEXEC, 0666);
    if (fd < 0)
        return false;
    bool ok = file_write_all(fd, bytes, length);
    ok = close(fd) == 0 && ok && rename(temporary, path) == 0;
    if (!ok) {
        int cause = errno;
        unlink(temporary);
        errno = cause;
    }
    return ok;
}

bool file_write(const char *path, const void *bytes, size_t length, struct error *err)
{
    footprint_spoil();
    /* A random name, since processes in different containers can share a process id. */
    unsigned long long unique;
    if (getrandom(&unique, sizeof unique, 0) < 0)
        return failed(err, "write", path);

    struct arena *arena = arena_new();
    const char *folder = path_folder(arena, path);
    const char *temporary = arena_printf(arena, "%s/.%016llx.tmp", folder, unique);
    bool ok = file_make_folders(folder, err) &&
              (publish(temporary, path, bytes, length) || failed(err, "write", path));
    arena_free(arena);
    return ok;
}

bool file_write_in(struct arena *arena, const char *folder, const char *name, const char *text,
                   struct error *err)
{
    return file_write(arena_printf(arena, "%s/%s", folder, name), text, strlen(text), err);
}

bool file_update(const char *path, const void *bytes, size_t length, bool *changed,
                 struct error *err)
{
    struct buffer old = {0};
    struct error ignored;
    bool same = file_read(path, length, &old, &ignored) && old.length == length &&
                (length == 0 || memcmp(old.data, bytes, length) == 0);
    buffer_free(&old);
    if (changed)
        *changed = !same;
    return same || file_write(path, bytes, length, err);
}

bool file_flush_output(struct error *err)
{
    bool ok = (fflush(stdout) == 0 && !ferror(stdout)) || errno == EPIPE ||
              error_set(err, "cannot write to standard output: %s", strerror(errno));
    clearerr(stdout);
    return ok;
}

bool file_exists(const char *path)
{
    footprint_ask(FOOTPRINT_FILE, path);
    return access(path, F_OK) == 0;
}

bool file_status(const char *path, struct stat *info)
{
    footprint_ask(FOOTPRINT_FILE, path);
    return stat(path, info) == 0;
}

bool file_is_folder(const char *path)
{
    struct stat info;
    return file_status(path, &info) && S_ISDIR(info.st_mode);
}

bool file_make_folders(const char *path, struct error *err)
{
    if (file_is_folder(path))
        return true;
    struct arena *arena = arena_new();
    const char *parent = path_folder(arena, path);
    bool ok = text_equal(parent, path) || file_make_folders(parent, err);
    arena_free(arena);
    if (!ok || mkdir(path, 0777) == 0)
        return ok;
    return (errno == EEXIST && file_is_folder(path)) || failed(err, "make the folder", path);
}

bool file_list(struct arena *arena, const char *folder, struct strings *names, struct error *err)
{
    *names = (struct strings){0};
    footprint_ask(FOOTPRINT_LISTING, folder);
    DIR *listing = opendir(folder);
    if (!listing)
        return failed(err, "list", folder);
    for (const struct dirent *item; (item = readdir(listing));)
        if (!text_equal(item->d_name, ".") && !text_equal(item->d_name, ".."))
            strings_add(arena, names, arena_strdup(arena, item->d_name));
    closedir(listing);
    strings_sort(*names);
    return true;
}

static int remove_one(const char *path, const struct stat *info, int kind, struct FTW *walk)
{
    (void)info, (void)kind, (void)walk;
    remove(path);
    return 0;
}

void file_remove_tree(const char *path)
{
    footprint_spoil();
    nftw(path, remove_one, 16, FTW_DEPTH | FTW_PHYS);
}

int file_lock(const char *path, bool wait, struct error *err)
{
    /* Opening before creating lets users lock a file that another made in a sticky folder. */
    int fd = open(path, O_RDWR | O_CLOEXEC);
    if (fd < 0 && errno == EACCES)
        fd = open(path, O_RDONLY | O_CLOEXEC);
    if (fd < 0 && errno == ENOENT)
        fd = open(path, O_RDWR | O_CREAT | O_NOFOLLOW | O_CLOEXEC, 0666);

    while (fd >= 0 && flock(fd, LOCK_EX | (wait ? 0 : LOCK_NB)) != 0) {
        if (errno != EINTR) {
            close_keeping_errno(fd);
            fd = -1;
        }
    }
    if (fd < 0)
        failed(err, "lock", path);
    return fd;
}

char *path_join(struct arena *arena, const char *folder, const char *name)
{
    if (name[0] == '/' || !folder[0])
        return arena_strdup(arena, name);
    return arena_printf(arena, "%s%s%s", folder, text_ends(folder, "/") ? "" : "/", name);
}

char *path_folder(struct arena *arena, const char *path)
{
    const char *slash = strrchr(path, '/');
    if (!slash)
        return arena_strdup(arena, ".");
    return arena_strndup(arena, path, slash == path ? 1 : (size_t)(slash - path));
}

const char *path_name(const char *path)
{
    const char *slash = strrchr(path, '/');
    return slash ? slash + 1 : path;
}

char *path_real(struct arena *arena, const char *path)
{
    footprint_ask(FOOTPRINT_LINKS, path);
    char *real = realpath(path, NULL);
    char *copy = real ? arena_strdup(arena, real) : NULL;
    free(real);
    return copy;
}

static bool is_program(const char *path)
{
    return !file_is_folder(path) && access(path, X_OK) == 0;
}

char *path_find_program(struct arena *arena, const char *program)
{
    if (strchr(program, '/'))
        return is_program(program) ? arena_strdup(arena, program) : NULL;

    const char *search = getenv("PATH");
    struct strings folders = text_split(arena, search ? search : "/usr/bin:/bin", ":");
    for (size_t i = 0; i < folders.count; i++) {
        char *path = path_join(arena, folders.items[i], program);
        if (is_program(path))
            return path;
    }
    return NULL;
}
