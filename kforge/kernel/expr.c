#include "kernel/expr.h"

#include "base/text.h"

#include <ctype.h>
#include <errno.h>
#include <limits.h>
#include <stdlib.h>
#include <string.h>

enum { MOST_TERMS = 1000 }; /* also bounds the depth of every recursion here */
enum { DEEPEST_CALL = 10 }; /* as C, each call doubles the text inside it */
enum { BINDS_CONDITIONAL = 1, BINDS_UNARY = 12, BINDS_PRIMARY = 13 };

/* An operator stands before any that it starts with. */
static const struct infix {
    const char *name;
    int binds;
} infixes[] = {
    {"||", 2}, {"&&", 3}, {"|", 4}, {"^", 5}, {"&", 6},  {"==", 7}, {"!=", 7}, {"<<", 9}, {">>", 9},
    {"<=", 8}, {">=", 8}, {"<", 8}, {">", 8}, {"+", 10}, {"-", 10}, {"*", 11}, {"/", 11}, {"%", 11},
};

static const struct infix *infix_at(const char *text)
{
    for (size_t i = 0; i < COUNT_OF(infixes); i++)
        if (text_starts(text, infixes[i].name))
            return &infixes[i];
    return NULL;
}

void bindings_add(struct arena *arena, struct bindings *names, const char *name, long long value)
{
    APPEND(arena, names->items, names->count, (struct binding){name, value});
}

const struct binding *bindings_find(struct bindings names, const char *name)
{
    for (size_t i = names.count; i-- > 0;)
        if (text_equal(names.items[i].name, name))
            return &names.items[i];
    return NULL;
}

struct parser {
    struct arena *arena;
    const char *text, *at;
    struct location start;
    int terms, open_calls;
    struct error *err;
};

static const struct expr *parse_from(struct parser *parser, int binds);

static const char *skip_spaces(const char *at)
{
    return at + strspn(at, " \t\r\n");
}

static size_t word_length(const char *at)
{
    size_t length = 0;
    while (isalnum((unsigned char)at[length]) || at[length] == '_')
        length++;
    return length;
}

/* The place of the next piece of text. */
static struct location here(const struct parser *parser)
{
    struct location where = parser->start;
    for (const char *at = parser->text, *end = skip_spaces(parser->at); at < end && where.column;
         at++) {
        where.column++;
        if (*at == '\n') {
            const char *line_end = where.text ? strchr(where.text, '\n') : NULL;
            where =
                (struct location){where.file, where.line + 1, 1, line_end ? line_end + 1 : NULL};
        }
    }
    return where;
}

static bool take(struct parser *parser, const char *text)
{
    const char *at = skip_spaces(parser->at);
    if (!text_starts(at, text))
        return false;
    parser->at = at + strlen(text);
    return true;
}

static bool expect(struct parser *parser, const char *text)
{
    return take(parser, text) || error_at(parser->err, here(parser), "expected '%s'", text);
}

static const struct expr *new_expr(struct arena *arena, struct expr value)
{
    struct expr *expr = arena_alloc(arena, 1, sizeof *expr);
    *expr = value;
    return expr;
}

const struct expr *expr_number(struct arena *arena, long long number, struct location where)
{
    return new_expr(arena, (struct expr){.kind = EXPR_NUMBER, .number = number, .where = where});
}

static bool parse_operand(struct parser *parser, struct expr *parent, int binds)
{
    const struct expr *operand = parse_from(parser, binds);
    parent->operands[parent->operand_count++] = operand;
    return operand != NULL;
}

static bool parse_number(struct parser *parser, struct expr *expr)
{
    char *end;
    errno = 0;
    expr->kind = EXPR_NUMBER;
    expr->number = strtoll(parser->at, &end, 0);
    bool too_large = errno == ERANGE;
    end += strspn(end, "uUlL");

    size_t rest = end[0] == '.' && end[1] != '.' ? 1 + word_length(end + 1) : word_length(end);
    int length = (int)(end + rest - parser->at);
    if (rest || too_large)
        return error_at(parser->err, expr->where, "'%.*s' %s", length, parser->at,
                        rest ? "is not an integer" : "does not fit in 64 bits");
    parser->at = end;
    return true;
}

