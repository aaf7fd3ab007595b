#include "rewrite/value.h"

#include "rewrite/effects.h"
#include "rewrite/print.h"

#include <limits.h>
#include <math.h>
#include <stdlib.h>
#include <string.h>

enum { DEEPEST = 16, LARGEST_INLINED = 2000, MOST_STEPS = 100000 };

static const double LARGEST_EXACT = 9007199254740992.0;

/* `if (a) return b; return c;` is `a ? b : c`. */
static struct node *result_of(struct arena *arena, const struct node *block, size_t at)
{
    const struct node *statement = at < block->count ? block->kids[at] : NULL;
    if (statement && node_is(statement, NODE_JUMP, "return"))
        return statement->kids[0];
    if (!statement || statement->kind != NODE_IF)
        return NULL;
    struct node *then = result_of(arena, statement->kids[1], 0);
    struct node *otherwise = statement->kids[2]->count ? result_of(arena, statement->kids[2], 0)
                                                       : result_of(arena, block, at + 1);
    if (!then || !otherwise)
        return NULL;
    struct node *choice = node_new(arena, NODE_CHOICE, "", statement->kids[0], then);
    node_add(arena, choice, otherwise);
    return choice;
}

struct node *value_of_call(const struct program *program, const struct function *caller,
                           const struct node *call)
{
    struct arena *arena = program->arena;
    const struct function *callee = program_function(program, call->text);
    if (!callee || !callee->body || callee->params->count != call->count ||
        !word_within(callee->head, "int") || word_within(callee->head, "template unsigned long") ||
        !effects_is_arithmetic(program, call))
        return NULL;
    const struct node *result = result_of(arena, callee->body, 0);
    if (!result || !effects_is_arithmetic(program, result))
        return NULL;
    struct node *copy = node_copy(arena, result);
    struct nodes names = node_find(arena, copy, NODE_NAME);
    for (size_t i = 0; i < names.count; i++) {
        size_t at = 0;
        while (at < call->count &&
               !text_equal(callee->params->kids[at]->text, names.items[i]->text))
            at++;
        if (at < call->count)
            *names.items[i] = *value_converted(program, caller, callee->params->kids[at]->type,
                                               node_copy(arena, call->kids[at]));
        else if (function_variable(program, caller, names.items[i]->text))
            return NULL;
    }
    return value_converted(program, caller, "int", copy);
}

/* Integers are exact in a double as far as sizes go, so one evaluator serves both. */
enum real { REAL_NOT, REAL_FLOAT, REAL_DOUBLE };

struct amount {
    double value;
    enum real real;
};

static enum real real_of(enum number kind)
{
    return kind < NUMBER_FLOAT ? REAL_NOT : kind == NUMBER_FLOAT ? REAL_FLOAT : REAL_DOUBLE;
}

static enum real common_real(struct amount a, struct amount b)
{
    return a.real > b.real ? a.real : b.real;
}

static struct amount rounded(double value, enum real real)
{
    return (struct amount){real == REAL_FLOAT ? (float)value : value, real};
}

struct evaluation {
    const struct program *program;
    struct bindings names;
    int depth, steps;
};

static bool evaluate(struct evaluation *evaluation, const struct node *node, struct amount *result);

static bool apply_binary(const char *sign, struct amount a, struct amount b, struct amount *result)
{
    enum real real = common_real(a, b);
    double x = rounded(a.value, real).value, y = rounded(b.value, real).value;
    if (word_among(sign, "< <= > >= == !=")) {
        bool holds = x < y   ? *sign == '<' || *sign == '!'
                     : x > y ? *sign == '>' || *sign == '!'
                             : sign[1] == '=' && *sign != '!';
        *result = (struct amount){holds, REAL_NOT};
        return true;
    }
    if (word_among(sign, "+ - *") || (real && *sign == '/')) {
        double value = *sign == '+' ? x + y : *sign == '-' ? x - y : *sign == '*' ? x * y : x / y;
        *result = rounded(value, real);
        return true;
    }
    const struct expr left = {.number = (long long)x}, right = {.number = (long long)y};
    const struct expr both = {
        .kind = EXPR_OPERATOR, .name = sign, .operands = {&left, &right}, .operand_count = 2};
    struct error ignored;
    long long value;
    if (real || *sign == ',' || !expr_eval(&both, (struct bindings){0}, &value, &ignored))
        return false;
    *result = (struct amount){(double)value, REAL_NOT};
    return true;
}

