#include "rewrite/print.h"

#include "base/buffer.h"

#include <string.h>

enum { INDENT = 4, WIDTH = 100, PRECEDENCE_POSTFIX = PRECEDENCE_PREFIX + 1 };

int print_precedence(const char *sign)
{
    static const char *const levels[] = {",", "",      "||",        "&&",    "|",   "^",
                                         "&", "== !=", "< <= > >=", "<< >>", "+ -", "* / %"};
    for (size_t i = 0; i < COUNT_OF(levels); i++)
        if (word_among(sign, levels[i]))
            return (int)i + 1;
    return 0;
}

static int precedence_of(const struct node *node)
{
    if (node->kind == NODE_BINARY)
        return print_precedence(node->text);
    if (node->kind == NODE_ASSIGN || node->kind == NODE_CHOICE)
        return PRECEDENCE_ASSIGN;
    return node->kind == NODE_PREFIX || node->kind == NODE_CAST ? PRECEDENCE_PREFIX
                                                                : PRECEDENCE_POSTFIX;
}

static void put(struct buffer *out, const struct node *node, int least);

static void put_between(struct buffer *out, const char *before, const struct node *node, int least,
                        const char *after)
{
    buffer_puts(out, before);
    put(out, node, least);
    buffer_puts(out, after);
}

static void put_list(struct buffer *out, const struct node *parent, size_t first, size_t end)
{
    for (size_t i = first; i < end; i++)
        put_between(out, i > first ? ", " : "", parent->kids[i], PRECEDENCE_ASSIGN, "");
}

/* Compilers warn where these operators mix with others without brackets. */
static int operand_level(const struct node *parent, const struct node *kid, int level)
{
    bool mixed = kid->kind == NODE_BINARY && !text_equal(kid->text, parent->text);
    bool unclear = word_among(parent->text, "| ^ & << >>") ||
                   (text_equal(parent->text, "||") && text_equal(kid->text, "&&"));
    return mixed && unclear ? PRECEDENCE_PREFIX : level;
}

static void put_binary(struct buffer *out, const struct node *node)
{
    int level = precedence_of(node);
    bool assigns = node->kind == NODE_ASSIGN;
    put(out, node->kids[0], operand_level(node, node->kids[0], level + assigns));
    buffer_printf(out, "%s%s ", level == PRECEDENCE_COMMA ? "" : " ", node->text);
    put(out, node->kids[1], operand_level(node, node->kids[1], level + !assigns));
}

static void put_declaration(struct buffer *out, const struct node *node)
{
    bool tight = text_ends(node->type, "*") || text_ends(node->type, "&") || !*node->text;
    buffer_printf(out, "%s%s%s", node->type, tight ? "" : " ", node->text);
    for (size_t i = 1; i < node->count; i++)
        put_between(out, "[", node->kids[i], 0, "]");
    if (node->kids[0]->kind != NODE_EMPTY)
        put_between(out, " = ", node->kids[0], PRECEDENCE_ASSIGN, "");
}

static void put_call(struct buffer *out, const struct node *node)
{
    size_t first = node->kind == NODE_LAUNCH ? LAUNCH_ARGUMENTS : 0;
    bool list = node->kind == NODE_LIST;
    buffer_puts(out, list ? node->type : node->text);
    if (first) {
        buffer_puts(out, "<<<");
        put_list(out, node, 0, first);
        buffer_puts(out, ">>>");
    }
    buffer_putc(out, list ? '{' : '(');
    put_list(out, node, first, node->count);
    buffer_putc(out, list ? '}' : ')');
}

static void put_bare(struct buffer *out, const struct node *node)
{
    struct node *const *kids = node->kids;
    switch (node->kind) {
    case NODE_PREFIX:
        put_between(out, node->text, kids[0], PRECEDENCE_PREFIX + (kids[0]->kind == NODE_PREFIX),
                    "");
        break;
    case NODE_POSTFIX:
        put_between(out, "", kids[0], PRECEDENCE_POSTFIX, node->text);
        break;
    case NODE_BINARY:
    case NODE_ASSIGN:
        put_binary(out, node);
        break;
    case NODE_CHOICE:
        put(out, kids[0], PRECEDENCE_OR);
        put_between(out, " ? ", kids[1], PRECEDENCE_OR, " : ");
        put(out, kids[2], kids[2]->kind == NODE_CHOICE ? PRECEDENCE_ASSIGN : PRECEDENCE_OR);
        break;
    case NODE_CALL:
    case NODE_LIST:
    case NODE_LAUNCH:
        put_call(out, node);
        break;
    case NODE_INDEX:
        put(out, kids[0], PRECEDENCE_POSTFIX);
        put_between(out, "[", kids[1], 0, "]");
        break;
    case NODE_MEMBER: {
        bool arrow = node_is(kids[0], NODE_PREFIX, "*");
        put(out, arrow ? kids[0]->kids[0] : kids[0], PRECEDENCE_POSTFIX);
        buffer_printf(out, "%s%s", arrow ? "->" : ".", node->text);
        break;
    }
    case NODE_CAST:
        buffer_printf(out, "(%s)", node->type);
        put(out, kids[0], PRECEDENCE_PREFIX);
        break;
    case NODE_DECLARE:
        put_declaration(out, node);
        break;
    default:
        buffer_puts(out, node->text);
    }
}

static void put(struct buffer *out, const struct node *node, int least)
{
    bool bracketed = precedence_of(node) < least;
    buffer_puts(out, bracketed ? "(" : "");
    put_bare(out, node);
    buffer_puts(out, bracketed ? ")" : "");
}