static bool parse_sizeof(struct parser *parser, struct expr *expr)
{
    if (!expect(parser, "("))
        return false;
    char *type = arena_strndup(parser->arena, parser->at, strcspn(parser->at, ")"));
    parser->at += strlen(type);
    expr->name =
        arena_printf(parser->arena, "sizeof(%s)",
                     strings_join(parser->arena, text_split(parser->arena, type, " \t"), " "));
    return expect(parser, ")");
}

static bool parse_name(struct parser *parser, struct expr *expr)
{
    size_t length = word_length(parser->at);
    while (text_starts(parser->at + length, "::") && word_length(parser->at + length + 2))
        length += 2 + word_length(parser->at + length + 2);
    expr->kind = EXPR_NAME;
    expr->name = arena_strndup(parser->arena, parser->at, length);
    parser->at += length;
    if (text_equal(expr->name, "sizeof"))
        return parse_sizeof(parser, expr);
    if (!take(parser, "("))
        return true;

    if (!text_equal(expr->name, "cdiv") && !text_equal(expr->name, "min") &&
        !text_equal(expr->name, "max"))
        return error_at(parser->err, expr->where,
                        "'%s' cannot be called here; cdiv, min, max and sizeof can", expr->name);
    if (++parser->open_calls > DEEPEST_CALL)
        return error_at(parser->err, expr->where, "calls may nest at most %d deep", DEEPEST_CALL);
    expr->kind = EXPR_OPERATOR;
    bool parsed = parse_operand(parser, expr, BINDS_CONDITIONAL) && expect(parser, ",") &&
                  parse_operand(parser, expr, BINDS_CONDITIONAL) && expect(parser, ")");
    parser->open_calls--;
    return parsed;
}

static bool parse_prefixed(struct parser *parser, struct expr *expr)
{
    expr->kind = EXPR_OPERATOR;
    expr->name = arena_strndup(parser->arena, parser->at++, 1);
    if (!parse_operand(parser, expr, BINDS_UNARY))
        return false;
    const struct expr *operand = expr->operands[0];
    if (text_equal(expr->name, "+"))
        *expr = *operand;
    else if (text_equal(expr->name, "-") && operand->kind == EXPR_NUMBER)
        *expr =
            (struct expr){.kind = EXPR_NUMBER, .number = -operand->number, .where = expr->where};
    return true;
}

/* Casts that keep a size from overflowing in C change nothing here. */
static bool take_cast(struct parser *parser)
{
    static const char *const casts[] = {"(size_t)", "(long)", "(long long)", "(int64_t)"};
    for (size_t i = 0; i < COUNT_OF(casts); i++)
        if (take(parser, casts[i]))
            return true;
    return false;
}

static const struct expr *parse_term(struct parser *parser)
{
    struct expr expr = {.where = here(parser)};
    if (++parser->terms > MOST_TERMS) {
        (void)error_at(parser->err, expr.where, "an expression may have at most %d terms",
                       MOST_TERMS);
        return NULL;
    }
    if (take_cast(parser))
        return parse_term(parser);
    if (take(parser, "(")) {
        const struct expr *inner = parse_from(parser, BINDS_CONDITIONAL);
        return inner && expect(parser, ")") ? inner : NULL;
    }

    parser->at = skip_spaces(parser->at);
    bool parsed;
    if (isdigit((unsigned char)*parser->at))
        parsed = parse_number(parser, &expr);
    else if (word_length(parser->at))
        parsed = parse_name(parser, &expr);
    else if (*parser->at && strchr("+-!~", *parser->at))
        parsed = parse_prefixed(parser, &expr);
    else
        parsed = error_at(parser->err, expr.where, "expected an integer, a name or '('");
    return parsed ? new_expr(parser->arena, expr) : NULL;
}

/* An expression whose operators bind at least as tightly as `binds`. */
static const struct expr *parse_from(struct parser *parser, int binds)
{
    for (const struct expr *left = parse_term(parser); left;) {
        struct expr expr = {
            .kind = EXPR_OPERATOR, .operands = {left}, .operand_count = 1, .where = here(parser)};
        const struct infix *infix = infix_at(skip_spaces(parser->at));
        bool parsed;
        if (infix && infix->binds >= binds) {
            expr.name = infix->name;
            parsed = take(parser, infix->name) && parse_operand(parser, &expr, infix->binds + 1);
        } else if (binds == BINDS_CONDITIONAL && take(parser, "?")) {
            expr.name = "?";
            parsed = parse_operand(parser, &expr, binds) && expect(parser, ":") &&
                     parse_operand(parser, &expr, binds);
        } else {
            return left;
        }
        left = parsed ? new_expr(parser->arena, expr) : NULL;
    }
    return NULL;
}

