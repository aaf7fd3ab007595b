#include "scan/scan.h"

#include "base/file.h"
#include "kernel/unit.h"
#include "scan/module.h"
#include "scan/reference.h"
#include "scan/walk.h"

#include <stdlib.h>
#include <string.h>

enum { LONGEST_NAME = 100 }; /* names become parts of file names */

struct scanner {
    struct arena *arena;
    struct notes notes;
    struct cflags flags;
    struct sources sources;
    struct context context; /* the last one that was needed */
    struct arena *context_arena;
    struct kernel *kernels;
    size_t count;
    struct error *err;
};

/* The file that a `context` line names, from the annotation's folder or else from the root. */
static const struct source *load_context(struct scanner *scanner, const struct source *source,
                                         const struct mention *line)
{
    const char *path =
        path_join(scanner->arena, path_folder(scanner->arena, source->path), line->name);
    if (!file_exists(path))
        path = path_join(scanner->arena, scanner->sources.root, line->name);
    enum language language;
    if (file_exists(path) && source_language(path, &language))
        return source_load(&scanner->sources, path, scanner->err);
    (void)error_at(scanner->err, line->where,
                   "'%s' is no C, C++ or CUDA file beside this one or in the project's root",
                   line->name);
    return NULL;
}

static bool use_context(struct scanner *scanner, const struct source *source)
{
    if (scanner->context.source == source)
        return true;
    arena_rewind(scanner->context_arena, (struct arena_mark){0});
    return context_open(scanner->context_arena, &scanner->sources, &scanner->flags, source,
                        &scanner->context, scanner->err);
}

static bool read_kernel(struct scanner *scanner, const struct annotation *annotation,
                        struct kernel *kernel)
{
    const struct source *source = annotation->comment->source;
    if (module_is_file(source->path))
        return module_read(&scanner->sources, annotation, kernel, scanner->err);
    if (annotation->context.name)
        source = load_context(scanner, source, &annotation->context);
    return source && use_context(scanner, source) &&
           reference_read(scanner->arena, &scanner->context, annotation, kernel, scanner->err);
}

static bool scan_comment(struct scanner *scanner, const struct comment *comment)
{
    if (comment->stray && annotation_starts_line(comment->stray))
        note(scanner->notes, NOTE_WARNING,
             "%s:%d: this '%s' line is not read, since an empty comment line above it ends the "
             "annotation",
             comment->source->shown, comment->stray_line, comment->stray);
    struct annotation annotation;
    if (!annotation_parse(scanner->arena, comment, &annotation, scanner->err))
        return false;
    if (annotation.swallowed.name)
        note(scanner->notes, NOTE_WARNING,
             "%s:%d: this '%s' is read as part of the hint; if it starts a line of its own, move "
             "that above the hint",
             comment->source->shown, annotation.swallowed.where.line, annotation.swallowed.name);
    struct kernel kernel;
    if (!read_kernel(scanner, &annotation, &kernel))
        return false;
    if (kernel.name)
        APPEND(scanner->arena, scanner->kernels, scanner->count, kernel);
    else
        note(scanner->notes, NOTE_WARNING,
             "%s:%d: a conditional leaves this kernel out; a -D in 'flags' can select it",
             annotation.where.file, annotation.where.line);
    return true;
}

static bool scan_file(struct scanner *scanner, const char *path)
{
    const struct source *source = source_load(&scanner->sources, path, scanner->err);
    if (!source)
        return false;
    struct comments comments = module_is_file(path) ? module_comments(scanner->arena, source)
                                                    : comments_find(scanner->arena, source);
    for (size_t i = 0; i < comments.count; i++)
        if (!scan_comment(scanner, &comments.items[i]))
            return false;
    return true;
}

static bool check_names(struct scanner *scanner)
{
    struct names owners = {0}; /* of the emitted functions */
    for (size_t i = 0; i < scanner->count; i++) {
        struct kernel *kernel = &scanner->kernels[i];
        if (strlen(kernel->name) > LONGEST_NAME)
            return error_at(scanner->err, kernel->where,
                            "a kernel's name may have at most %d characters", LONGEST_NAME);
        for (int form = 0; form < 2; form++) {
            const char *function = unit_public_name(scanner->arena, kernel, form == 0);
            const struct kernel *other = names_get(&owners, function);
            if (other)
                return error_at(scanner->err, kernel->where,
                                "the name '%s' clashes with the kernel '%s' at %s:%d; write "
                                "another after '@kforge'",
                                kernel->name, other->name, other->where.file, other->where.line);
            if (form == 0 || kernel->language != LANGUAGE_CUDA)
                names_put(scanner->arena, &owners, function, kernel);
        }
    }
    return true;
}

static int compare_kernels(const void *a, const void *b)
{
    return strcmp(((const struct kernel *)a)->name, ((const struct kernel *)b)->name);
}

bool scan_project(struct arena *arena, const struct scan_options *options, struct kernel **kernels,
                  size_t *count, struct error *err)
{
    const char *root = path_real(arena, options->root);
    if (!root)
        return error_usage(err, "there is no folder %s", options->root);
    struct scanner scanner = {.arena = arena,
                              .notes = options->notes,
                              .sources = {.arena = arena, .root = root},
                              .context_arena = arena_new(),
                              .err = err};
    struct strings paths = options->walked ? *options->walked : (struct strings){0};
    bool ok = cflags_read(arena, root, options->flags, &scanner.flags, err) &&
              (options->walked || walk_project(arena, options, &paths, err));
    for (size_t i = 0; ok && i < paths.count; i++)
        ok = scan_file(&scanner, paths.items[i]);
    arena_free(scanner.context_arena);

    ok = ok && check_names(&scanner);
    if (ok && scanner.count)
        qsort(scanner.kernels, scanner.count, sizeof *scanner.kernels, compare_kernels);
    *kernels = scanner.kernels;
    *count = scanner.count;
    return ok;
}
