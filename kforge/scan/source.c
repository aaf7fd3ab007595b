#include "scan/source.h"

#include "base/file.h"
#include "source/directive.h"

#include <string.h>

enum { LARGEST_SOURCE = 16 << 20 };

static char *with_plain_line_ends(struct arena *arena, const char *bytes)
{
    bytes += lexer_mark_length(bytes);
    char *text = arena_alloc(arena, strlen(bytes) + 1, 1), *out = text;
    for (; *bytes; bytes++)
        if (bytes[0] != '\r' || bytes[1] != '\n')
            *out++ = (char)(*bytes == '\r' ? '\n' : *bytes);
    return text;
}

static bool read_source(struct arena *arena, struct source *source, struct error *err)
{
    struct buffer bytes = {0};
    bool ok = file_read(source->path, LARGEST_SOURCE, &bytes, err);
    if (ok && strlen(buffer_text(&bytes)) < bytes.length)
        ok = error_at(err, (struct location){.file = source->shown},
                      "this file holds zero bytes, as UTF-16 does; save it as UTF-8");
    if (ok) {
        source->hash = hash_bytes(buffer_text(&bytes), bytes.length);
        source->text = with_plain_line_ends(arena, buffer_text(&bytes));
    }
    buffer_free(&bytes);
    return ok;
}

static struct tokens split_code(struct arena *arena, const char *text)
{
    struct arena *scratch = arena_new();
    struct tokens code = directive_drop_disabled(arena, lexer_split_code(scratch, text));
    for (size_t i = 0; i < code.count; i++)
        code.items[i].text = arena_strdup(arena, code.items[i].text);
    arena_free(scratch);
    return code;
}

const struct source *source_load(struct sources *sources, const char *path, struct error *err)
{
    struct arena *arena = sources->arena;
    const char *folder = path_real(arena, path_folder(arena, path));
    path = folder ? path_join(arena, folder, path_name(path)) : arena_strdup(arena, path);
    struct source *source = names_get(&sources->by_path, path);
    if (source)
        return source;

    const char *relative = source_relative(sources->root, path);
    source = arena_alloc(arena, 1, sizeof *source);
    *source = (struct source){.path = path, .shown = relative ? relative : path};
    if (!read_source(arena, source, err))
        return NULL;
    source->code = split_code(arena, source->text);
    names_put(arena, &sources->by_path, path, source);
    return source;
}

struct location source_location(const struct source *source, const struct token *token)
{
    return (struct location){source->shown, token->line, token->column,
                             source->text + token->offset - (token->column - 1)};
}

bool source_language(const char *path, enum language *language)
{
    static const char *const extensions[] = {[LANGUAGE_C] = ".c .h",
                                             [LANGUAGE_CXX] = ".cpp .cc .cxx .hpp .hh .hxx",
                                             [LANGUAGE_CUDA] = ".cu .cuh"};
    struct token extension = {.text = strrchr(path_name(path), '.')};
    for (size_t i = 0; i < COUNT_OF(extensions); i++) {
        *language = (enum language)i;
        if (token_is_any(&extension, extensions[i]))
            return true;
    }
    return false;
}

const char *source_relative(const char *root, const char *path)
{
    size_t length = strlen(root) - text_ends(root, "/");
    if (strncmp(path, root, length) != 0 || (path[length] != '/' && path[length] != '\0'))
        return NULL;
    return path + length + (path[length] == '/');
}
