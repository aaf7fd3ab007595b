#include "scan/module.h"

#include "base/json.h"
#include "scan/key.h"
#include "scan/snapshot.h"

#include <string.h>

bool module_is_file(const char *path)
{
    return text_ends(path, ".py");
}

static size_t line_start(const char *text, size_t offset)
{
    while (offset && text[offset - 1] != '\n')
        offset--;
    return offset;
}

static size_t line_end(const char *text, size_t offset)
{
    return offset + strcspn(text + offset, "\n");
}

/* Blanks a comment's marks, and a remark after a second one. */
static void blank_marks(char *mark)
{
    size_t marks = strspn(mark, "#"), length = strcspn(mark, "\n");
    memset(mark, ' ', marks);
    char *remark = memmem(mark, length, " #", 2);
    if (remark && !text_starts(mark + strspn(mark, " \t"), "hint"))
        memset(remark, ' ', length - (size_t)(remark - mark));
}

struct comments module_comments(struct arena *arena, const struct source *source)
{
    const char *text = source->text;
    struct python python = python_read(arena, text);
    struct comments found = {0};
    size_t counted = 0;
    int line = 1;
    for (size_t first = 0, end; first < python.comment_count; first = end) {
        for (end = first + 1; end < python.comment_count; end++)
            if (line_start(text, python.comments[end]) !=
                line_end(text, python.comments[end - 1]) + 1)
                break;
        size_t start = line_start(text, python.comments[first]);
        size_t length = line_end(text, python.comments[end - 1]) - start;
        char *page = arena_printf(arena, "%s\n", arena_strndup(arena, text + start, length));
        for (size_t i = first; i < end; i++)
            blank_marks(page + python.comments[i] - start);
        for (; counted < start; counted++)
            line += text[counted] == '\n';
        comments_read_page(arena, source, page, start, line, &found);
    }
    return found;
}

/* Decorators may stand between. NULL if there is no such class. */
static const char *class_below(struct arena *arena, struct python python, size_t offset)
{
    for (size_t i = 0; i < python.line_count; i++)
        if (python.lines[i].offset > offset && *python.lines[i].code != '@')
            return python_class_name(arena, &python.lines[i]);
    return NULL;
}

static bool check_lines(struct arena *arena, const struct annotation *annotation, struct error *err)
{
    struct strings allowed = text_split(arena, "in precision tolerance deterministic hint", " ");
    for (size_t i = 0; i < annotation->words.count; i++) {
        const struct mention *word = &annotation->words.items[i];
        if (!strings_has(allowed, word->name))
            return error_at(err, word->where,
                            "a module takes no '%s' line, since its tensors and sizes are read off "
                            "it; it may have %s",
                            word->name, strings_join(arena, allowed, ", "));
    }
    return true;
}

static bool put_number(struct json *list, struct amount amount, struct error *err)
{
    long long value = 0;
    if (amount.expr && !expr_eval(amount.expr, (struct bindings){0}, &value, err))
        return false;
    json_put_number(list, NULL, amount.expr ? (double)value : amount.real);
    return true;
}

static bool put_range(struct json *ranges, const struct mention *buffer, struct error *err)
{
    if (!buffer->has_range || buffer->text)
        return error_at(err, buffer->where,
                        "on a module, an 'in' line only gives a range, as in 'in p[8][64] range "
                        "0..1'");
    struct json *json = json_put(ranges, NULL, json_new_object());
    json_put_string(json, "name", buffer->name);
    struct json *shape = json_put(json, "shape", json_new_array());
    for (size_t i = 0; i < buffer->rank; i++)
        if (!put_number(shape, (struct amount){.expr = buffer->extents[i]}, err))
            return false;
    struct json *range = json_put(json, "range", json_new_array());
    return put_number(range, buffer->low, err) && put_number(range, buffer->high, err);
}

static void put_snapshot(struct arena *arena, struct json *json, const struct snapshot *snapshot)
{
    json_put_string(json, "module", snapshot->module);
    struct json *search = json_put(json, "search", json_new_array());
    for (size_t i = 0; i < snapshot->search.count; i++)
        json_put_string(search, NULL, snapshot->search.items[i]);
    struct json *files = json_put(json, "files", json_new_array());
    for (const struct snapshot_file *at = snapshot->files; at < snapshot->files + snapshot->count;
         at++) {
        struct json *file = json_put(files, NULL, json_new_object());
        json_put_string(file, "path", at->path);
        json_put_string(file, "shown", at->source->shown);
        json_put_string(file, "text", at->source->text);
        json_put_string(file, "code", python_code(arena, at->python));
    }
}

static const char *join_files(struct arena *arena, const struct snapshot *snapshot)
{
    struct buffer out = {0};
    buffer_puts(&out, snapshot->files->source->text);
    for (size_t i = 1; i < snapshot->count; i++)
        buffer_printf(&out, "\n\n# The file %s\n\n%s", snapshot->files[i].name,
                      snapshot->files[i].source->text);
    return buffer_finish(&out, arena);
}

bool module_read(struct sources *sources, const struct annotation *annotation,
                 struct kernel *kernel, struct error *err)
{
    struct arena *arena = sources->arena;
    const struct source *source = annotation->comment->source;
    struct snapshot snapshot;
    if (!check_lines(arena, annotation, err) || !snapshot_take(sources, source, &snapshot, err))
        return false;
    const char *name = class_below(arena, snapshot.files->python, annotation->comment->offset);
    if (!name)
        return error_at(err, annotation->where,
                        "in Python, an annotation must stand directly above the class of an "
                        "nn.Module, outside any block, and that must have an ASCII name");
    *kernel = (struct kernel){.name = annotation->name ? annotation->name : name,
                              .function = name,
                              .where = annotation->where,
                              .stream_position = -1,
                              .shapes = arena_alloc(arena, 1, sizeof(struct shape)),
                              .shape_count = 1,
                              .precision = annotation->precision,
                              .tolerance = annotation->tolerance,
                              .deterministic = annotation->deterministic,
                              .hints = annotation->hints,
                              .slice = join_files(arena, &snapshot),
                              .path = source->path,
                              .file_hash = source->hash};
    kernel->shapes->where = annotation->where;

    struct json *json = json_new_object(), *ranges = json_put(json, "ranges", json_new_array());
    json_put_string(json, "class", name);
    put_snapshot(arena, json, &snapshot);
    bool ok = true;
    for (size_t i = 0; ok && i < annotation->buffers.count; i++)
        ok = put_range(ranges, &annotation->buffers.items[i], err);
    kernel->module = json_print(arena, json, false);
    key_make_for_module(arena, &snapshot, json_print(arena, ranges, false), kernel);
    json_free(json);
    return ok;
}
