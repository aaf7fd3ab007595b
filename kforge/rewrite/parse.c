/* After a failure the reader stands at the end for good, so every loop ends and the callers need
 * no checks of their own. */
#include "rewrite/parse.h"

#include "base/buffer.h"
#include "rewrite/print.h"
#include "source/directive.h"

#include <string.h>

enum { LONGEST_ANGLES = 32 };

static const char type_words[] = "void bool _Bool char short int long signed unsigned float double "
                                 "auto";
static const char qualifiers[] = "const volatile restrict __restrict __restrict__";
static const char specifiers[] = "static extern constexpr register typedef typename struct enum "
                                 "__shared__ __device__ __constant__";
static const char cuda_types[] = "half __half half2 __half2 __nv_bfloat16 dim3 uint float2 float3 "
                                 "float4 double2 int2 int4 uint2 uint4 uchar3 uchar4";
static const char unread_words[] = "switch case default goto asm __asm __asm__ try throw new "
                                   "delete using template class union else operator _Pragma";

struct reader {
    struct arena *arena;
    struct tokens tokens;
    const struct names *types;
    size_t at;
    int depth;
    bool failed;
};

char *parse_spell(struct arena *arena, const struct token *first, size_t count)
{
    struct buffer out = {0};
    for (const struct token *token = first; token < first + count; token++) {
        bool tight = token == first || token_is_any(token - 1, ":: < ( [ * & #") ||
                     token_is_any(token, ":: < > >> ( ) [ ] , ;") || !*token->text;
        buffer_printf(&out, "%s%s", tight ? "" : " ", token->text);
    }
    return buffer_finish(&out, arena);
}

static const struct token *token_at(const struct reader *r, size_t at)
{
    static const struct token end = {.kind = TOKEN_DIRECTIVE_END, .text = ""};
    return at < r->tokens.count && !r->failed ? &r->tokens.items[at] : &end;
}

static bool is_at(const struct reader *r, size_t at, const char *words)
{
    return word_among(token_at(r, at)->text, words);
}

static bool is_done(const struct reader *r)
{
    return r->failed || r->at >= r->tokens.count;
}

static const char *take(struct reader *r)
{
    return token_at(r, r->at++)->text;
}

static bool accept(struct reader *r, const char *words)
{
    bool found = is_at(r, r->at, words);
    r->at += found;
    return found;
}

static void expect(struct reader *r, const char *word)
{
    r->failed = !accept(r, word);
}

static struct node *empty(struct reader *r)
{
    return node_new(r->arena, NODE_EMPTY, "", NULL, NULL);
}

static struct node *fail(struct reader *r)
{
    r->failed = true;
    return empty(r);
}

static bool descend(struct reader *r)
{
    r->failed |= ++r->depth > PARSE_MOST_DEPTH;
    return !r->failed;
}

static const char *take_until(struct reader *r, size_t end)
{
    size_t first = r->at;
    r->at = end;
    return r->failed ? "" : parse_spell(r->arena, r->tokens.items + first, end - first);
}

static bool is_plain_name(const struct reader *r, size_t at)
{
    return token_at(r, at)->kind == TOKEN_NAME && !is_at(r, at, type_words) &&
           !is_at(r, at, qualifiers) && !is_at(r, at, specifiers) && !is_at(r, at, unread_words) &&
           !is_at(r, at, "sizeof");
}

/* `a < b, c > (d)` is taken for a template too, and so prints as it was written. */
static size_t skip_angles(const struct reader *r, size_t at)
{
    if (!is_at(r, at, "<"))
        return at;
    for (size_t i = at + 1; i < at + LONGEST_ANGLES; i++) {
        enum token_kind kind = token_at(r, i)->kind;
        if (is_at(r, i, ">"))
            return is_at(r, i + 1, "( <<< ::") ? i + 1 : at;
        if (kind != TOKEN_NAME && kind != TOKEN_NUMBER && !is_at(r, i, ", * ::"))
            break;
    }
    return at;
}

