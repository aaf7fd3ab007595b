#include "source/directive.h"

bool directive_is(const struct token *token, const char *words)
{
    return token->kind == TOKEN_DIRECTIVE && token_is_any(token + 1, words);
}

enum branching directive_branching(const struct token *token)
{
    if (directive_is(token, "if ifdef ifndef"))
        return BRANCH_OPEN;
    if (directive_is(token, "else elif elifdef elifndef"))
        return BRANCH_NEXT;
    return directive_is(token, "endif") ? BRANCH_CLOSE : BRANCH_NONE;
}

size_t directive_length(const struct token *token)
{
    size_t length = 1;
    while (token[length - 1].kind != TOKEN_DIRECTIVE_END)
        length++;
    return length;
}

const struct token *directive_macro(const struct token *token)
{
    return directive_is(token, "define undef") && token[2].kind == TOKEN_NAME ? token + 2 : NULL;
}

bool directive_takes_arguments(const struct token *token)
{
    const struct token *name = directive_macro(token);
    return name && token_is(name + 1, "(") && name[1].offset == name->offset + name->length;
}

static bool disables(const struct token *token)
{
    if (!directive_is(token, "if elif") || !token_is(token + 2, "0"))
        return false;
    for (token += 3; token->kind == TOKEN_COMMENT;)
        token++;
    return token->kind == TOKEN_DIRECTIVE_END;
}

/* The directive that ends the branch which `at` is in. */
static size_t branch_end(struct tokens tokens, size_t at)
{
    for (size_t depth = 0; at < tokens.count; at++) {
        enum branching branching = directive_branching(&tokens.items[at]);
        if (depth == 0 && (branching == BRANCH_NEXT || branching == BRANCH_CLOSE))
            break;
        depth += branching == BRANCH_OPEN;
        depth -= branching == BRANCH_CLOSE;
    }
    return at;
}

struct tokens directive_drop_disabled(struct arena *arena, struct tokens tokens)
{
    struct tokens kept = {.items = arena_alloc(arena, tokens.count + 1, sizeof *kept.items)};
    bool disabled = false;
    for (size_t at = 0; at < tokens.count;) {
        const struct token *token = &tokens.items[at++];
        kept.items[kept.count++] = *token;
        if (token->kind == TOKEN_DIRECTIVE)
            disabled = disables(token);
        else if (token->kind == TOKEN_DIRECTIVE_END && disabled)
            at = branch_end(tokens, at);
    }
    return kept;
}
