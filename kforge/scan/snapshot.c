#include "scan/snapshot.h"

#include "base/file.h"

#include <string.h>

enum { MOST_FILES = 2000 };

struct taker {
    struct arena *arena;
    struct sources *sources;
    struct snapshot *snapshot;
    const char *top;
    struct strings search; /* absolute */
    struct names seen;
    struct error *err;
};

static const char *from_search(const struct taker *taker, const char *path)
{
    const char *name = source_relative(taker->search.items[0], path);
    return name ? name : source_relative(taker->top, path);
}

/* One that is absent, or outside the project, is not the project's. */
static bool add_file(struct taker *taker, const char *path)
{
    struct arena *arena = taker->arena;
    if (!source_relative(taker->top, path) || !names_add(arena, &taker->seen, path) ||
        !file_exists(path) || file_is_folder(path))
        return true;
    const struct source *source = source_load(taker->sources, path, taker->err);
    if (!source)
        return false;
    if (taker->snapshot->count == MOST_FILES)
        return error_at(taker->err,
                        (struct location){.file = taker->snapshot->files->source->shown},
                        "this file imports more than %d of the project's", MOST_FILES);
    APPEND(arena, taker->snapshot->files, taker->snapshot->count,
           (struct snapshot_file){source, source_relative(taker->top, path),
                                  from_search(taker, path), python_read(arena, source->text)});
    return true;
}

/* Importing a.b runs a's __init__.py too. */
static bool add_dotted(struct taker *taker, const char *folder, const char *dotted)
{
    struct arena *arena = taker->arena;
    struct strings parts = text_split(arena, dotted, ".");
    for (size_t i = 0; i < parts.count && file_is_folder(folder); i++) {
        folder = path_join(arena, folder, parts.items[i]);
        if (!add_file(taker, path_join(arena, folder, "__init__.py")) ||
            !add_file(taker, arena_printf(arena, "%s.py", folder)))
            return false;
    }
    return true;
}

static bool add_import(struct taker *taker, const char *importer, const char *dotted)
{
    if (*dotted == '.') {
        const char *folder = importer;
        for (; *dotted == '.'; dotted++)
            folder = path_folder(taker->arena, folder);
        return add_dotted(taker, folder, dotted);
    }
    for (size_t i = 0; i < taker->search.count; i++)
        if (!add_dotted(taker, taker->search.items[i], dotted))
            return false;
    return true;
}

/* The folder above the file's outermost package. Relative imports need a package, so a folder
 * without __init__.py is then taken as a namespace package under the root. */
static const char *find_base(struct arena *arena, const char *root, const struct source *source)
{
    const char *own = path_folder(arena, source->path), *base = own;
    while (strlen(base) > 1 && file_exists(path_join(arena, base, "__init__.py")))
        base = path_folder(arena, base);
    struct strings imports = python_imports(arena, python_read(arena, source->text));
    for (size_t i = 0; base == own && source_relative(root, own) && i < imports.count; i++)
        if (*imports.items[i] == '.')
            return root;
    return base;
}

static const char *dotted_name(struct arena *arena, const char *name)
{
    struct strings parts =
        text_split(arena, arena_strndup(arena, name, strlen(name) - strlen(".py")), "/");
    parts.count -= parts.count > 1 && text_equal(parts.items[parts.count - 1], "__init__");
    return strings_join(arena, parts, ".");
}

bool snapshot_take(struct sources *sources, const struct source *source, struct snapshot *snapshot,
                   struct error *err)
{
    struct arena *arena = sources->arena;
    const char *base = find_base(arena, sources->root, source);
    struct taker taker = {.arena = arena, .sources = sources, .snapshot = snapshot, .err = err};
    taker.top = source_relative(sources->root, base) ? sources->root : base;
    strings_add(arena, &taker.search, base);
    if (!text_equal(base, taker.top))
        strings_add(arena, &taker.search, taker.top);

    *snapshot =
        (struct snapshot){.module = dotted_name(arena, source_relative(base, source->path))};
    for (size_t i = 0; i < taker.search.count; i++)
        strings_add(arena, &snapshot->search, source_relative(taker.top, taker.search.items[i]));
    bool ok = add_file(&taker, source->path) && add_dotted(&taker, base, snapshot->module);
    for (size_t i = 0; ok && i < snapshot->count; i++) {
        const char *importer = path_join(arena, taker.top, snapshot->files[i].path);
        struct strings imports = python_imports(arena, snapshot->files[i].python);
        for (size_t n = 0; ok && n < imports.count; n++)
            ok = add_import(&taker, importer, imports.items[n]);
    }
    return ok && (snapshot->count || error_set(err, "%s has gone", source->shown));
}