static bool apply_cast(const struct program *program, const char *type, struct amount *amount)
{
    enum number kind = value_kind_of_type(program, type);
    *amount = rounded(amount->value, real_of(kind));
    if (!amount->real)
        amount->value = trunc(amount->value);
    if (kind == NUMBER_UNSIGNED)
        return amount->value >= 0 && amount->value <= UINT_MAX;
    return kind != NUMBER_OTHER && !value_is_narrow(value_plain_type(program, type)) &&
           (kind != NUMBER_INT || fabs(amount->value) <= INT_MAX);
}

static bool apply_call(struct evaluation *evaluation, const struct node *call,
                       const struct amount *arguments, struct amount *result)
{
    const struct program *program = evaluation->program;
    const struct function *callee = program_function(program, call->text);
    if (callee) {
        const struct node *body = callee->body ? result_of(program->arena, callee->body, 0) : NULL;
        struct bindings outer = evaluation->names;
        evaluation->names = (struct bindings){0};
        bool whole = body && call->count == callee->params->count;
        for (size_t i = 0; whole && i < call->count; i++) {
            const struct node *param = callee->params->kids[i];
            whole = !arguments[i].real && value_kind_of_type(program, param->type) < NUMBER_FLOAT;
            bindings_add(program->arena, &evaluation->names, param->text,
                         (long long)arguments[i].value);
        }
        whole = whole && !word_within(callee->head, "float double bool char short") &&
                evaluate(evaluation, body, result) && !result->real;
        evaluation->names = outer;
        return whole;
    }
    if (call->count == 2 && word_within(call->text, "min max")) {
        bool first = (arguments[0].value < arguments[1].value) == word_within(call->text, "min");
        *result = rounded(arguments[!first].value, common_real(arguments[0], arguments[1]));
        return true;
    }
    bool up = word_within(call->text, "ceil ceilf");
    bool single = text_ends(call->text, "f") ||
                  (arguments->real == REAL_FLOAT && program->language != LANGUAGE_C);
    *result = rounded(arguments->value, single ? REAL_FLOAT : REAL_DOUBLE);
    result->value = up ? ceil(result->value) : floor(result->value);
    return call->count == 1 && (up || word_within(call->text, "floor floorf"));
}

static bool evaluate_leaf(struct evaluation *evaluation, const struct node *node,
                          struct amount *result)
{
    if (node->kind != NODE_LITERAL) {
        const char *name = print_expression(evaluation->program->arena, node);
        const struct binding *bound = bindings_find(evaluation->names, name);
        const struct node *constant = names_get(&evaluation->program->constants, name);
        *result = (struct amount){bound ? (double)bound->value : 0, REAL_NOT};
        return bound || (constant && evaluate(evaluation, constant, result));
    }
    enum real real = real_of(value_kind_of_literal(node->text));
    *result =
        rounded(real ? strtod(node->text, NULL) : (double)strtoull(node->text, NULL, 0), real);
    return strchr("0123456789.", *node->text) && !strchr(node->text, '\'') &&
           !text_starts(node->text, "0b");
}

