#include "source/code.h"

#include "base/text.h"
#include "source/directive.h"

#include <string.h>

enum { LONGEST_ANGLES = 1000, DEEPEST_STATEMENT_MACRO = 32 };

/* Open brackets form a chain through `outer`, counted from 1, so a branch can start from the state
 * that its conditional started from. */
struct nesting {
    size_t open;
    size_t *outer;
    struct branches {
        size_t before, after_first;
        bool past_first;
        struct branches *outer;
    } * branches;
};

static void follow_branches(struct arena *arena, struct nesting *nesting, enum branching branching)
{
    struct branches *branches = nesting->branches;
    if (branching == BRANCH_OPEN) {
        nesting->branches = arena_alloc(arena, 1, sizeof *branches);
        *nesting->branches = (struct branches){.before = nesting->open, .outer = branches};
    } else if (branches && branching != BRANCH_NONE) {
        if (!branches->past_first)
            branches->after_first = nesting->open;
        branches->past_first = true;
        nesting->open = branching == BRANCH_NEXT ? branches->before : branches->after_first;
        nesting->branches = branching == BRANCH_NEXT ? branches : branches->outer;
    }
}

static void match_brackets(struct arena *arena, struct code *code)
{
    struct nesting nesting = {.outer = arena_alloc(arena, code->count, sizeof(size_t))};
    for (size_t at = 0; at < code->count; at++) {
        const struct token *token = &code->tokens[at];
        if (token->kind == TOKEN_DIRECTIVE) {
            follow_branches(arena, &nesting, directive_branching(token));
            at += directive_length(token) - 1;
        } else if (token_is_any(token, "( [ {")) {
            code->closers[at] = code->count;
            nesting.outer[at] = nesting.open;
            nesting.open = at + 1;
        } else if (token_is_any(token, ") ] }") && nesting.open) {
            code->closers[nesting.open - 1] = at;
            nesting.open = nesting.outer[nesting.open - 1];
        }
    }
}

static bool holds_statement(const struct code *code, const struct token *at)
{
    for (; at->kind != TOKEN_DIRECTIVE_END; at++)
        if (token_is_any(at, "; { } _Pragma") || names_has(&code->statement_macros, at->text))
            return true;
    return false;
}

static void note_first(struct arena *arena, struct names *macros, const struct token *name)
{
    if (!names_has(macros, name->text))
        names_put(arena, macros, name->text, (void *)name);
}

/* Returns whether it found a new statement macro, which may make another one. */
static bool list_macros(struct arena *arena, struct code *code)
{
    bool found = false;
    for (const struct token *token = code->tokens; token->text; token++) {
        const struct token *name = directive_macro(token);
        if (!name)
            continue;
        note_first(arena, &code->macros, name);
        if (directive_takes_arguments(token))
            note_first(arena, &code->macros_with_arguments, name);
        if (holds_statement(code, name + 1))
            found |= names_add(arena, &code->statement_macros, name->text);
    }
    return found;
}

struct code code_read(struct arena *arena, struct tokens tokens)
{
    struct code code = {.tokens = tokens.items,
                        .count = tokens.count,
                        .closers = arena_alloc(arena, tokens.count + 1, sizeof(size_t))};
    match_brackets(arena, &code);
    for (int depth = 0; depth < DEEPEST_STATEMENT_MACRO && list_macros(arena, &code);)
        depth++;
    return code;
}

bool code_is(const struct code *code, size_t at, const char *words)
{
    return token_is_any(&code->tokens[at], words);
}

bool code_is_name(const struct code *code, size_t at)
{
    return at < code->count && code->tokens[at].kind == TOKEN_NAME;
}

size_t code_next(const struct code *code, size_t at)
{
    for (at += at < code->count; code->tokens[at].kind == TOKEN_DIRECTIVE;)
        at += directive_length(&code->tokens[at]);
    return at;
}

size_t code_skip(const struct code *code, size_t at)
{
    return code_next(code, code->closers[at] ? code->closers[at] : at);
}

size_t code_skip_angles(const struct code *code, size_t at)
{
    if (!code_is(code, at, "<"))
        return at;
    long depth = 0;
    for (size_t i = at;
         i < code->count && i - at < LONGEST_ANGLES && !code_is(code, i, "; { } ) ]");
         i = code_skip(code, i)) {
        depth += code_is(code, i, "<");
        depth -= code_is(code, i, "> >> >>>") ? (long)strlen(code->tokens[i].text) : 0;
        if (depth <= 0)
            return code_next(code, i);
    }
    return at;
}

static bool starts_attribute(const struct code *code, size_t at)
{
    if (!code_is_name(code, at) || !code_is(code, code_next(code, at), "("))
        return false;
    const char *name = code->tokens[at].text;
    return (text_starts(name, "__") && text_ends(name, "__") && !text_equal(name, "__typeof__")) ||
           code_is(code, at, "__attribute __declspec alignas _Alignas noexcept throw");
}

size_t code_skip_attributes(const struct code *code, size_t at)
{
    for (;;) {
        if (starts_attribute(code, at))
            at = code_skip(code, code_next(code, at));
        else if (code_is(code, at, "[") && code_is(code, at + 1, "["))
            at = code_skip(code, at);
        else
            return at;
    }
}

size_t code_find(const struct code *code, size_t at, size_t end, const char *words)
{
    while (at < end && !code_is(code, at, words))
        at = code_skip(code, at);
    return at < end ? at : end;
}

static bool is_defined_before(const struct code *code, const struct names *macros, size_t at)
{
    const struct token *first =
        code_is_name(code, at) ? names_get(macros, code->tokens[at].text) : NULL;
    return first && first < &code->tokens[at];
}

bool code_is_macro(const struct code *code, size_t at)
{
    return is_defined_before(code, &code->macros, at);
}

bool code_calls_macro(const struct code *code, size_t at)
{
    return is_defined_before(code, &code->macros_with_arguments, at) &&
           code_is(code, code_next(code, at), "(");
}

bool code_is_type_word(const struct code *code, size_t at)
{
    return code_is(code, at,
                   "void bool _Bool char short int long signed unsigned float double auto "
                   "_Complex __int128");
}

bool code_is_specifier(const struct code *code, size_t at)
{
    return code_is(code, at,
                   "const __const __const__ volatile restrict __restrict __restrict__ static "
                   "extern inline __inline __inline__ typedef constexpr consteval constinit "
                   "register thread_local _Thread_local __thread _Noreturn typename noexcept "
                   "__extension__ __host__ __device__ __global__ __shared__ __constant__ "
                   "__managed__ __forceinline__ __noinline__ __grid_constant__");
}
