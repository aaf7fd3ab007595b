#include "source/outline.h"

#include "source/declaration.h"
#include "source/directive.h"

enum { DEEPEST_SCOPE = 64 }; /* a deeper one is an item that is not understood */

static void add_name(struct arena *arena, struct item *item, enum declared_kind kind, size_t name)
{
    APPEND(arena, item->names, item->name_count,
           (struct declared){.kind = kind, .name = name, .defined = true});
}

/* A pragma that is part of the declaration after it. */
static bool leads_declaration(const struct token *token)
{
    if (!directive_is(token, "pragma"))
        return false;
    return token_is_any(token + 2, "nv_exec_check_disable hd_warning_disable") ||
           (token_is(token + 2, "omp") && token_is(token + 3, "declare") &&
            token_is(token + 4, "simd"));
}

/* A pragma whose effect ends with the statement that it stands on. */
static bool is_local_pragma(const struct token *token)
{
    return directive_is(token, "pragma") &&
           (token_is_any(token + 2, "unroll nounroll omp acc ivdep simd vector scop endscop") ||
            (token_is_any(token + 2, "GCC clang") && token_is_any(token + 3, "unroll ivdep loop")));
}

static void read_directive(struct arena *arena, const struct code *code, struct item *item)
{
    const struct token *token = &code->tokens[item->first];
    item->kind = ITEM_DIRECTIVE;
    item->end = item->first + directive_length(token);
    item->understood = directive_macro(token) || directive_branching(token) != BRANCH_NONE;
    if (directive_macro(token))
        add_name(arena, item, DECLARED_MACRO, item->first + 2);
}

static size_t depth_of(const struct item *item)
{
    size_t depth = 0;
    for (; item; item = item->scope)
        depth += 1 + item->name_count;
    return depth;
}

static bool read_open(struct arena *arena, const struct code *code, struct item *item)
{
    size_t at = item->first + code_is(code, item->first, "inline");
    size_t brace = at + 1;
    item->is_extern = code_is(code, at, "extern") && code->tokens[brace].kind == TOKEN_STRING;
    if (!item->is_extern && !code_is(code, at, "namespace"))
        return false;
    brace += item->is_extern;
    while (!item->is_extern && (code_is_name(code, brace) || code_is(code, brace, "::")))
        brace++;
    if (!code_is(code, brace, "{") || depth_of(item) + brace - at > 2 * DEEPEST_SCOPE)
        return false;

    for (at++; at < brace; at++)
        if (code_is_name(code, at))
            add_name(arena, item, DECLARED_NAMESPACE, at);
    item->kind = ITEM_OPEN;
    item->end = brace + 1;
    item->understood = true;
    return true;
}

static bool mentions_statement_macro(const struct code *code, size_t at, size_t end)
{
    for (; at < end; at++)
        if (code_is(code, at, "_Pragma") ||
            (code_is_macro(code, at) && names_has(&code->statement_macros, code->tokens[at].text)))
            return true;
    return false;
}

static size_t after_group(const struct code *code, size_t open)
{
    return code->closers[open] + (code->closers[open] < code->count);
}

/* A macro that makes whole declarations needs no semicolon, and is no part of the next one. */
static bool read_macro_statement(const struct code *code, struct item *item)
{
    size_t first = item->first;
    bool call = code_is(code, first + 1, "(") &&
                (code_calls_macro(code, first) || code_is(code, first, "_Pragma"));
    item->end = call ? after_group(code, first + 1) : first + 1;
    return mentions_statement_macro(code, first, item->end) ||
           (call && code_find(code, first + 2, item->end - 1, "; {") < item->end - 1);
}

/* The '{' of `f(a, b) int a; float *b; {`, from its '('; otherwise 0. */
static size_t old_style_body(const struct code *code, size_t open)
{
    size_t at = open, names = 0;
    do {
        if (!code_is_name(code, ++at))
            return 0;
        names++;
    } while (code_is(code, ++at, ","));
    if (!code_is(code, at, ")") || !code_is_name(code, code_next(code, at)))
        return 0;
    /* Each name has one declaration at most, and nothing else puts a '{' after a ';'. */
    for (at = code_next(code, at); names && !code_is(code, at, "{"); names--) {
        at = code_find(code, at, code->count, "; { }");
        if (!code_is(code, at, ";"))
            return 0;
        at = code_next(code, at);
    }
    return code_is(code, at, "{") ? at : 0;
}