static bool evaluate_inner(struct evaluation *evaluation, const struct node *node,
                           struct amount *result)
{
    struct amount kids[4] = {{0}};
    if (!node->count || node->count > COUNT_OF(kids))
        return false;
    for (size_t i = 0; i < node->count; i++)
        if (!evaluate(evaluation, node->kids[i], &kids[i]))
            return false;
    *result = kids[0];
    switch (node->kind) {
    case NODE_BINARY:
        return apply_binary(node->text, kids[0], kids[1], result);
    case NODE_CAST:
        return apply_cast(evaluation->program, node->type, result);
    case NODE_CALL:
        return apply_call(evaluation, node, kids, result);
    case NODE_CHOICE:
        *result = rounded(kids[kids[0].value != 0 ? 1 : 2].value, common_real(kids[1], kids[2]));
        return true;
    case NODE_PREFIX:
        if (*node->text == '!')
            *result = (struct amount){kids[0].value == 0, REAL_NOT};
        result->value *= *node->text == '-' ? -1 : 1;
        return word_among(node->text, "+ - !");
    default:
        return false;
    }
}

static bool evaluate(struct evaluation *evaluation, const struct node *node, struct amount *result)
{
    if (evaluation->depth == LARGEST_INLINED || ++evaluation->steps > MOST_STEPS)
        return false;
    evaluation->depth++;
    bool leaf = node->kind == NODE_NAME || node->kind == NODE_MEMBER || node->kind == NODE_LITERAL;
    bool known = (leaf ? evaluate_leaf : evaluate_inner)(evaluation, node, result);
    evaluation->depth--;
    return known && fabs(result->value) < LARGEST_EXACT;
}

bool value_of(const struct program *program, const struct node *expression, struct bindings names,
              long long *value)
{
    struct amount amount;
    if (!evaluate(&(struct evaluation){program, names, 0, 0}, expression, &amount) || amount.real)
        return false;
    *value = (long long)amount.value;
    return true;
}

bool value_of_real(const struct program *program, const struct node *expression,
                   struct bindings names, double *value)
{
    struct amount amount = {0};
    bool known = evaluate(&(struct evaluation){program, names, 0, 0}, expression, &amount);
    *value = amount.value;
    return known;
}

struct bindings value_scalars(const struct program *program, enum certainty certainty)
{
    const struct kernel *kernel = program->kernel;
    const struct function *entry = program_function(program, program->entry);
    struct bindings names = {0};
    for (size_t i = 0; entry && entry->body && i < kernel->param_count; i++) {
        const struct param *param = &kernel->params[i];
        struct value low, value = program->shape->values[i];
        struct error ignored;
        bool known = param->freedom == FREEDOM_FIXED || certainty == VALUES_TYPICAL ||
                     (param->freedom == FREEDOM_VARIED && certainty == VALUES_LARGEST &&
                      shape_bounds(kernel, program->shape, param, &low, &value, &ignored));
        if (known && !param_is_buffer(param) && !scalar_info[param->type].floating &&
            !effects_changes(program, entry->body, param->name))
            bindings_add(program->arena, &names, param->name, value.integer);
    }
    return names;
}

/* A loop's counter changes only between the lives of the locals in its body. */
static bool holds_still(const struct program *program, const struct function *function,
                        const struct node *local, const char *name)
{
    size_t changes = effects_changes(program, function->body, name);
    struct nodes loops = node_find(program->arena, function->body, NODE_FOR);
    for (size_t i = 0; changes && i < loops.count; i++) {
        const struct node *body = loops.items[i]->kids[FOR_BODY];
        struct nodes inside = node_find(program->arena, body, NODE_DECLARE);
        for (size_t at = 0; at < inside.count; at++)
            if (inside.items[at] == local && !effects_changes(program, body, name))
                return true;
    }
    return !changes;
}

/* An array in a struct can change with no assignment to the struct or a member. */
static bool may_hold_an_array(const struct program *program, const struct function *function,
                              const struct node *local)
{
    if (value_size_of_type(program, local->type) || effects_is_pointer(program, local))
        return false;
    struct nodes members = node_find(program->arena, function->body, NODE_MEMBER);
    for (size_t i = 0; i < members.count; i++) {
        const char *type = names_get(&program->fields, members.items[i]->text);
        if (type && !*type && node_uses(members.items[i], local->text))
            return true;
    }
    return false;
}

