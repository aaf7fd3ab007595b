#include "source/macro.h"

#include "base/text.h"
#include "source/directive.h"

enum { MOST_WORK = 4000000, DEEPEST_ARGUMENT = 200 };

struct macro {
    size_t position;
    bool defined, takes_arguments, variadic;
    bool expanding;
    struct strings params;
    const struct token *body; /* up to the directive's end */
    struct macro *earlier;
};

/* A token, or the mark that the expansion of `ends` is over. */
struct piece {
    const struct token *token;
    size_t position;
    bool spent; /* met inside its own expansion, so never expanded */
    struct macro *ends;
};

struct pieces {
    struct piece *items;
    size_t count;
};

/* What is still to be read: pending pieces, the last first, and then the input. */
struct reader {
    struct pieces pending, input;
    size_t pending_room, next;
};

struct call {
    struct macro *macro;
    struct pieces *arguments;
    size_t argument_count;
};

void placed_tokens_add(struct arena *arena, struct placed_tokens *list, struct token token,
                       size_t position)
{
    size_t count = list->tokens.count;
    APPEND(arena, list->positions, count, position);
    APPEND(arena, list->tokens.items, list->tokens.count, token);
}

static const struct token *read_params(struct arena *arena, struct macro *macro,
                                       const struct token *at)
{
    for (at++; at->kind != TOKEN_DIRECTIVE_END && !token_is(at, ")"); at++) {
        macro->variadic = token_is(at, "...");
        if (at->kind == TOKEN_NAME)
            strings_add(arena, &macro->params, at->text);
        else if (macro->variadic && at[-1].kind != TOKEN_NAME)
            strings_add(arena, &macro->params, "__VA_ARGS__");
    }
    return at + token_is(at, ")");
}

void macros_record(struct macros *macros, const struct token *directive, size_t position)
{
    const struct token *name = directive_macro(directive);
    if (!name)
        return;
    struct macro *macro = arena_alloc(macros->arena, 1, sizeof *macro);
    macro->position = position;
    macro->defined = directive_is(directive, "define");
    macro->takes_arguments = directive_takes_arguments(directive);
    macro->body = macro->takes_arguments ? read_params(macros->arena, macro, name + 1) : name + 1;
    macro->earlier = names_get(&macros->by_name, name->text);
    names_put(macros->arena, &macros->by_name, name->text, macro);
}

static struct macro *find(const struct macros *macros, const char *name, size_t position)
{
    struct macro *macro = names_get(&macros->by_name, name);
    while (macro && macro->position > position)
        macro = macro->earlier;
    return macro && macro->defined ? macro : NULL;
}

bool macros_define(const struct macros *macros, const char *name, size_t position)
{
    return find(macros, name, position) != NULL;
}

static void add(struct macros *macros, struct pieces *list, struct piece piece)
{
    APPEND(macros->arena, list->items, list->count, piece);
}

static void add_all(struct macros *macros, struct pieces *list, struct pieces more)
{
    macros->work += more.count;
    macros->exhausted |= macros->work > MOST_WORK;
    for (size_t i = 0; i < more.count && !macros->exhausted; i++)
        add(macros, list, more.items[i]);
}

static void push(struct macros *macros, struct reader *reader, struct piece piece)
{
    if (reader->pending.count == reader->pending_room)
        APPEND(macros->arena, reader->pending.items, reader->pending_room, piece);
    reader->pending.items[reader->pending.count++] = piece;
}

/* NULL at the end. */
static const struct piece *peek(struct reader *reader)
{
    for (; reader->pending.count; reader->pending.count--) {
        const struct piece *top = &reader->pending.items[reader->pending.count - 1];
        if (!top->ends)
            return top;
        top->ends->expanding = false;
    }
    return reader->next < reader->input.count ? &reader->input.items[reader->next] : NULL;
}

static bool take(struct reader *reader, struct piece *piece)
{
    const struct piece *next = peek(reader);
    if (!next)
        return false;
    *piece = *next;
    if (reader->pending.count)
        reader->pending.count--;
    else
        reader->next++;
    return true;
}

/* The reader stands at the '('. */
static void read_arguments(struct macros *macros, struct reader *reader, struct call *call)
{
    struct piece piece;
    struct pieces argument = {0};
    take(reader, &piece);
    for (size_t depth = 1; depth && take(reader, &piece); macros->work++) {
        depth += token_is(piece.token, "(");
        depth -= token_is(piece.token, ")");
        bool in_rest =
            call->macro->variadic && call->argument_count + 1 == call->macro->params.count;
        if (depth == 0 || (depth == 1 && token_is(piece.token, ",") && !in_rest)) {
            APPEND(macros->arena, call->arguments, call->argument_count, argument);
            argument = (struct pieces){0};
        } else {
            add(macros, &argument, piece);
        }
    }
}