const struct expr *expr_parse_start(struct arena *arena, const char **text, struct location where,
                                    struct error *err)
{
    struct parser parser = {.arena = arena, .text = *text, .at = *text, .start = where, .err = err};
    const struct expr *expr = parse_from(&parser, BINDS_CONDITIONAL);
    *text = parser.at;
    return expr;
}

const struct expr *expr_parse(struct arena *arena, const char *text, struct location where,
                              struct error *err)
{
    struct parser parser = {.arena = arena, .text = text, .at = text, .start = where, .err = err};
    const struct expr *expr = parse_from(&parser, BINDS_CONDITIONAL);
    if (!expr || !*skip_spaces(parser.at))
        return expr;
    (void)error_at(err, here(&parser), "expected an operator or the end of the expression");
    return NULL;
}

static bool is(const struct expr *expr, const char *name)
{
    return text_equal(expr->name, name);
}

/* These return false on an overflow. */
static bool divide(const struct expr *expr, long long a, long long b, long long *value)
{
    if (a == LLONG_MIN && b == -1)
        return false;
    bool rounds_up = is(expr, "cdiv") && a % b != 0 && (a < 0) == (b < 0);
    *value = is(expr, "%") ? a % b : a / b + rounds_up;
    return true;
}

static bool shift(const struct expr *expr, long long a, long long b, long long *value)
{
    if (b < 0 || b > 63)
        return false;
    *value = a >> b;
    return is(expr, ">>") || !__builtin_mul_overflow(a, 1ULL << b, value);
}

static bool apply_prefix(const struct expr *expr, long long a, long long *value)
{
    *value = is(expr, "!") ? !a : ~a;
    return !is(expr, "-") || !__builtin_sub_overflow(0, a, value);
}

static bool divides(const struct expr *expr)
{
    return is(expr, "/") || is(expr, "%") || is(expr, "cdiv");
}

static bool apply_infix(const struct expr *expr, long long a, long long b, long long *value)
{
    if (is(expr, "+"))
        return !__builtin_add_overflow(a, b, value);
    if (is(expr, "-"))
        return !__builtin_sub_overflow(a, b, value);
    if (is(expr, "*"))
        return !__builtin_mul_overflow(a, b, value);
    if (is(expr, "<<") || is(expr, ">>"))
        return shift(expr, a, b, value);

    const struct binding results[] = {
        {"<", a < b},           {"<=", a <= b}, {">", a > b},   {">=", a >= b},
        {"==", a == b},         {"!=", a != b}, {"&", a & b},   {"|", a | b},
        {"^", a ^ b},           {"&&", a && b}, {"||", a || b}, {"min", a < b ? a : b},
        {"max", a > b ? a : b},
    };
    for (size_t i = 0; i < COUNT_OF(results); i++)
        if (is(expr, results[i].name))
            *value = results[i].value;
    return true;
}

static bool eval_operator(const struct expr *expr, struct bindings names, long long *value,
                          struct error *err)
{
    long long a, b = 0;
    if (!expr_eval(expr->operands[0], names, &a, err))
        return false;
    if (is(expr, "?"))
        return expr_eval(expr->operands[a ? 1 : 2], names, value, err);

    bool settled = expr->operand_count == 1 || is(expr, a ? "||" : "&&");
    if (!settled && !expr_eval(expr->operands[1], names, &b, err))
        return false;
    bool fits;
    if (expr->operand_count == 1)
        fits = apply_prefix(expr, a, value);
    else if (!divides(expr))
        fits = apply_infix(expr, a, b, value);
    else if (b == 0)
        return error_at(err, expr->where, "this divides by zero");
    else
        fits = divide(expr, a, b, value);
    return fits || error_at(err, expr->where, "this '%s' overflows 64 bits", expr->name);
}

bool expr_eval(const struct expr *expr, struct bindings names, long long *value, struct error *err)
{
    *value = expr->number;
    if (expr->kind != EXPR_NAME)
        return expr->kind == EXPR_NUMBER || eval_operator(expr, names, value, err);

    const struct binding *binding = bindings_find(names, expr->name);
    if (!binding)
        return error_at(err, expr->where, "'%s' has no value", expr->name);
    *value = binding->value;
    return true;
}

