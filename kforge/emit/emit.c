#include "emit/emit.h"

#include "base/file.h"
#include "emit/archive.h"
#include "emit/dropin.h"
#include "emit/output.h"

#include <errno.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

/* The manifest is this line, and then the name of each emitted file on a line of its own. */
#define MANIFEST_HEAD "kforge emitted 1\n"
#define MANIFEST OUTPUT_STATE "/manifest"

enum { LARGEST_FILE = 1 << 28 };

static const char *read_if_possible(struct arena *arena, const char *path)
{
    struct buffer contents = {0};
    struct error ignored;
    file_read(path, LARGEST_FILE, &contents, &ignored);
    return buffer_finish(&contents, arena);
}

static bool bears_mark(struct arena *arena, const char *path)
{
    struct arena_mark before = arena_mark(arena);
    const char *text = read_if_possible(arena, path), *mark = strstr(text, OUTPUT_MARK);
    bool marked = mark && (size_t)(mark - text) < strcspn(text, "\n");
    arena_rewind(arena, before);
    return marked;
}

/* An empty file is what a power cut leaves of ours, and holds nothing to lose. */
static bool is_foreign(struct arena *arena, const char *path)
{
    struct stat info;
    return file_status(path, &info) &&
           (!S_ISREG(info.st_mode) || (info.st_size && !bears_mark(arena, path)));
}

static bool check_places(struct arena *arena, const char *out, struct outputs outputs,
                         struct error *err)
{
    for (size_t i = 0; i < outputs.count; i++) {
        const char *path = path_join(arena, out, outputs.items[i].name);
        if (is_foreign(arena, path))
            return error_usage(err,
                               "%s was not written by kforge, and is in the way; move it, or set "
                               "'out' to another folder",
                               path);
    }
    return true;
}

/* The mark alone is not enough to go by: a user's copy of a winner has it too. */
static bool remove_stale(struct arena *arena, const char *out, struct strings names,
                         size_t *changed, struct error *err)
{
    const char *manifest = read_if_possible(arena, path_join(arena, out, MANIFEST));
    if (!text_starts(manifest, MANIFEST_HEAD))
        return true;
    struct strings earlier = text_split(arena, manifest + strlen(MANIFEST_HEAD), "\n");
    for (size_t i = 0; i < earlier.count; i++) {
        const char *name = earlier.items[i], *path = path_join(arena, out, name);
        if (strings_has(names, name) || strchr(name, '/') || !bears_mark(arena, path))
            continue;
        if (unlink(path) != 0)
            return error_set(err, "cannot remove %s: %s", path, strerror(errno));
        (*changed)++;
    }
    return true;
}

/* In this order the manifest names every file of ours, wherever a run is cut off. */
static bool write_files(struct arena *arena, const char *out, struct outputs outputs,
                        size_t *changed, struct error *err)
{
    struct strings names = {0};
    for (size_t i = 0; i < outputs.count; i++)
        strings_add(arena, &names, outputs.items[i].name);
    const char *manifest =
        arena_printf(arena, MANIFEST_HEAD "%s\n", strings_join(arena, names, "\n"));
    if (!remove_stale(arena, out, names, changed, err) ||
        !file_update(path_join(arena, out, MANIFEST), manifest, strlen(manifest), NULL, err))
        return false;

    for (const struct output *at = outputs.items; at < outputs.items + outputs.count; at++) {
        bool rewritten;
        if (!file_update(path_join(arena, out, at->name), at->text, strlen(at->text), &rewritten,
                         err))
            return false;
        *changed += rewritten;
    }
    return true;
}

static bool emit_locked(struct arena *arena, const struct emit_options *options, size_t *changed,
                        struct error *err)
{
    struct outputs outputs;
    if (!output_list(arena, options, &outputs, err) ||
        !check_places(arena, options->out, outputs, err) ||
        !write_files(arena, options->out, outputs, changed, err))
        return false;
    if (options->library && archive_update(arena, options, outputs, changed, err))
        return dropin_link(arena, options, changed, err);
    /* A library of older sources would link without complaint, and run an older kernel. */
    if (*changed)
        *changed += archive_discard(arena, options->out) + dropin_discard(arena, options->out);
    return !options->library;
}

bool emit_project(const struct emit_options *options, size_t *changed, struct error *err)
{
    *changed = 0;
    struct arena *arena = arena_new();
    const char *state = path_join(arena, options->out, OUTPUT_STATE);
    int lock =
        file_make_folders(state, err) ? file_lock(path_join(arena, state, "lock"), true, err) : -1;
    bool ok = lock >= 0 && emit_locked(arena, options, changed, err);
    if (lock >= 0)
        close(lock);
    arena_free(arena);
    return ok;
}