static size_t skip_name(const struct reader *r, size_t at)
{
    size_t end = at;
    for (at += is_at(r, at, "::"); is_plain_name(r, at); at = end + 1) {
        end = skip_angles(r, at + 1);
        if (!is_at(r, end, "::"))
            break;
    }
    return end;
}

/* Past what may be a type, up to any `*`. Sets `sure` if it can be nothing else. */
static size_t skip_type(const struct reader *r, size_t at, bool *sure)
{
    bool named = false;
    for (*sure = false;;) {
        if (is_at(r, at, type_words) || is_at(r, at, qualifiers) || is_at(r, at, specifiers)) {
            named |= is_at(r, at++, type_words);
            *sure = true;
        } else if (!named && skip_name(r, at) > at) {
            const char *name = token_at(r, at)->text;
            *sure |= names_has(r->types, name) || text_ends(name, "_t") ||
                     (word_among(name, cuda_types) && is_at(r, at - 2, "sizeof"));
            named = true;
            at = skip_name(r, at);
        } else {
            return at;
        }
    }
}

static size_t skip_stars(const struct reader *r, size_t at)
{
    while (is_at(r, at, "* &") || is_at(r, at, qualifiers))
        at++;
    return at;
}

/* The closing bracket of `(TYPE)` at the reader, or 0. */
static size_t find_cast(const struct reader *r)
{
    bool sure;
    size_t base = skip_type(r, r->at + 1, &sure), end = skip_stars(r, base);
    enum token_kind next = token_at(r, end + 1)->kind;
    if (!is_at(r, r->at, "(") || base == r->at + 1 || !is_at(r, end, ")"))
        return 0;
    bool operand = next == TOKEN_NAME || next == TOKEN_NUMBER || is_at(r, end + 1, "( ~ !");
    bool signed_operand = is_at(r, end + 1, "- + * & ++ -- {");
    return operand || (signed_operand && (sure || end > base)) ? end : 0;
}

static struct node *read_expression(struct reader *r, int least);

static struct node *read_items(struct reader *r, struct node *parent, const char *closer)
{
    while (!is_done(r) && !is_at(r, r->at, closer)) {
        node_add(r->arena, parent, read_expression(r, PRECEDENCE_ASSIGN));
        if (!accept(r, ","))
            break;
    }
    expect(r, closer);
    return parent;
}

static struct node *read_bracketed(struct reader *r)
{
    expect(r, "(");
    struct node *inner = read_expression(r, PRECEDENCE_COMMA);
    expect(r, ")");
    return inner;
}

static struct node *read_named(struct reader *r, const char *name)
{
    struct node *node = node_name(r->arena, name);
    if (accept(r, "{")) {
        *node = (struct node){.kind = NODE_LIST, .text = "", .type = name};
        return read_items(r, node, "}");
    }
    if (accept(r, "<<<")) {
        node->kind = NODE_LAUNCH;
        read_items(r, node, ">>>");
        while (node->count < LAUNCH_ARGUMENTS)
            node_add(r->arena, node, node_number(r->arena, 0));
        expect(r, "(");
        return read_items(r, node, ")");
    }
    if (!accept(r, "("))
        return node;
    node->kind = NODE_CALL;
    return read_items(r, node, ")");
}

static struct node *read_sizeof(struct reader *r)
{
    bool sure;
    size_t end = skip_stars(r, skip_type(r, r->at + 2, &sure));
    if (!sure || !is_at(r, r->at + 1, "(") || !is_at(r, end, ")"))
        return fail(r);
    return node_new(r->arena, NODE_LITERAL, take_until(r, end + 1), NULL, NULL);
}

static struct node *read_conversion(struct reader *r)
{
    bool sure, angled = accept(r, "static_cast reinterpret_cast const_cast") && accept(r, "<");
    const char *type = take_until(r, skip_stars(r, skip_type(r, r->at, &sure)));
    if (angled)
        expect(r, ">");
    return node_cast(r->arena, type, read_bracketed(r));
}