/* Finds the item's end, and its body if it is a function. */
static void find_end(const struct code *code, struct item *item)
{
    bool has_params = false, initialised = false, in_initialisers = false;
    size_t at = item->specifiers, previous = at;
    for (; at < code->count && !code_is(code, at, "; }");
         previous = at, at = code_skip_attributes(code, code_skip(code, at))) {
        bool after_brackets = code->closers[previous] != 0;
        bool opens_body = code_is(code, at, "{") && !initialised &&
                          (after_brackets || (has_params && !in_initialisers));
        bool opens_params =
            !has_params && code_is(code, at, "(") && !code_calls_macro(code, previous);
        item->body = opens_body ? at : opens_params ? old_style_body(code, at) : 0;
        if (opens_body || item->body) {
            item->is_old_style = !opens_body;
            item->kind = ITEM_FUNCTION;
            item->end = after_group(code, item->body);
            item->end += code_is(code, item->end, ";");
            return;
        }
        has_params |= opens_params;
        initialised |= code_is(code, at, "=") && !code_is(code, previous, "operator");
        in_initialisers |= has_params && code_is(code, at, ":");
    }
    item->end = at + (code_is(code, at, ";") || at == item->first);
}

/* Directives inside an item reach beyond it, but for local pragmas and whole conditionals. */
static void read_inner_directives(struct arena *arena, const struct code *code, struct item *item)
{
    long depth = 0;
    size_t bracket_end = 0;
    for (size_t at = item->specifiers; at < item->end; at++) {
        const struct token *token = &code->tokens[at];
        bracket_end = code->closers[at] > bracket_end ? code->closers[at] : bracket_end;
        if (token->kind != TOKEN_DIRECTIVE)
            continue;
        enum branching branching = directive_branching(token);
        depth += branching == BRANCH_OPEN;
        if (directive_macro(token))
            add_name(arena, item, DECLARED_MACRO, at + 2);
        else if (branching == BRANCH_NONE ? !is_local_pragma(token)
                                          : depth <= 0 || at > bracket_end)
            item->understood = false;
        depth -= branching == BRANCH_CLOSE;
    }
    item->understood &= depth == 0;
}

static void read_declaration(struct arena *arena, const struct code *code, struct item *item)
{
    size_t at = item->first;
    if (code->tokens[at].kind == TOKEN_DIRECTIVE)
        at = code_next(code, at + directive_length(&code->tokens[at]) - 1);
    for (; code_is(code, at, "template"); item->is_template = true)
        at = code_skip_angles(code, code_next(code, at));
    item->specifiers = at;
    find_end(code, item);
    declaration_read(arena, code, item);
    read_inner_directives(arena, code, item);
    if (mentions_statement_macro(code, at, code_find(code, at, item->end, "{ =")))
        item->understood = false;
}

static struct item *read_item(struct arena *arena, const struct code *code, size_t first,
                              const struct item *scope)
{
    struct item *item = arena_alloc(arena, 1, sizeof *item);
    *item = (struct item){
        .kind = ITEM_DECLARATION, .first = first, .specifiers = first, .scope = scope};
    const struct token *token = &code->tokens[first];
    if (token->kind == TOKEN_DIRECTIVE &&
        !(leads_declaration(token) && code_is_name(code, first + directive_length(token)))) {
        read_directive(arena, code, item);
    } else if (token_is(token, "}")) {
        item->kind = ITEM_CLOSE;
        item->end = first + 1;
        item->understood = true;
    } else if (!read_open(arena, code, item) && !read_macro_statement(code, item)) {
        read_declaration(arena, code, item);
    }
    return item;
}

struct outline outline_read(struct arena *arena, struct tokens tokens)
{
    struct outline outline = {.code = code_read(arena, tokens)};
    const struct item *scope = NULL;
    bool balanced = true;
    for (size_t at = 0; at < tokens.count;) {
        struct item *item = read_item(arena, &outline.code, at, scope);
        if (item->kind == ITEM_OPEN)
            scope = item;
        else if (item->kind == ITEM_CLOSE && scope)
            scope = scope->scope;
        else if (item->kind == ITEM_CLOSE)
            balanced = false;
        APPEND(arena, outline.items, outline.count, item);
        at = item->end;
    }
    /* Macros or conditionals hide a brace, so the pairs that were found may be the wrong ones. */
    for (size_t i = 0; i < outline.count && (scope || !balanced); i++)
        if (outline.items[i]->kind == ITEM_OPEN || outline.items[i]->kind == ITEM_CLOSE)
            outline.items[i]->understood = false;
    return outline;
}

size_t outline_find(const struct outline *outline, size_t token)
{
    size_t low = 0, high = outline->count;
    while (high - low > 1) {
        size_t middle = low + (high - low) / 2;
        *(outline->items[middle]->first <= token ? &low : &high) = middle;
    }
    return low;
}

char *outline_qualifier(struct arena *arena, const struct outline *outline, const struct item *item)
{
    char *qualifier = arena_strdup(arena, "");
    for (const struct item *scope = item->scope; scope; scope = scope->scope)
        for (size_t i = scope->name_count; i-- > 0;)
            qualifier = arena_printf(arena, "%s::%s",
                                     outline->code.tokens[scope->names[i].name].text, qualifier);
    return qualifier;
}

bool outline_is_library_namespace(const struct token *name)
{
    return token_is_any(name, "std cuda cub thrust nvcuda cooperative_groups Eigen boost");
}
