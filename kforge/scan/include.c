#include "scan/include.h"

#include "base/file.h"
#include "source/directive.h"

#include <string.h>
#include <sys/stat.h>

enum { DEEPEST_INCLUDE = 200, MOST_TOKENS = 2000000, MOST_INCLUDES = 100000 };

/* One branch of a conditional. A header that was included in it need not be while it is open. */
struct branch {
    bool closed;
    struct branch *outer;
};

struct includer {
    struct arena *arena;
    struct sources *sources;
    const struct cflags *flags;
    struct inlined *inlined;
    struct branch *branch;
    struct names included;    /* the real path of a guarded header -> its branch */
    struct names once_macros; /* the same -> the macro that stands in for its `#pragma once` */
    int depth, includes;
    struct error *err;
};

static void add(struct includer *includer, const struct source *source, struct token token)
{
    struct inlined *inlined = includer->inlined;
    size_t count = inlined->tokens.count;
    APPEND(includer->arena, inlined->origins, count, source);
    APPEND(includer->arena, inlined->tokens.items, inlined->tokens.count, token);
}

/* Adds text of our own, which messages place at `at`. */
static void add_text(struct includer *includer, const struct source *source, struct token at,
                     const char *text)
{
    struct tokens tokens = lexer_split_code(includer->arena, text);
    for (size_t i = 0; i < tokens.count; i++) {
        at.kind = tokens.items[i].kind;
        at.text = tokens.items[i].text;
        add(includer, source, at);
    }
}

static const char *find_in(struct arena *arena, struct strings folders, const char *name)
{
    for (size_t i = 0; i < folders.count; i++) {
        const char *path = path_join(arena, folders.items[i], name);
        struct stat info;
        if (file_status(path, &info) && S_ISREG(info.st_mode))
            return path;
    }
    return NULL;
}

/* The name between the quotes or angles; NULL if the token is neither. */
static const char *header_name(struct arena *arena, const struct token *token)
{
    size_t length = strlen(token->text);
    bool named = token->kind == TOKEN_HEADER || token->text[0] == '"';
    return named && length > 2 ? arena_strndup(arena, token->text + 1, length - 2) : NULL;
}

static const char *find_header(const struct includer *includer, const struct source *from,
                               const struct token *token)
{
    struct arena *arena = includer->arena;
    const char *name = header_name(arena, token), *path = NULL;
    if (name && token->kind == TOKEN_STRING) {
        const char *beside = path_folder(arena, from->path);
        path = find_in(arena, (struct strings){&beside, 1}, name);
        path = path ? path : find_in(arena, includer->flags->quote_folders, name);
    }
    return path || !name ? path : find_in(arena, includer->flags->angle_folders, name);
}

static bool is_pragma_once(const struct token *token)
{
    return directive_is(token, "pragma") && token_is(token + 2, "once");
}

static bool has_pragma_once(const struct source *source)
{
    for (const struct token *token = source->code.items; token->text; token++)
        if (is_pragma_once(token))
            return true;
    return false;
}

/* Whether `#ifndef X`, `#define X` and one `#endif` enclose the whole file. */
static bool has_guard(const struct source *source)
{
    const struct token *first = source->code.items;
    bool negated =
        directive_is(first, "if") && token_is(first + 2, "!") && token_is(first + 3, "defined");
    if (!directive_is(first, "ifndef") && !negated)
        return false;
    const struct token *name = negated ? first + 4 + token_is(first + 4, "(") : first + 2;
    const struct token *second = first + directive_length(first);
    if (second - name > 3 || !directive_is(second, "define") || !token_is(second + 2, name->text))
        return false;

    size_t depth = 1;
    for (const struct token *token = second; token->text; token++) {
        enum branching branching = directive_branching(token);
        if (depth == 1 && (branching == BRANCH_NEXT || branching == BRANCH_CLOSE))
            return branching == BRANCH_CLOSE && !token[directive_length(token)].text;
        depth += branching == BRANCH_OPEN;
        depth -= branching == BRANCH_CLOSE;
    }
    return false;
}

static void follow_branches(struct includer *includer, enum branching branching)
{
    if (branching == BRANCH_NONE || (branching != BRANCH_OPEN && !includer->branch->outer))
        return;
    if (branching != BRANCH_OPEN) {
        includer->branch->closed = true;
        includer->branch = includer->branch->outer;
    }
    if (branching != BRANCH_CLOSE) {
        struct branch *opened = arena_alloc(includer->arena, 1, sizeof *opened);
        opened->outer = includer->branch;
        includer->branch = opened;
    }
}