static struct node *read_primary(struct reader *r)
{
    enum token_kind kind = token_at(r, r->at)->kind;
    if (kind == TOKEN_NUMBER || kind == TOKEN_CHARACTER || kind == TOKEN_STRING) {
        size_t end = r->at + 1;
        while (token_at(r, end)->kind == TOKEN_STRING)
            end++;
        return node_new(r->arena, NODE_LITERAL, take_until(r, end), NULL, NULL);
    }
    if (is_at(r, r->at, "sizeof"))
        return read_sizeof(r);
    if (is_at(r, r->at, "static_cast reinterpret_cast const_cast") || is_at(r, r->at, type_words))
        return read_conversion(r);
    if (accept(r, "{"))
        return read_items(r, node_new(r->arena, NODE_LIST, "", NULL, NULL), "}");
    size_t end = skip_name(r, r->at);
    return end > r->at ? read_named(r, take_until(r, end)) : read_bracketed(r);
}

static struct node *read_postfix(struct reader *r)
{
    struct node *node = read_primary(r);
    while (is_at(r, r->at, "[ . -> ++ --") && descend(r)) {
        const char *sign = take(r);
        if (text_equal(sign, "->"))
            node = node_new(r->arena, NODE_PREFIX, "*", node, NULL);
        if (text_equal(sign, "[")) {
            node = node_new(r->arena, NODE_INDEX, "", node, read_expression(r, PRECEDENCE_COMMA));
            expect(r, "]");
        } else if (word_among(sign, "++ --")) {
            node = node_new(r->arena, NODE_POSTFIX, sign, node, NULL);
        } else {
            r->failed |= !is_plain_name(r, r->at);
            node = node_new(r->arena, NODE_MEMBER, take(r), node, NULL);
        }
    }
    return node;
}

static struct node *read_prefix(struct reader *r)
{
    size_t cast_end = find_cast(r);
    if (cast_end) {
        r->at++;
        const char *type = take_until(r, cast_end);
        r->at++;
        return node_cast(r->arena, type, read_expression(r, PRECEDENCE_PREFIX));
    }
    if (!is_at(r, r->at, "- + ! ~ * & ++ --"))
        return read_postfix(r);
    const char *sign = take(r);
    return node_new(r->arena, NODE_PREFIX, sign, read_expression(r, PRECEDENCE_PREFIX), NULL);
}

static struct node *read_expression(struct reader *r, int least)
{
    int depth = r->depth;
    struct node *left = descend(r) ? read_prefix(r) : empty(r);
    while (descend(r)) {
        const char *sign = token_at(r, r->at)->text;
        bool assigns = word_among(sign, "= += -= *= /= %= &= |= ^= <<= >>= ?");
        int level = assigns ? PRECEDENCE_ASSIGN : print_precedence(sign);
        if (level < least)
            break;
        r->at++;
        if (*sign != '?') {
            left = node_new(r->arena, assigns ? NODE_ASSIGN : NODE_BINARY, sign, left,
                            read_expression(r, level + !assigns));
            continue;
        }
        left = node_new(r->arena, NODE_CHOICE, "", left, read_expression(r, PRECEDENCE_COMMA));
        expect(r, ":");
        node_add(r->arena, left, read_expression(r, level));
    }
    r->depth = depth;
    return left;
}

static struct node *read_optional(struct reader *r, const char *closer)
{
    struct node *node = is_at(r, r->at, closer) ? empty(r) : read_expression(r, PRECEDENCE_COMMA);
    expect(r, closer);
    return node;
}

static bool starts_declaration(const struct reader *r)
{
    bool sure;
    size_t base = skip_type(r, r->at, &sure), name = skip_stars(r, base);
    return base > r->at && is_plain_name(r, name) &&
           (sure || name == base || is_at(r, name + 1, "= ; ,"));
}

