#include "source/locals.h"

#include "source/directive.h"

struct finder {
    struct arena *arena;
    const struct code *code;
    struct names hidden; /* name -> the size_t position where its last declaration stops holding */
    size_t *branch_ends; /* for each token, the directive that ends its conditional's branch */
};

static size_t *find_branch_ends(struct arena *arena, const struct code *code)
{
    size_t *ends = arena_alloc(arena, code->count + 1, sizeof *ends);
    size_t *stack = arena_alloc(arena, code->count + 1, sizeof *stack), depth = 0;
    stack[0] = ends[code->count] = code->count;
    for (size_t at = code->count; at-- > 0;) {
        enum branching branching = directive_branching(&code->tokens[at]);
        depth += branching == BRANCH_CLOSE;
        if (depth && branching == BRANCH_OPEN)
            depth--;
        else if (depth && branching != BRANCH_NONE)
            stack[depth] = at;
        ends[at] = stack[depth];
    }
    return ends;
}

static void hide(struct finder *finder, size_t name, size_t until)
{
    const char *text = finder->code->tokens[name].text;
    size_t *end = names_get(&finder->hidden, text);
    if (!end) {
        end = arena_alloc(finder->arena, 1, sizeof *end);
        names_put(finder->arena, &finder->hidden, text, end);
    }
    until = until < finder->branch_ends[name] ? until : finder->branch_ends[name];
    *end = until > *end ? until : *end;
}

/* The name that `TYPE *name` declares if that starts at `at`; otherwise 0. */
static size_t declared_name(const struct code *code, size_t at, bool needs_type)
{
    size_t name = 0, words = 0;
    for (; code_is_name(code, at) || code_is(code, at, "* & ::");
         at = code_skip_angles(code, at + 1)) {
        if (code_is(code, at,
                    "return else do goto case new delete sizeof throw extern using struct union "
                    "enum class") &&
            (words || !code_is(code, at, "struct union enum")))
            return 0;
        bool word = code_is_name(code, at) && !code_is(code, at - 1, "::");
        words += word && !code_is_specifier(code, at) && !code_is(code, at, "struct union enum");
        name = word && !code_is_specifier(code, at) && !code_is_type_word(code, at) ? at : 0;
    }
    return words > needs_type && code_is(code, at, "= ; , [ ) :") ? name : 0;
}

/* Lists, for each token that a declaration names, where that declaration stops holding. */
static void read_statement(const struct code *code, size_t at, size_t end, size_t until,
                           size_t *untils)
{
    for (bool first = true; at < end; first = false) {
        size_t name = declared_name(code, at, first);
        if (!name)
            return;
        untils[name] = until;
        /* A comma after '<' may part template arguments. */
        at = code_find(code, name, end, ", ; <");
        if (!code_is(code, at, ","))
            return;
        at = code_next(code, at);
    }
}

static void read_params(const struct code *code, const struct item *item, size_t *untils)
{
    size_t close = code->closers[item->params];
    for (size_t at = item->params; at < close; at = code_find(code, at, close, ",")) {
        at = code_next(code, at);
        size_t name = declared_name(code, at, true);
        if (name)
            untils[name] = item->end;
    }
}

/* Where the names in a loop's head surely still hold: its block, or up to its first semicolon. */
static size_t loop_end(const struct code *code, size_t open, size_t limit)
{
    size_t end = code_find(code, code_skip(code, open), limit, "; { }");
    return code->closers[end] ? code->closers[end] : end;
}

static void read_block(const struct code *code, size_t open, size_t *untils)
{
    size_t close = code->closers[open];
    for (size_t at = open; at < close; at = code_find(code, at, close, "; {")) {
        at = at == open ? code_next(code, at) : code_skip(code, at);
        read_statement(code, at, close, close, untils);
    }
}

static void read_item(const struct code *code, const struct item *item, size_t *untils)
{
    if (item->params)
        read_params(code, item, untils);
    size_t opener = code_find(code, item->specifiers, item->end, "{ =");
    if (item->kind != ITEM_FUNCTION && !code_is(code, opener, "{"))
        return; /* an initialiser's `{a * b, c}` declares nothing */
    for (size_t at = opener; at < item->end; at = code_next(code, at)) {
        bool block = at == opener ? item->kind == ITEM_FUNCTION ||
                                        (item->name_count && item->names->kind != DECLARED_VARIABLE)
                                  : code_is(code, at - 1, ") ; } else do") ||
                                        code->tokens[at - 1].kind == TOKEN_DIRECTIVE_END;
        if (code_is(code, at, "{") && block &&
            !code_is(code, code_find(code, at + 1, code->closers[at], ";"), "}"))
            read_block(code, at, untils);
        else if (code_is(code, at, "for") && code_is(code, at + 1, "("))
            read_statement(code, at + 2, code->closers[at + 1], loop_end(code, at + 1, item->end),
                           untils);
    }
}

static void read_macro_params(const struct code *code, size_t at, size_t *untils)
{
    size_t end = at + directive_length(&code->tokens[at]);
    for (at += 3; at < end && !code_is(code, at, ")"); at++)
        if (code_is_name(code, at))
            untils[at] = end;
}

bool *locals_find(struct arena *arena, const struct outline *outline)
{
    const struct code *code = &outline->code;
    size_t *untils = arena_alloc(arena, code->count + 1, sizeof *untils);
    for (size_t i = 0; i < outline->count; i++) {
        const struct item *item = outline->items[i];
        if (directive_takes_arguments(&code->tokens[item->first]))
            read_macro_params(code, item->first, untils);
        else if (item->kind == ITEM_FUNCTION || item->kind == ITEM_DECLARATION)
            read_item(code, item, untils);
    }

    struct finder finder = {
        .arena = arena, .code = code, .branch_ends = find_branch_ends(arena, code)};
    bool *local = arena_alloc(arena, code->count + 1, sizeof *local);
    for (size_t at = 1; at < code->count; at++) {
        if (untils[at])
            hide(&finder, at, untils[at]);
        const size_t *until =
            code_is_name(code, at) ? names_get(&finder.hidden, code->tokens[at].text) : NULL;
        bool other_kind =
            code_is(code, at - 1, ":: struct union enum") || code_is(code, at + 1, "::");
        local[at] =
            (until && at < *until && !other_kind) || code_is(code, at - 1, ".") ||
            (code_is(code, at - 1, "->") && at > 1 && !code_is(code, at - 2, ") const noexcept"));
    }
    return local;
}
