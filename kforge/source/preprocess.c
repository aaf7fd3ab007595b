#include "source/preprocess.h"

#include "source/directive.h"

#include <string.h>

struct conditional {
    bool selected; /* its present branch */
    bool decided;  /* no later branch can be selected */
    struct conditional *outer;
};

static void define_flag(struct buffer *out, const char *flag)
{
    int name = (int)strcspn(flag, "=");
    if (text_starts(flag, "-D"))
        buffer_printf(out, "#define %.*s %s\n", name - 2, flag + 2,
                      flag[name] ? flag + name + 1 : "1");
    else if (text_starts(flag, "-U"))
        buffer_printf(out, "#undef %s\n", flag + 2);
    else if (text_equal(flag, "-fopenmp"))
        buffer_puts(out, "#define _OPENMP 201511\n");
}

/* Only what holds on every machine, since all of them must work out the same key. */
static void predefine(struct macros *macros, enum language language, struct strings flags)
{
    struct buffer text = {0};
    define_flag(&text, "-D__linux__");
    define_flag(&text, "-D__unix__");
    define_flag(&text, "-D__GNUC__=12");
    define_flag(&text,
                language == LANGUAGE_C ? "-D__STDC_VERSION__=201710" : "-D__cplusplus=201703");
    if (language == LANGUAGE_CUDA) {
        define_flag(&text, "-D__CUDACC__");
        define_flag(&text, "-D__NVCC__");
    }
    for (size_t i = 0; i < flags.count; i++)
        define_flag(&text, flags.items[i]);

    struct tokens tokens = lexer_split_code(macros->arena, buffer_text(&text));
    buffer_free(&text);
    for (size_t i = 0; i < tokens.count; i++)
        macros_record(macros, &tokens.items[i], 0);
}

static struct token truth(bool value)
{
    return (struct token){.kind = TOKEN_NUMBER, .text = value ? "1" : "0"};
}

/* The condition with `defined` worked out and its macros expanded. */
static struct tokens expand_condition(struct macros *macros, const struct token *at,
                                      size_t position)
{
    struct placed_tokens condition = {0};
    for (; at->kind != TOKEN_DIRECTIVE_END; at++) {
        struct token token = *at;
        bool bracketed = token_is(at + 1, "(");
        if (token_is(at, "defined") && at[1 + bracketed].kind == TOKEN_NAME) {
            at += 1 + bracketed;
            token =
                truth(macros_define(macros, at->text, position) || token_is(at, "__has_include"));
            at += bracketed && token_is(at + 1, ")");
        }
        placed_tokens_add(macros->arena, &condition, token, position);
    }
    return macros_expand(macros, condition).tokens;
}

static bool evaluate(struct macros *macros, const struct token *first, size_t position)
{
    struct tokens tokens = expand_condition(macros, first, position);
    struct buffer text = {0};
    for (const struct token *at = tokens.items; at->text; at++) {
        bool name = at->kind == TOKEN_NAME;
        buffer_printf(&text, "%s ",
                      name ? truth(token_is_any(at, "true __has_include")).text : at->text);
        if (name && token_is(at + 1, "("))
            while (at[1].text && !token_is(at, ")"))
                at++;
    }
    struct error ignored;
    long long value;
    const struct expr *expr =
        expr_parse(macros->arena, buffer_text(&text), (struct location){0}, &ignored);
    buffer_free(&text);
    return expr && expr_eval(expr, (struct bindings){0}, &value, &ignored) && value;
}

static bool holds(struct macros *macros, const struct token *directive, size_t position)
{
    if (directive_is(directive, "if elif"))
        return evaluate(macros, directive + 2, position);
    return directive_is(directive, "else") || macros_define(macros, directive[2].text, position) ==
                                                  directive_is(directive, "ifdef elifdef");
}

/* Returns the innermost conditional after the directive. */
static struct conditional *follow(struct macros *macros, struct conditional *inner,
                                  const struct token *directive, size_t position)
{
    enum branching branching = directive_branching(directive);
    if (branching == BRANCH_OPEN) {
        struct conditional *opened = arena_alloc(macros->arena, 1, sizeof *opened);
        *opened = (struct conditional){.decided = !inner->selected, .outer = inner};
        inner = opened;
    }
    if (branching == BRANCH_NONE && inner->selected)
        macros_record(macros, directive, position);
    if (branching == BRANCH_NONE || !inner->outer)
        return inner;
    if (branching == BRANCH_CLOSE)
        return inner->outer;
    inner->selected = !inner->decided && holds(macros, directive, position);
    inner->decided |= inner->selected;
    return inner;
}

struct preprocessed preprocess(struct arena *arena, struct tokens tokens, enum language language,
                               struct strings flags)
{
    struct preprocessed result = {.selected = arena_alloc(arena, tokens.count + 1, sizeof(bool)),
                                  .macros = {.arena = arena}};
    predefine(&result.macros, language, flags);

    struct conditional outermost = {.selected = true}, *inner = &outermost;
    struct placed_tokens code = {0};
    for (size_t at = 0; at < tokens.count;) {
        const struct token *token = &tokens.items[at];
        result.selected[at] = inner->selected;
        if (token->kind == TOKEN_DIRECTIVE)
            inner = follow(&result.macros, inner, token, at);
        else if (inner->selected)
            placed_tokens_add(arena, &code, *token, at);
        at += token->kind == TOKEN_DIRECTIVE ? directive_length(token) : 1;
    }
    result.code = macros_expand(&result.macros, code);
    return result;
}

struct tokens preprocess_text(struct macros *macros, const char *text, size_t position)
{
    struct tokens tokens = lexer_split_code(macros->arena, text);
    struct placed_tokens placed = {0};
    for (size_t i = 0; i < tokens.count; i++)
        placed_tokens_add(macros->arena, &placed, tokens.items[i], position);
    return macros_expand(macros, placed).tokens;
}