/* As a parameter, `float (*a)[8]` is read as `float a[][8]`. */
static struct node *read_declarator(struct reader *r, const char *base, bool parameter)
{
    const char *stars = take_until(r, skip_stars(r, r->at));
    struct node *node = node_new(r->arena, NODE_DECLARE, "", empty(r), NULL);
    node->type = *stars ? arena_printf(r->arena, "%s %s", base, stars) : base;
    bool rows = parameter && is_at(r, r->at + 1, "*") && accept(r, "(") && accept(r, "*");
    r->failed |= !is_plain_name(r, r->at);
    node->text = take(r);
    if (rows) {
        expect(r, ")");
        node_add(r->arena, node, empty(r));
    }
    while (accept(r, "["))
        node_add(r->arena, node, read_optional(r, "]"));
    if (accept(r, "=") || is_at(r, r->at, "{")) {
        node->kids[0] = read_expression(r, PRECEDENCE_ASSIGN);
    } else if (is_at(r, r->at, "(")) {
        const char *last = strrchr(base, ' ');
        r->failed |= *stars || word_within(base, type_words);
        node->kids[0] = read_named(r, last ? last + 1 : base);
    }
    return node;
}

static const char *read_base(struct reader *r)
{
    bool sure;
    return take_until(r, skip_type(r, r->at, &sure));
}

static void read_declarations(struct reader *r, struct node *block)
{
    const char *base = read_base(r);
    do
        node_add(r->arena, block, read_declarator(r, base, false));
    while (accept(r, ","));
    expect(r, ";");
}

static void read_statement(struct reader *r, struct node *block);

static struct node *new_block(struct reader *r)
{
    return node_new(r->arena, NODE_BLOCK, "", NULL, NULL);
}

static struct node *read_body(struct reader *r)
{
    struct node *block = new_block(r);
    if (!accept(r, "{")) {
        read_statement(r, block);
        return block;
    }
    while (!is_done(r) && !is_at(r, r->at, "}"))
        read_statement(r, block);
    expect(r, "}");
    return block;
}

/* Several declarations go into a block around the loop. */
static struct node *read_for(struct reader *r)
{
    struct node *start = new_block(r);
    expect(r, "(");
    if (starts_declaration(r))
        read_declarations(r, start);
    else
        node_add(r->arena, start, read_optional(r, ";"));
    struct node *loop =
        node_new(r->arena, NODE_FOR, "", start->count > 1 ? empty(r) : start->kids[0],
                 read_optional(r, ";"));
    node_add(r->arena, loop, read_optional(r, ")"));
    node_add(r->arena, loop, read_body(r));
    if (start->count == 1)
        return loop;
    node_add(r->arena, start, loop);
    return start;
}

/* Whether a `break` in it is the switch's. */
static bool breaks(const struct node *node)
{
    bool found = node_is(node, NODE_JUMP, "break");
    for (size_t i = 0; i < node->count && node->kind != NODE_FOR && node->kind != NODE_DO; i++)
        found = found || breaks(node->kids[i]);
    return found;
}

/* The statements after a label, without the `break` that must end them unless they are the last. */
static struct node *read_case(struct reader *r)
{
    struct node *block = new_block(r);
    while (!is_done(r) && !is_at(r, r->at, "case default }"))
        read_statement(r, block);
    struct node *inner = block;
    while (inner->count && inner->kids[inner->count - 1]->kind == NODE_BLOCK)
        inner = inner->kids[inner->count - 1];
    const struct node *last = inner->count ? inner->kids[inner->count - 1] : inner;
    r->failed |= last->kind != NODE_JUMP && !is_at(r, r->at, "}");
    if (node_is(last, NODE_JUMP, "break"))
        node_remove(r->arena, inner, inner->count - 1);
    r->failed |= breaks(block);
    return block;
}

/* A switch on a name, with no case that falls into the next, is read as a chain of tests. */
static struct node *read_switch(struct reader *r)
{
    struct arena *arena = r->arena;
    struct node *value = read_bracketed(r), *chain = new_block(r), *rest = chain;
    r->failed |= value->kind != NODE_NAME;
    expect(r, "{");
    while (is_at(r, r->at, "case") && descend(r)) {
        struct node *test = NULL;
        while (accept(r, "case") && descend(r)) {
            struct node *equal = node_new(arena, NODE_BINARY, "==", node_copy(arena, value),
                                          read_expression(r, PRECEDENCE_OR));
            test = test ? node_new(arena, NODE_BINARY, "||", test, equal) : equal;
            expect(r, ":");
        }
        struct node *branch = node_new(arena, NODE_IF, "", test, read_case(r));
        node_add(arena, rest, branch);
        rest = new_block(r);
        node_add(arena, branch, rest);
    }
    if (accept(r, "default") && accept(r, ":"))
        *rest = *read_case(r);
    expect(r, "}");
    return chain->count == 1 ? chain->kids[0] : chain;
}

