#include "scan/constant.h"

#include "scan/type.h"

#include <stdint.h>
#include <string.h>

static struct binding library_constants[] = {
    {"false", 0},
    {"true", 1},
    {"INT8_MIN", INT8_MIN},
    {"INT8_MAX", INT8_MAX},
    {"UINT8_MAX", UINT8_MAX},
    {"INT16_MIN", INT16_MIN},
    {"INT16_MAX", INT16_MAX},
    {"UINT16_MAX", UINT16_MAX},
    {"INT32_MIN", INT32_MIN},
    {"INT32_MAX", INT32_MAX},
    {"UINT32_MAX", UINT32_MAX},
    {"INT_MIN", INT32_MIN},
    {"INT_MAX", INT32_MAX},
    {"UINT_MAX", UINT32_MAX},
    {"INT64_MAX", INT64_MAX},
};

static bool size_of(struct view *view, const struct item *from, const char *name, long long *value)
{
    const char *text = name + strlen("sizeof(");
    struct code code = view_expand(view, arena_strndup(view->arena, text, strlen(text) - 1));
    struct type type = type_read(view, from, &code, 0, code.count);
    enum scalar scalar;
    if (type_count_scalars(view, &type, &scalar, value))
        return false;
    *value *= (long long)scalar_info[scalar].size;
    return true;
}

/* Counts on from the last enumerator up to this one that has a value. */
static bool enumerator_value(struct view *view, const struct symbol *symbol, long long *value)
{
    const struct code *code = &view->outline.code;
    size_t open = symbol->declared->start, close = code->closers[open], given = 0;
    long long steps = -1;
    for (size_t at = open + 1; at <= symbol->declared->name;
         at = code_find(code, at, close, ",") + 1) {
        bool has_value = code_is(code, at + 1, "=");
        given = has_value ? at + 2 : given;
        steps = has_value ? 0 : steps + 1;
    }
    *value = 0;
    return (!given || constant_of_code(view, symbol->item, code, given,
                                       code_find(code, given, close, ","), value)) &&
           !__builtin_add_overflow(*value, steps, value);
}

static bool variable_value(struct view *view, const struct symbol *symbol, long long *value)
{
    const struct code *code = &view->outline.code;
    const struct item *item = symbol->item;
    struct type type = type_read(view, item, code, item->specifiers, item->end);
    size_t at = symbol->declared->name + 1;
    if (!symbol->declared->constant ||
        (type.base == BASE_NUMBER && scalar_info[type.scalar].floating))
        return false;
    at += code_is(code, at, "=") && code_is(code, at + 1, "{");
    size_t end = code_is(code, at, "{") ? code->closers[at] : code_find(code, at, item->end, ", ;");
    return code_is(code, at, "= {") && constant_of_code(view, item, code, at + 1, end, value);
}

static bool name_value(struct view *view, const struct item *from, const char *name,
                       long long *value)
{
    if (text_starts(name, "sizeof("))
        return size_of(view, from, name, value);
    const struct mention *argument =
        from == view->function ? mentions_find(view->arguments, name) : NULL;
    if (argument)
        return constant_of_name(view, argument->text, value);
    const struct symbol *symbol =
        view_find(view, from, name, 1U << DECLARED_ENUMERATOR | 1U << DECLARED_VARIABLE);
    if (symbol)
        return (symbol->declared->kind == DECLARED_VARIABLE ? variable_value : enumerator_value)(
            view, symbol, value);

    const struct binding *known =
        bindings_find((struct bindings){library_constants, COUNT_OF(library_constants)}, name);
    *value = known ? known->value : 0;
    return known != NULL;
}

static bool bind_names(struct view *view, const struct item *from, const struct expr *expr,
                       struct bindings *names)
{
    for (size_t i = 0; i < expr->operand_count; i++)
        if (!bind_names(view, from, expr->operands[i], names))
            return false;
    if (expr->kind != EXPR_NAME || bindings_find(*names, expr->name))
        return true;
    if (!view_enter(view))
        return false;
    long long value = 0;
    bool known = name_value(view, from, expr->name, &value);
    view_leave(view);
    bindings_add(view->arena, names, expr->name, value);
    return known;
}

bool constant_of_code(struct view *view, const struct item *from, const struct code *code,
                      size_t at, size_t end, long long *value)
{
    struct buffer text = {0};
    for (; at < end; at++) {
        bool tight = code_is(code, at, "( ::") || code_is(code, at + 1, ") ::");
        buffer_printf(&text, "%s%s", code->tokens[at].text, tight ? "" : " ");
    }
    struct error ignored;
    struct bindings names = {0};
    const struct expr *expr =
        expr_parse(view->arena, buffer_finish(&text, view->arena), (struct location){0}, &ignored);
    return expr && bind_names(view, from, expr, &names) && expr_eval(expr, names, value, &ignored);
}

bool constant_of_name(struct view *view, const char *name, long long *value)
{
    struct code code = view_expand(view, name);
    return constant_of_code(view, view->function, &code, 0, code.count, value);
}
