/* adopt.c: modules_adopt. */
#include "base/file.h"
#include "cmd/modules.h"
#include "scan/module.h"
#include "scan/python.h"

#include <ctype.h>
#include <string.h>
#include <sys/stat.h>

enum { LARGEST_FILE = 16 << 20, LONGEST_NAME = 80 };

struct adoption {
    const char *file, *path; /* as it was typed, and where it goes */
    const char *text;        /* NULL: it needs no writing */
    const char *name;
    mode_t mode;
};

/* "23_Softmax.py" gives "problem_23_softmax". */
static const char *name_for(struct arena *arena, const char *file)
{
    char *stem = arena_strndup(arena, path_name(file), strlen(path_name(file)) - strlen(".py"));
    for (char *at = stem; *at; at++)
        *at = (char)(isascii(*at) && isalnum(*at) ? tolower(*at) : ' ');
    const char *name = strings_join(arena, text_split(arena, stem, " "), "_");
    return arena_printf(arena, "%s%.*s", isalpha(*name) ? "" : "problem_", LONGEST_NAME, name);
}

/* The line of the class Model, or of its first decorator, from 0; -1 if there is none. */
static int find_model(struct arena *arena, const char *text)
{
    struct python python = python_read(arena, text);
    for (size_t i = 0; i < python.line_count; i++) {
        const char *name = python_class_name(arena, &python.lines[i]);
        if (!name || !text_equal(name, "Model"))
            continue;
        while (i && *python.lines[i - 1].code == '@')
            i--;
        int line = 0;
        for (size_t at = 0; at < python.lines[i].offset; at++)
            line += text[at] == '\n';
        return line;
    }
    return -1;
}

/* Every other byte stays, and the new line ends as the file's first does. */
static const char *annotate(struct arena *arena, const char *bytes, int line, const char *name)
{
    const char *first_end = bytes + strcspn(bytes, "\r\n"), *at = bytes + lexer_mark_length(bytes);
    const char *end = text_starts(first_end, "\r\n") ? "\r\n" : *first_end == '\r' ? "\r" : "\n";
    for (; line > 0 && *at; line--) {
        at += strcspn(at, "\r\n");
        at += text_starts(at, "\r\n") ? 2 : *at != '\0';
    }
    return arena_printf(arena, "%.*s# @kforge %s%s%s", (int)(at - bytes), bytes, name, end, at);
}

static const char *read_bytes(struct arena *arena, const char *path, struct error *err)
{
    struct buffer bytes = {0};
    bool ok = file_read(path, LARGEST_FILE, &bytes, err);
    const char *text = buffer_finish(&bytes, arena);
    return ok ? text : NULL;
}

static bool plan(struct sources *sources, struct adoption *adoption, struct error *err)
{
    struct arena *arena = sources->arena;
    const char *file = adoption->file, *real = path_real(arena, file), *bytes;
    struct stat info;
    if (!real || stat(real, &info) != 0 || !S_ISREG(info.st_mode) || !module_is_file(file))
        return error_usage(err, "%s is no Python file", file);
    const struct source *source = source_load(sources, real, err);
    if (!source || !(bytes = read_bytes(arena, real, err)))
        return false;
    bool inside = source_relative(sources->root, real);
    adoption->mode = info.st_mode & ALLPERMS;
    adoption->path = inside ? real : path_join(arena, sources->root, path_name(file));
    adoption->text = inside ? NULL : bytes;
    if (!module_comments(arena, source).count) {
        int line = find_model(arena, source->text);
        if (line < 0)
            return error_usage(err, "%s has no class Model; write '# @kforge' above its module",
                               file);
        adoption->name = name_for(arena, file);
        adoption->text = annotate(arena, bytes, line, adoption->name);
    }
    if (inside || !file_exists(adoption->path))
        return true;
    const char *there = read_bytes(arena, adoption->path, err);
    bool same = there && text_equal(there, adoption->text);
    adoption->text = NULL;
    return same ||
           error_usage(err, "cannot copy %s, since %s is another file", file, adoption->path);
}

static bool check_clash(const struct adoption *adoptions, size_t last, struct error *err)
{
    const struct adoption *own = &adoptions[last];
    for (const struct adoption *other = adoptions; other < own; other++)
        if (text_equal(other->path, own->path) ||
            (other->name && own->name && text_equal(other->name, own->name)))
            return error_usage(err, "%s and %s would get one name; rename one of them", other->file,
                               own->file);
    return true;
}

bool modules_adopt(const struct project *project, struct strings files, struct error *err)
{
    struct arena *arena = project->arena;
    struct sources sources = {.arena = arena, .root = path_real(arena, project->config.root)};
    struct adoption *adoptions = arena_alloc(arena, files.count, sizeof *adoptions);
    for (size_t i = 0; i < files.count; i++) {
        adoptions[i].file = files.items[i];
        if (!plan(&sources, &adoptions[i], err) || !check_clash(adoptions, i, err))
            return false;
    }
    for (const struct adoption *at = adoptions; at < adoptions + files.count; at++) {
        if (at->text && !project->read_only) {
            if (!file_write(at->path, at->text, strlen(at->text), err))
                return false;
            chmod(at->path, at->mode | S_IWUSR);
        }
        note(project->notes, NOTE_INFO, "%s %s",
             !at->text            ? "already annotated:"
             : project->read_only ? "would annotate"
                                  : "annotated",
             source_relative(sources.root, at->path));
    }
    return true;
}
