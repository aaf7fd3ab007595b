#include "scan/walk.h"

#include "base/file.h"
#include "base/footprint.h"
#include "scan/index.h"
#include "scan/module.h"

#include <dirent.h>
#include <errno.h>
#include <fcntl.h>
#include <fnmatch.h>
#include <string.h>
#include <unistd.h>

enum { FILES_WORTH_AN_INDEX = 100 };

struct walk {
    struct arena *arena, *scratch; /* the second is rewound after each folder */
    const struct scan_options *options;
    const char *root, *out; /* with their links resolved; the second may be NULL */
    struct strings exclude; /* from the root where they are under it */
    struct index *index;
    size_t file_count;
    struct names seen;
    struct strings folders, links; /* still to visit */
    struct strings found;
};

static const char *shown(const struct walk *walk, const char *path)
{
    const char *relative = source_relative(walk->root, path);
    return relative ? relative : path;
}

static void warn_unreadable(const struct walk *walk, const char *path)
{
    if (errno != ENOENT) /* removed since it was listed */
        note(walk->options->notes, NOTE_WARNING, "cannot scan %s: %s", shown(walk, path),
             strerror(errno));
}

static bool is_excluded(const struct walk *walk, const char *path)
{
    path = shown(walk, path);
    for (size_t i = 0; i < walk->exclude.count; i++)
        if (source_relative(walk->exclude.items[i], path) ||
            fnmatch(walk->exclude.items[i], path, FNM_LEADING_DIR) == 0)
            return true;
    return false;
}

static bool is_new(struct walk *walk, const struct stat *info)
{
    return names_add(walk->arena, &walk->seen,
                     arena_printf(walk->arena, "%llx %llx", (unsigned long long)info->st_dev,
                                  (unsigned long long)info->st_ino));
}

enum finding { FOUND_NOTHING, FOUND_MARKER, FOUND_MARKER_IN_BINARY, FOUND_UNREADABLE };

/* Reads in pieces, and none after one with a zero byte, so huge and binary files cost little.
 * UTF-16 is searched too, so that an annotation in it gets an error and is not lost in silence. */
static enum finding find_marker(int fd)
{
    static const char marker[] = "@kforge", wide_marker[] = "@\0k\0f\0o\0r\0g\0e";
    char piece[64 * 1024];
    bool wide = false;
    for (off_t at = 0;; at += sizeof piece - sizeof wide_marker) {
        ssize_t got = pread(fd, piece, sizeof piece, at);
        if (got < 0)
            return FOUND_UNREADABLE;
        size_t length = (size_t)got;
        wide |= at == 0 && length >= 2 &&
                (memcmp(piece, "\xff\xfe", 2) == 0 || memcmp(piece, "\xfe\xff", 2) == 0);
        bool binary = !wide && memchr(piece, '\0', length);
        if (memmem(piece, length, wide ? wide_marker : marker,
                   (wide ? sizeof wide_marker : sizeof marker) - 1))
            return binary ? FOUND_MARKER_IN_BINARY : FOUND_MARKER;
        if (binary || length < sizeof piece)
            return FOUND_NOTHING;
    }
}

static void visit_file(struct walk *walk, const char *path, const struct stat *info)
{
    walk->file_count++;
    if (!S_ISREG(info->st_mode) || index_knows(walk->index, info))
        return;
    int fd = open(path, O_RDONLY | O_CLOEXEC);
    enum finding finding = fd < 0 ? FOUND_UNREADABLE : find_marker(fd);
    if (finding == FOUND_UNREADABLE)
        warn_unreadable(walk, path);
    else if (finding == FOUND_MARKER_IN_BINARY)
        note(walk->options->notes, NOTE_WARNING,
             "passing over %s and its '@kforge': it holds zero bytes, so it is no text",
             shown(walk, path));
    else if (finding == FOUND_NOTHING && !walk->options->unmarked)
        index_add(walk->index, info);
    else if (is_new(walk, info))
        strings_add(walk->arena, &walk->found, arena_strdup(walk->arena, path));
    if (fd >= 0)
        close(fd);
}

static bool is_source(const char *path)
{
    enum language language;
    return source_language(path, &language) || module_is_file(path);
}

static void visit_entry(struct walk *walk, const char *folder, int fd, const struct dirent *entry)
{
    if (entry->d_name[0] == '.' || (entry->d_type == DT_REG && !is_source(entry->d_name)))
        return;
    const char *path = path_join(walk->scratch, folder, entry->d_name);
    struct stat info;
    if (is_excluded(walk, path))
        return;
    if (fstatat(fd, entry->d_name, &info, AT_SYMLINK_NOFOLLOW) != 0)
        warn_unreadable(walk, path);
    else if (S_ISDIR(info.st_mode) || S_ISLNK(info.st_mode))
        strings_add(walk->arena, S_ISDIR(info.st_mode) ? &walk->folders : &walk->links,
                    arena_strdup(walk->arena, path));
    else if (is_source(path))
        visit_file(walk, path, &info);
}

