#include "rules/assemble.h"

#include <string.h>

struct assembler {
    struct arena *arena;
    struct shelf shelf;
    const char *operation_block;
    struct strings seen, includes;
    int open_conditionals;
    struct buffer body;
    bool own;
    struct location next; /* where the compiler will take the body's next line to be */
};

/* What follows the directive's name, or NULL if the line is something else. */
static const char *directive(const char *line, const char *name)
{
    line += strspn(line, " \t");
    if (*line != '#')
        return NULL;
    line += 1 + strspn(line + 1, " \t");
    if (!text_starts(line, name))
        return NULL;
    line += strlen(name);
    return line + strspn(line, " \t");
}

/* Lines that are taken out would otherwise leave runs of empty ones. */
static void add_text(struct assembler *assembler, const char *line)
{
    struct buffer *out = &assembler->body;
    if (!*line && (out->length <= 1 || out->data[out->length - 2] == '\n'))
        return;
    buffer_printf(out, "%s\n", line);
    assembler->next.line++;
}

/* A comment may declare knobs, which the search replaces with any number of lines. */
static void mark_line(struct assembler *assembler, struct location where)
{
    if (text_starts(where.text + strspn(where.text, " \t"), "//")) {
        assembler->next.file = NULL;
    } else if (*where.text &&
               (where.file != assembler->next.file || where.line != assembler->next.line)) {
        buffer_printf(&assembler->body, "#line %d \"%s\"\n", where.line, where.file);
        assembler->next = where;
    }
}

static bool add_lines(struct assembler *assembler, const char *path, struct strings lines,
                      size_t first, struct error *err);

static bool add_block(struct assembler *assembler, const char *name, struct location where,
                      struct error *err)
{
    struct arena *arena = assembler->arena;
    const char *path = arena_printf(arena, "rules/%s", name);
    if (strings_has(assembler->seen, path))
        return true;
    strings_add(arena, &assembler->seen, path);

    const struct embedded_file *file = shelf_find(assembler->shelf, path);
    if (!file)
        return error_at(err, where, "there is no building block '%s'", path);
    add_text(assembler, "");
    return add_lines(assembler, path, sheet_lines(arena, file->text), 0, err);
}

static bool add_line(struct assembler *assembler, struct location where, struct error *err)
{
    struct arena *arena = assembler->arena;
    const char *line = where.text, *pragma = directive(line, "pragma");
    const char *included = directive(line, "include");
    assembler->open_conditionals += !!directive(line, "if") - !!directive(line, "endif");

    if (included && *included == '"')
        return add_block(assembler, arena_strndup(arena, included + 1, strcspn(included + 1, "\"")),
                         where, err);
    if (included && text_starts(included, "OPERATION"))
        return add_block(assembler, assembler->operation_block, where, err);

    if (included && !assembler->open_conditionals) {
        strings_add_once(arena, &assembler->includes, line);
    } else if (!pragma || !text_equal(pragma, "once")) {
        if (assembler->own)
            mark_line(assembler, where);
        add_text(assembler, line);
    }
    return true;
}

static bool add_lines(struct assembler *assembler, const char *path, struct strings lines,
                      size_t first, struct error *err)
{
    assembler->own |= shelf_is_own(assembler->shelf, path);
    for (size_t i = first; i < lines.count; i++)
        if (!add_line(assembler, (struct location){path, (int)i + 1, 1, lines.items[i]}, err))
            return false;
    return true;
}

static const char *opening(struct arena *arena, const struct recipe *recipe)
{
    struct strings lines = {recipe->lines.items, recipe->header_start};
    while (lines.count && !lines.items[lines.count - 1][strspn(lines.items[lines.count - 1], " /")])
        lines.count--;
    return strings_join(arena, lines, "\n");
}

bool assemble(struct arena *arena, struct shelf shelf, const struct recipe *recipe,
              const char *operation, struct assembly *assembly, struct error *err)
{
    struct assembler assembler = {
        .arena = arena,
        .shelf = shelf,
        .operation_block =
            arena_printf(arena, "blocks/%s.%s", operation, recipe->gpu ? "cuh" : "h"),
    };
    bool assembled = add_lines(&assembler, recipe->path, recipe->lines, recipe->header_end, err);
    strings_sort(assembler.includes);
    *assembly = (struct assembly){opening(arena, recipe), assembler.includes,
                                  buffer_finish(&assembler.body, arena), assembler.own};
    return assembled;
}