/* `__has_include` of one of the project's headers is true, though the slice has no such file. */
static void add_directive(struct includer *includer, const struct source *source,
                          const struct token *at)
{
    for (const struct token *end = at + directive_length(at); at < end; at++) {
        if (token_is(at, "__has_include") && token_is(at + 1, "(") && at + 3 < end &&
            token_is(at + 3, ")") && find_header(includer, source, at + 2)) {
            add_text(includer, source, *at, "1");
            at += 3;
        } else {
            add(includer, source, *at);
        }
    }
}

static bool add_source(struct includer *includer, const struct source *source);

static bool follow_include(struct includer *includer, const struct source *from,
                           const struct token *directive)
{
    struct location where = source_location(from, directive + 2);
    const char *name = header_name(includer->arena, directive + 2);
    if (!name)
        return error_at(includer->err, where,
                        "an #include that a macro names cannot be followed; write the header's "
                        "name here, under #if where it varies");
    /* It declares the tuned functions, so a key that depended on it would depend on itself. */
    if (text_equal(path_name(name), "kforge_kernels.h"))
        return true;
    const char *path = find_header(includer, from, directive + 2);
    if (!path) {
        add_directive(includer, from, directive);
        return true;
    }
    if (includer->depth == DEEPEST_INCLUDE)
        return error_at(includer->err, where,
                        "includes nest more than %d deep; does this header lack a guard?",
                        DEEPEST_INCLUDE);
    if (++includer->includes > MOST_INCLUDES)
        return error_at(includer->err, where,
                        "headers are included more than %d times; do some lack a guard?",
                        MOST_INCLUDES);
    const struct source *header = source_load(includer->sources, path, includer->err);
    return header && add_source(includer, header);
}

static bool add_tokens(struct includer *includer, const struct source *source, bool guarded)
{
    const struct token *first = source->code.items;
    for (const struct token *at = first; at->text;) {
        if (includer->inlined->tokens.count >= MOST_TOKENS)
            return error_at(includer->err, source_location(source, at),
                            "a file and its headers may have at most %d tokens; name a library's "
                            "folder with -isystem, not -I",
                            MOST_TOKENS);
        size_t length = at->kind == TOKEN_DIRECTIVE ? directive_length(at) : 1;
        if (!guarded || (at != first && at[length].text))
            follow_branches(includer, directive_branching(at));
        if (at->kind != TOKEN_DIRECTIVE)
            add(includer, source, *at);
        else if (!directive_is(at, "include") && !is_pragma_once(at))
            add_directive(includer, source, at);
        else if (!is_pragma_once(at) && !follow_include(includer, source, at))
            return false;
        at += length;
    }
    return true;
}

static const char *once_macro(struct includer *includer, const char *path)
{
    char *macro = names_get(&includer->once_macros, path);
    if (!macro) {
        macro = arena_printf(includer->arena, "KF_INCLUDED_%zu", includer->once_macros.count + 1);
        names_put(includer->arena, &includer->once_macros, path, macro);
    }
    return macro;
}

static bool add_source(struct includer *includer, const struct source *source)
{
    const char *path = path_real(includer->arena, source->path);
    path = path ? path : source->path;
    const struct branch *earlier = names_get(&includer->included, path);
    if (earlier && !earlier->closed)
        return true;
    bool guarded = has_guard(source), once = !guarded && has_pragma_once(source);
    if (guarded || once)
        names_put(includer->arena, &includer->included, path, includer->branch);

    /* Under a conditional, only the compiler knows which inclusion is the first. */
    bool needs_guard = once && (earlier || includer->branch->outer);
    if (needs_guard) {
        const char *macro = once_macro(includer, path);
        add_text(includer, source, source->code.items[0],
                 arena_printf(includer->arena, "#ifndef %s\n#define %s", macro, macro));
    }
    includer->depth++;
    bool ok = add_tokens(includer, source, guarded);
    includer->depth--;
    if (needs_guard)
        add_text(includer, source, source->code.items[0], "#endif");
    return ok;
}

bool include_all(struct arena *arena, struct sources *sources, const struct cflags *flags,
                 const struct source *source, struct inlined *inlined, struct error *err)
{
    *inlined = (struct inlined){.tokens.items = arena_alloc(arena, 1, sizeof(struct token))};
    struct branch outermost = {0};
    struct includer includer = {.arena = arena,
                                .sources = sources,
                                .flags = flags,
                                .inlined = inlined,
                                .branch = &outermost,
                                .err = err};
    return add_source(&includer, source);
}

struct location inlined_location(const struct inlined *inlined, size_t at)
{
    return source_location(inlined->origins[at], &inlined->tokens.items[at]);
}