static struct node *read_control(struct reader *r, const char *word)
{
    struct arena *arena = r->arena;
    struct node *node;
    if (text_equal(word, "for"))
        return read_for(r);
    if (text_equal(word, "switch")) {
        int depth = r->depth;
        node = read_switch(r);
        r->depth = depth;
    } else if (text_equal(word, "if")) {
        node = node_new(arena, NODE_IF, "", read_bracketed(r), NULL);
        node_add(arena, node, read_body(r));
        node_add(arena, node, accept(r, "else") ? read_body(r) : new_block(r));
    } else if (text_equal(word, "while")) {
        node = node_new(arena, NODE_FOR, "", empty(r), read_bracketed(r));
        node_add(arena, node, empty(r));
        node_add(arena, node, read_body(r));
    } else if (text_equal(word, "do")) {
        node = node_new(arena, NODE_DO, "", read_body(r), NULL);
        expect(r, "while");
        node_add(arena, node, read_bracketed(r));
        expect(r, ";");
    } else {
        node = node_new(arena, NODE_JUMP, word, read_optional(r, ";"), NULL);
    }
    return node;
}

static struct strings read_pragmas(struct reader *r)
{
    struct strings lines = {0};
    while (token_at(r, r->at)->kind == TOKEN_DIRECTIVE) {
        const struct token *hash = token_at(r, r->at);
        r->failed |= !directive_is(hash, "pragma");
        strings_add(r->arena, &lines, take_until(r, r->at + directive_length(hash)));
    }
    return lines;
}

static void read_statement(struct reader *r, struct node *block)
{
    struct strings above = read_pragmas(r);
    size_t first = block->count;
    if (!descend(r))
        return;
    if (is_at(r, r->at, "{"))
        node_add(r->arena, block, read_body(r));
    else if (is_at(r, r->at, "if switch for while do return break continue"))
        node_add(r->arena, block, read_control(r, take(r)));
    else if (starts_declaration(r))
        read_declarations(r, block);
    else if (above.count || !accept(r, ";"))
        node_add(r->arena, block,
                 node_new(r->arena, NODE_EXPRESSION, "", read_optional(r, ";"), NULL));
    if (above.count && block->count > first) {
        struct node *node = block->kids[first];
        bool wrapped = node->kind == NODE_BLOCK && word_within(above.items[0], "for unroll simd");
        r->failed |= wrapped;
        node->above = above;
    }
    r->depth--;
}

static struct reader reader_open(struct arena *arena, struct tokens tokens,
                                 const struct names *types)
{
    return (struct reader){arena, tokens, types, .failed = tokens.count > PARSE_MOST_TOKENS};
}

static struct node *reader_close(const struct reader *r, struct node *result)
{
    return !r->failed && r->at == r->tokens.count ? result : NULL;
}

struct node *parse_expression(struct arena *arena, struct tokens tokens, const struct names *types)
{
    struct reader r = reader_open(arena, tokens, types);
    struct node *node = read_expression(&r, PRECEDENCE_COMMA);
    return reader_close(&r, node);
}

struct node *parse_statements(struct arena *arena, struct tokens tokens, const struct names *types)
{
    struct reader r = reader_open(arena, tokens, types);
    struct node *block = new_block(&r);
    while (!is_done(&r))
        read_statement(&r, block);
    return reader_close(&r, block);
}

struct node *parse_parameters(struct arena *arena, struct tokens tokens, const struct names *types)
{
    struct reader r = reader_open(arena, tokens, types);
    struct node *list = node_new(arena, NODE_LIST, "", NULL, NULL);
    if (!tokens.count || (tokens.count == 1 && accept(&r, "void")))
        return list;
    do
        node_add(arena, list, read_declarator(&r, read_base(&r), true));
    while (accept(&r, ","));
    return reader_close(&r, list);
}