char *print_expression(struct arena *arena, const struct node *node)
{
    struct buffer out = {0};
    put(&out, node, 0);
    return buffer_finish(&out, arena);
}

char *print_operand(struct arena *arena, const struct node *node)
{
    struct buffer out = {0};
    put(&out, node, PRECEDENCE_POSTFIX);
    return buffer_finish(&out, arena);
}

char *print_list(struct arena *arena, const struct node *parent, size_t first)
{
    struct buffer out = {0};
    put_list(&out, parent, first, parent->count);
    return buffer_finish(&out, arena);
}

static void put_lines(struct buffer *out, const char *lines, int depth)
{
    while (*lines) {
        int length = (int)strcspn(lines, "\n");
        buffer_printf(out, "%*s%.*s\n", length && *lines != '#' ? depth * INDENT : 0, "", length,
                      lines);
        lines += length + (lines[length] == '\n');
    }
}

/* Breaks the last line of `out` after commas and operators, if it is too long. */
static void fold(struct buffer *out, int depth)
{
    const char *newline = strrchr(out->data, '\n');
    size_t start = newline ? (size_t)(newline + 1 - out->data) : 0;
    size_t indent = (size_t)(depth + 1) * INDENT, cut = start + WIDTH;
    if (out->length <= cut || strpbrk(out->data + start, "\"'"))
        return;
    while (cut > start + indent &&
           !(out->data[cut] == ' ' && strchr(",+-&|=?:", out->data[cut - 1])))
        cut--;
    if (cut <= start + indent)
        return;
    struct buffer rest = {0};
    buffer_puts(&rest, out->data + cut + 1);
    buffer_truncate(out, cut);
    buffer_printf(out, "\n%*s%s", (int)indent, "", buffer_text(&rest));
    buffer_free(&rest);
    fold(out, depth);
}

static void put_statement(struct buffer *out, const struct node *node, int depth);

/* After a head. Returns whether it ended in a brace, with the line still open. */
static bool put_body(struct buffer *out, const struct node *block, int depth, bool braced)
{
    braced = braced || block->count != 1 || block->kids[0]->above.count ||
             (block->kids[0]->kind != NODE_EXPRESSION && block->kids[0]->kind != NODE_JUMP);
    fold(out, depth);
    buffer_puts(out, braced ? " {\n" : "\n");
    for (size_t i = 0; i < block->count; i++)
        put_statement(out, block->kids[i], depth + 1);
    if (braced)
        buffer_printf(out, "%*s}", depth * INDENT, "");
    return braced;
}

static bool put_if(struct buffer *out, const struct node *node, int depth)
{
    const struct node *otherwise = node->kids[2];
    put_between(out, "if (", node->kids[0], 0, ")");
    bool braced = put_body(out, node->kids[1], depth, otherwise->count > 0);
    if (!otherwise->count)
        return braced;
    buffer_puts(out, " else");
    if (otherwise->count > 1 || otherwise->kids[0]->kind != NODE_IF)
        return put_body(out, otherwise, depth, true);
    buffer_putc(out, ' ');
    return put_if(out, otherwise->kids[0], depth);
}

static bool put_for(struct buffer *out, const struct node *node, int depth)
{
    struct node *const *kids = node->kids;
    bool tested = kids[FOR_TEST]->kind != NODE_EMPTY, steps = kids[FOR_STEP]->kind != NODE_EMPTY;
    if (kids[FOR_START]->kind == NODE_EMPTY && tested && !steps) {
        put_between(out, "while (", kids[FOR_TEST], 0, ")");
    } else {
        put_between(out, "for (", kids[FOR_START], 0, tested ? "; " : ";");
        put_between(out, "", kids[FOR_TEST], 0, steps ? "; " : ";");
        put_between(out, "", kids[FOR_STEP], 0, ")");
    }
    return put_body(out, kids[FOR_BODY], depth, false);
}

static void put_statement(struct buffer *out, const struct node *node, int depth)
{
    for (size_t i = 0; i < node->above.count; i++)
        put_lines(out, node->above.items[i], depth);
    if (node->kind == NODE_TEXT || node->kind == NODE_EMPTY) {
        put_lines(out, node->text, depth);
        return;
    }
    buffer_printf(out, "%*s", depth * INDENT, "");
    if (node->kind == NODE_BLOCK) {
        buffer_puts(out, "{\n");
        for (size_t i = 0; i < node->count; i++)
            put_statement(out, node->kids[i], depth + 1);
        buffer_printf(out, "%*s}\n", depth * INDENT, "");
    } else if (node->kind == NODE_IF || node->kind == NODE_FOR) {
        bool open = (node->kind == NODE_IF ? put_if : put_for)(out, node, depth);
        buffer_puts(out, open ? "\n" : "");
    } else if (node->kind == NODE_DO) {
        buffer_puts(out, "do");
        put_body(out, node->kids[0], depth, true);
        put_between(out, " while (", node->kids[1], 0, ");\n");
    } else {
        const struct node *value = node->kind == NODE_DECLARE ? node : node->kids[0];
        if (node->kind == NODE_JUMP)
            buffer_printf(out, "%s%s", node->text, value->kind == NODE_EMPTY ? "" : " ");
        put_between(out, "", value, 0, ";");
        fold(out, depth);
        buffer_putc(out, '\n');
    }
}

char *print_statement(struct arena *arena, const struct node *node, int depth)
{
    struct buffer out = {0};
    put_statement(&out, node, depth);
    return buffer_finish(&out, arena);
}