/* False if the token names no parameter. */
static bool find_argument(const struct call *call, const struct token *token,
                          struct pieces *argument)
{
    for (size_t i = 0; i < call->macro->params.count; i++) {
        if (token_is(token, call->macro->params.items[i])) {
            *argument = i < call->argument_count ? call->arguments[i] : (struct pieces){0};
            return true;
        }
    }
    return false;
}

static void paste(struct macros *macros, struct piece *left, const struct token *right)
{
    struct token *joined = arena_alloc(macros->arena, 1, sizeof *joined);
    *joined = *left->token;
    joined->pasted = true;
    joined->text = arena_printf(macros->arena, "%s%s", left->token->text, right->text);
    macros->work += joined->length += right->length;
    *left = (struct piece){.token = joined};
}

static struct pieces expand(struct macros *macros, struct pieces input, int depth);

static struct pieces substitute(struct macros *macros, const struct call *call, int depth)
{
    static const struct token quoted = {.kind = TOKEN_STRING, .text = "\"\""}; /* never read */
    struct pieces result = {0};
    bool can_paste = false;
    for (const struct token *at = call->macro->body; at->kind != TOKEN_DIRECTIVE_END; at++) {
        if (token_is(at, "##"))
            continue;
        bool pastes = token_is(at - 1, "##");
        struct piece single = {.token = at};
        struct pieces next = {&single, 1}, argument;
        if (token_is(at, "#") && find_argument(call, at + 1, &argument)) {
            single.token = &quoted;
            at++;
        } else if (find_argument(call, at, &argument)) {
            next =
                pastes || token_is(at + 1, "##") ? argument : expand(macros, argument, depth + 1);
        }

        bool empty = next.count == 0;
        if (pastes && can_paste && !empty && result.count &&
            !token_is(result.items[result.count - 1].token, ",")) {
            paste(macros, &result.items[result.count - 1], next.items->token);
            next = (struct pieces){next.items + 1, next.count - 1};
        }
        can_paste = !empty || (pastes && can_paste);
        add_all(macros, &result, next);
    }
    return result;
}

/* Puts the macro's replacement in front of what is to be read. False if it is not called here. */
static bool replace(struct macros *macros, struct reader *reader, struct macro *macro,
                    size_t position, int depth)
{
    struct call call = {.macro = macro};
    if (macro->takes_arguments) {
        const struct piece *next = peek(reader);
        if (!next || !token_is(next->token, "("))
            return false;
        read_arguments(macros, reader, &call);
    }
    struct pieces replacement = substitute(macros, &call, depth);
    macro->expanding = true;
    push(macros, reader, (struct piece){.ends = macro});
    for (size_t i = replacement.count; i-- > 0;) {
        replacement.items[i].position = position;
        push(macros, reader, replacement.items[i]);
    }
    return true;
}

static struct pieces expand(struct macros *macros, struct pieces input, int depth)
{
    macros->exhausted |= depth > DEEPEST_ARGUMENT;
    struct reader reader = {.input = input};
    struct pieces output = {0};
    for (struct piece piece; take(&reader, &piece);) {
        bool may_expand = piece.token->kind == TOKEN_NAME && !piece.spent && !macros->exhausted;
        struct macro *macro = may_expand ? find(macros, piece.token->text, piece.position) : NULL;
        piece.spent |= macro && macro->expanding;
        if (!macro || piece.spent || !replace(macros, &reader, macro, piece.position, depth))
            add(macros, &output, piece);
    }
    return output;
}

struct placed_tokens macros_expand(struct macros *macros, struct placed_tokens input)
{
    struct arena *arena = macros->arena;
    size_t count = input.tokens.count;
    struct pieces pieces = {arena_alloc(arena, count, sizeof *pieces.items), count};
    for (size_t i = 0; i < count; i++)
        pieces.items[i] =
            (struct piece){.token = &input.tokens.items[i], .position = input.positions[i]};
    pieces = expand(macros, pieces, 0);

    struct placed_tokens output = {
        .tokens = {arena_alloc(arena, pieces.count + 1, sizeof(struct token)), pieces.count},
        .positions = arena_alloc(arena, pieces.count + 1, sizeof(size_t))};
    for (size_t i = 0; i < pieces.count; i++) {
        output.tokens.items[i] = *pieces.items[i].token;
        output.positions[i] = pieces.items[i].position;
    }
    return output;
}