/* Declarations of the name in sibling scopes must all agree. */
static const struct node *steady_local(const struct program *program,
                                       const struct function *function, const char *name)
{
    const struct node *local = function_variable(program, function, name);
    if (!local || function_param(function, name) || local->count > 1 ||
        local->kids[0]->kind == NODE_EMPTY || local->kids[0]->kind == NODE_LIST ||
        strchr(local->type, '&') || effects_changes(program, function->body, name) ||
        !effects_is_arithmetic(program, local->kids[0]) ||
        may_hold_an_array(program, function, local))
        return NULL;
    struct nodes all = node_find(program->arena, function->body, NODE_DECLARE);
    for (size_t i = 0; i < all.count; i++)
        if (text_equal(all.items[i]->text, name) && !node_equal(all.items[i], local))
            return NULL;
    struct nodes used = node_find(program->arena, local->kids[0], NODE_NAME);
    for (size_t i = 0; i < used.count; i++)
        if (!holds_still(program, function, local, used.items[i]->text))
            return NULL;
    return local;
}

bool value_is_steady(const struct program *program, const struct function *function,
                     const char *name)
{
    return steady_local(program, function, name);
}

struct node *value_inline(const struct program *program, const struct function *function,
                          const struct node *expression)
{
    struct node *copy = node_copy(program->arena, expression);
    bool changed = true;
    for (int depth = 0; changed && depth < DEEPEST; depth++) {
        struct nodes names = node_find(program->arena, copy, NODE_NAME);
        changed = false;
        for (size_t i = 0; i < names.count && node_size(copy) < LARGEST_INLINED; i++) {
            const struct node *local = steady_local(program, function, names.items[i]->text);
            if (local)
                *names.items[i] = *value_converted(program, function, local->type,
                                                   node_copy(program->arena, local->kids[0]));
            changed |= local != NULL;
        }
    }
    return copy;
}

static struct node *combine(struct arena *arena, const char *sign, struct node *a, struct node *b)
{
    const char *neutral = *sign == '*' ? "1" : "0";
    if (node_is(b, NODE_LITERAL, neutral))
        return a;
    if (node_is(a, NODE_LITERAL, neutral))
        return *sign == '-' ? node_new(arena, NODE_PREFIX, "-", b, NULL) : b;
    return node_new(arena, NODE_BINARY, sign, a, b);
}

struct node *value_stride(const struct program *program, const struct node *expression,
                          const char *variable)
{
    struct arena *arena = program->arena;
    if (!node_uses(expression, variable) || expression->kind == NODE_NAME)
        return node_number(arena, (long long)node_uses(expression, variable));
    struct node *a = value_stride(program, expression->kids[0], variable);
    if (expression->kind == NODE_CAST) {
        const char *type = value_plain_type(program, expression->type);
        bool keeps = value_kind_of_type(program, type) < NUMBER_FLOAT || strchr(type, '*');
        return keeps && (strchr(type, '*') || !value_is_narrow(type)) ? a : NULL;
    }
    if (a && node_is(expression, NODE_PREFIX, "- +"))
        return combine(arena, expression->text, node_number(arena, 0), a);
    if (!a || !node_is(expression, NODE_BINARY, "+ - *"))
        return NULL;
    struct node *b = value_stride(program, expression->kids[1], variable);
    if (!b || *expression->text != '*')
        return b ? combine(arena, expression->text, a, b) : NULL;
    bool left = node_uses(expression->kids[0], variable);
    if (left && node_uses(expression->kids[1], variable))
        return NULL;
    return combine(arena, "*", left ? a : b, node_copy(arena, expression->kids[left]));
}
