#include "rules/shelf.h"

#include "base/file.h"
#include "base/hash.h"

#include <ctype.h>
#include <string.h>

enum { LARGEST_FILE = 1 << 20 };

static const struct {
    const char *folder, *extension, *for_gpu;
} kinds[RULE_NONE] = {
    [RULE_IDEA] = {"rules/ideas/", ".idea", ".idea"},
    [RULE_OPERATION] = {"rules/operations/", ".op", ".op"},
    [RULE_RECIPE] = {"rules/recipes/", ".c", ".cu"},
    [RULE_BLOCK] = {"rules/blocks/", ".h", ".cuh"},
};

enum rule_kind shelf_kind(const char *path)
{
    for (enum rule_kind kind = 0; kind < RULE_NONE; kind++)
        if (text_starts(path, kinds[kind].folder) &&
            (text_ends(path, kinds[kind].extension) || text_ends(path, kinds[kind].for_gpu)))
            return kind;
    return RULE_NONE;
}

struct shelf shelf_built_in(void)
{
    return (struct shelf){embedded_files, embedded_count, 0};
}

const struct embedded_file *shelf_find(struct shelf shelf, const char *path)
{
    for (size_t i = 0; i < shelf.count; i++)
        if (text_equal(shelf.files[i].path, path))
            return &shelf.files[i];
    return NULL;
}

bool shelf_is_own(struct shelf shelf, const char *path)
{
    return shelf_find((struct shelf){.files = shelf.files, .count = shelf.own_count}, path) != NULL;
}

/* A name goes into tags, lists of words and C strings. */
static bool is_plain(const char *name)
{
    while (isalnum((unsigned char)*name) || *name == '_' || *name == '-')
        name++;
    return name == strrchr(name, '.');
}

static bool read_own(struct arena *arena, const char *root, struct embedded_file *file,
                     struct error *err)
{
    struct location where = {.file = file->path, .line = 1};
    const char *path = path_join(arena, root, file->path);
    struct stat info;
    if (!is_plain(path_name(path)))
        return error_at(err, where, "a rule's name may hold only letters, digits, '_' and '-'");
    if (!file_status(path, &info) || !S_ISREG(info.st_mode) || info.st_size > LARGEST_FILE)
        return error_at(err, where, "a rule must be a plain file of at most %s",
                        text_bytes(arena, LARGEST_FILE));

    struct buffer contents = {0};
    bool read = file_read(path, LARGEST_FILE, &contents, err);
    size_t length = contents.length;
    file->text = buffer_finish(&contents, arena);
    return read && (strlen(file->text) == length ||
                    error_at(err, where, "it holds zero bytes, so it is no text; use UTF-8"));
}

static bool list_own(struct arena *arena, const char *root, struct strings *paths,
                     struct error *err)
{
    if (!file_is_folder(path_join(arena, root, "rules")))
        return true;
    for (enum rule_kind kind = 0; kind < RULE_NONE; kind++) {
        const char *folder = path_join(arena, root, kinds[kind].folder);
        struct strings names = {0};
        if (file_is_folder(folder) && !file_list(arena, folder, &names, err))
            return false;
        for (size_t i = 0; i < names.count; i++) {
            const char *path = arena_printf(arena, "%s%s", kinds[kind].folder, names.items[i]);
            if (names.items[i][0] != '.' && shelf_kind(path) == kind)
                strings_add(arena, paths, path);
        }
    }
    return true;
}

bool shelf_read(struct arena *arena, const char *root, struct shelf *shelf, struct error *err)
{
    struct strings paths = {0};
    if (!list_own(arena, root, &paths, err))
        return false;

    struct embedded_file *files = arena_alloc(arena, paths.count + embedded_count, sizeof *files);
    *shelf = (struct shelf){.files = files};
    for (size_t i = 0; i < paths.count; i++) {
        struct embedded_file file = {.path = paths.items[i]};
        if (!read_own(arena, root, &file, err))
            return false;
        const struct embedded_file *built_in = shelf_find(shelf_built_in(), file.path);
        if (!built_in || !text_equal(built_in->text, file.text))
            files[shelf->count++] = file;
    }
    shelf->own_count = shelf->count;
    for (size_t i = 0; i < embedded_count; i++)
        if (!shelf_is_own(*shelf, embedded_files[i].path))
            files[shelf->count++] = embedded_files[i];
    return true;
}

const char *shelf_label(struct arena *arena, struct shelf shelf)
{
    if (!shelf.own_count)
        return NULL;
    struct buffer all = {0};
    for (size_t i = 0; i < shelf.own_count; i++)
        buffer_printf(&all, "%s %s\n", shelf.files[i].path, hash_text(shelf.files[i].text).hex);
    return arena_printf(arena, "project:%.8s", hash_text(buffer_finish(&all, arena)).hex);
}