/* Another project, a Python environment, or what some build of this one emitted. */
static bool is_foreign(const struct walk *walk, const char *folder, int fd)
{
    return (walk->out && text_equal(folder, walk->out)) ||
           faccessat(fd, "kforge.conf", F_OK, 0) == 0 ||
           faccessat(fd, "pyvenv.cfg", F_OK, 0) == 0 ||
           (faccessat(fd, "kforge_kernels.h", F_OK, 0) == 0 &&
            faccessat(fd, "kforge.mk", F_OK, 0) == 0);
}

static void visit_folder(struct walk *walk, const char *folder, bool named)
{
    DIR *listing = opendir(folder);
    if (!listing) {
        warn_unreadable(walk, folder);
        return;
    }
    int fd = dirfd(listing);
    struct stat info;
    struct arena_mark mark = arena_mark(walk->scratch);
    if ((named || !is_foreign(walk, folder, fd)) && fstat(fd, &info) == 0 && is_new(walk, &info))
        for (const struct dirent *entry; (entry = readdir(listing));)
            visit_entry(walk, folder, fd, entry);
    arena_rewind(walk->scratch, mark);
    closedir(listing);
}

static void visit_link(struct walk *walk, const char *path)
{
    const char *real = path_real(walk->arena, path);
    struct stat info;
    if (!real || stat(real, &info) != 0 || is_excluded(walk, real) ||
        source_relative(real, walk->root))
        return;
    if (S_ISDIR(info.st_mode))
        visit_folder(walk, real, false);
    else if (is_source(path))
        visit_file(walk, path, &info);
}

static bool visit_named(struct walk *walk, const char *name, struct error *err)
{
    const char *path = path_real(walk->arena, path_join(walk->arena, walk->root, name));
    struct stat info;
    if (!path || stat(path, &info) != 0 || access(path, R_OK) != 0)
        return error_usage(err, "cannot scan '%s', which `sources` names: %s", name,
                           strerror(errno));
    if (!S_ISDIR(info.st_mode) && !is_source(path))
        return error_usage(
            err, "`sources` names '%s', which is no folder and no C, C++, CUDA or Python file",
            name);
    if (is_excluded(walk, path))
        return true;
    if (S_ISDIR(info.st_mode))
        visit_folder(walk, path, true);
    else
        visit_file(walk, path, &info);
    return true;
}

/* Links come last, so that a file is known by its own path where it has one. */
static void visit_pending(struct walk *walk)
{
    for (size_t folder = 0, link = 0; folder < walk->folders.count || link < walk->links.count;) {
        if (folder < walk->folders.count)
            visit_folder(walk, walk->folders.items[folder++], false);
        else
            visit_link(walk, walk->links.items[link++]);
    }
}

static void add_exclusion(struct walk *walk, const char *pattern)
{
    const char *relative = source_relative(walk->options->root, pattern);
    char *text = path_real(walk->arena, path_join(walk->arena, walk->root, pattern));
    if (text) /* and as it is written too, since it may be a link */
        strings_add(walk->arena, &walk->exclude, shown(walk, text));
    text = arena_strdup(walk->arena, relative ? relative : pattern);
    text += text_starts(text, "./") ? 2 : 0;
    if (text_ends(text, "/"))
        text[strlen(text) - 1] = '\0';
    strings_add(walk->arena, &walk->exclude, text);
}

bool walk_project(struct arena *arena, const struct scan_options *options, struct strings *paths,
                  struct error *err)
{
    footprint_pause();
    struct walk walk = {.arena = arena_new(), .scratch = arena_new(), .options = options};
    walk.root = path_real(walk.arena, options->root);
    walk.root = walk.root ? walk.root : options->root;
    walk.out = options->out ? path_real(walk.arena, options->out) : NULL;
    walk.index = index_open(walk.arena, options->index, time(NULL));
    for (size_t i = 0; i < options->exclude.count; i++)
        add_exclusion(&walk, options->exclude.items[i]);

    bool ok = options->sources.count || visit_named(&walk, ".", err);
    for (size_t i = 0; ok && i < options->sources.count; i++)
        ok = visit_named(&walk, options->sources.items[i], err);
    if (ok)
        visit_pending(&walk);
    struct error failure;
    if (ok && walk.file_count >= FILES_WORTH_AN_INDEX && !index_save(walk.index, &failure))
        note(options->notes, NOTE_DETAIL, "%s", failure.message);

    *paths = (struct strings){0};
    for (size_t i = 0; i < walk.found.count; i++)
        strings_add(arena, paths, arena_strdup(arena, walk.found.items[i]));
    strings_sort(*paths);
    arena_free(walk.scratch);
    arena_free(walk.arena);
    footprint_resume();
    return ok;
}