bool expr_uses(const struct expr *expr, const char *name)
{
    for (size_t i = 0; i < expr->operand_count; i++)
        if (expr_uses(expr->operands[i], name))
            return true;
    return expr->kind == EXPR_NAME && is(expr, name);
}

static int binding_strength(const struct expr *expr)
{
    if (expr->kind == EXPR_NUMBER)
        return expr->number < 0 ? BINDS_UNARY : BINDS_PRIMARY;
    if (expr->kind == EXPR_NAME || word_length(expr->name))
        return BINDS_PRIMARY;
    if (expr->operand_count == 2)
        return infix_at(expr->name)->binds;
    return expr->operand_count == 1 ? BINDS_UNARY : BINDS_CONDITIONAL;
}

static void print_operand(struct buffer *out, const struct expr *operand, int binds,
                          const char *after)
{
    bool brackets = binding_strength(operand) < binds;
    buffer_puts(out, brackets ? "(" : "");
    expr_print(out, operand);
    buffer_printf(out, "%s%s", brackets ? ")" : "", after);
}

static void print_operator(struct buffer *out, const struct expr *expr)
{
    const struct expr *const *operands = expr->operands;
    int binds = binding_strength(expr);
    if (binds == BINDS_PRIMARY) {
        buffer_printf(out, "%s(", expr->name);
        print_operand(out, operands[0], BINDS_CONDITIONAL, ", ");
        print_operand(out, operands[1], BINDS_CONDITIONAL, ")");
    } else if (binds == BINDS_UNARY) {
        buffer_puts(out, expr->name);
        print_operand(out, operands[0], BINDS_PRIMARY, ""); /* so never "--" */
    } else if (binds == BINDS_CONDITIONAL) {
        print_operand(out, operands[0], binds + 1, " ? ");
        print_operand(out, operands[1], binds, " : ");
        print_operand(out, operands[2], binds, "");
    } else {
        print_operand(out, operands[0], binds, " ");
        buffer_printf(out, "%s ", expr->name);
        print_operand(out, operands[1], binds + 1, "");
    }
}

void expr_print(struct buffer *out, const struct expr *expr)
{
    if (expr->kind == EXPR_OPERATOR)
        print_operator(out, expr);
    else if (expr->kind == EXPR_NAME)
        buffer_puts(out, expr->name);
    else if (expr->number == LLONG_MIN) /* no literal holds its magnitude */
        buffer_printf(out, "(%lld - 1)", LLONG_MIN + 1);
    else
        buffer_printf(out, "%lld", expr->number);
}

char *expr_text(struct arena *arena, const struct expr *expr)
{
    struct buffer text = {0};
    expr_print(&text, expr);
    return buffer_finish(&text, arena);
}

char *expr_c_text(struct arena *arena, const struct expr *expr, const char *prefix)
{
    if (expr->kind == EXPR_NUMBER)
        return arena_printf(arena, expr->number < 0 ? "(%s)" : "%s", expr_text(arena, expr));
    if (expr->kind == EXPR_NAME)
        return arena_printf(arena, "(long long)%s%s", prefix, expr->name);

    const char *texts[COUNT_OF(expr->operands)] = {"", "", ""};
    for (size_t i = 0; i < expr->operand_count; i++)
        texts[i] = expr_c_text(arena, expr->operands[i], prefix);
    const char *a = texts[0], *b = texts[1];
    if (expr->operand_count == 1)
        return arena_printf(arena, "(%s%s)", expr->name, a);
    if (is(expr, "?"))
        return arena_printf(arena, "(%s ? %s : %s)", a, b, texts[2]);
    if (is(expr, "cdiv"))
        return arena_printf(arena, "((%s + %s - 1) / %s)", a, b, b);
    if (is(expr, "min") || is(expr, "max"))
        return arena_printf(arena, "(%s %c %s ? %s : %s)", a, is(expr, "min") ? '<' : '>', b, a, b);
    bool narrow = expr->operands[0]->kind == EXPR_NUMBER;
    return arena_printf(arena, "(%s%s %s %s)", narrow ? "(long long)" : "", a, expr->name, b);
}
