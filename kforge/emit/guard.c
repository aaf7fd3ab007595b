#include "emit/guard.h"

#include "emit/wrap.h"

#include <float.h>
#include <stdlib.h>
#include <string.h>

struct writer {
    struct arena *arena;
    const struct kernel *kernel;
    const struct shape *shape;
    struct buffer body;
    bool used[KERNEL_MOST_PARAMS];
    bool checked; /* some arithmetic reports to kforge_sound */
};

/* Operators that can overflow or divide by zero, and their helpers. */
static const char *const checked_operators[][2] = {
    {"+", "add"}, {"-", "sub"},  {"*", "mul"},  {"/", "div"},
    {"%", "mod"}, {"<<", "shl"}, {">>", "shr"}, {"cdiv", "cdiv"},
};

/* When the value of an expression is known; a later one takes precedence. */
enum known {
    KNOWN_NOW,     /* it follows from the fixed scalars */
    KNOWN_AT_CALL, /* it uses other scalars too */
    KNOWN_NEVER,   /* it uses a name that only sizes test data */
};

static enum known known_when(const struct kernel *kernel, const struct expr *expr)
{
    if (expr->kind == EXPR_NAME) {
        const struct param *param = kernel_param(kernel, expr->name);
        return !param ? KNOWN_NEVER : param->freedom == FREEDOM_FIXED ? KNOWN_NOW : KNOWN_AT_CALL;
    }
    enum known latest = KNOWN_NOW;
    for (size_t i = 0; i < expr->operand_count; i++) {
        enum known known = known_when(kernel, expr->operands[i]);
        latest = known > latest ? known : latest;
    }
    return latest;
}

static const char *use(struct writer *writer, const struct param *param)
{
    writer->used[param - writer->kernel->params] = true;
    return param->name;
}

static const char *integer_text(struct arena *arena, long long number)
{
    return expr_text(arena, expr_number(arena, number, (struct location){0}));
}

/* The fewest digits that read back as the number. */
static const char *real_text(struct arena *arena, double number)
{
    const char *text = "";
    for (int digits = 6; digits <= DBL_DECIMAL_DIG; digits++) {
        text = arena_printf(arena, "%.*g", digits, number);
        if (strtod(text, NULL) == number)
            break;
    }
    return strpbrk(text, ".e") ? text : arena_printf(arena, "%s.0", text);
}

/* Rounded as a trial rounds it when it passes the value. */
static const char *real_code(struct arena *arena, const struct param *param, double number)
{
    return arena_printf(arena, "%s%s", param->type == SCALAR_F32 ? "(float)" : "",
                        real_text(arena, number));
}

static const char *checked_call(struct writer *writer, const char *helper, const char *a,
                                const char *b)
{
    writer->checked = true;
    return arena_printf(writer->arena, "kforge_%s(&kforge_sound, %s, %s)", helper, a, b);
}

/* C with the meaning that expr_eval gives it. It needs no brackets around it. */
static const char *expr_code(struct writer *writer, const struct expr *expr)
{
    struct arena *arena = writer->arena;
    if (expr->kind == EXPR_NUMBER)
        return integer_text(arena, expr->number);
    if (expr->kind == EXPR_NAME)
        return use(writer, kernel_param(writer->kernel, expr->name));

    const char *codes[COUNT_OF(expr->operands)] = {"", "", ""};
    for (size_t i = 0; i < expr->operand_count; i++)
        codes[i] = expr_code(writer, expr->operands[i]);
    if (expr->operand_count == 1)
        return text_equal(expr->name, "-") ? checked_call(writer, "sub", "0", codes[0])
                                           : arena_printf(arena, "(%s%s)", expr->name, codes[0]);
    if (expr->operand_count == 3)
        return arena_printf(arena, "(%s ? %s : %s)", codes[0], codes[1], codes[2]);
    if (text_equal(expr->name, "min") || text_equal(expr->name, "max"))
        return arena_printf(arena, "kforge_%s(%s, %s)", expr->name, codes[0], codes[1]);
    for (size_t i = 0; i < COUNT_OF(checked_operators); i++)
        if (text_equal(expr->name, checked_operators[i][0]))
            return checked_call(writer, checked_operators[i][1], codes[0], codes[1]);
    return arena_printf(arena, "(%s %s %s)", codes[0], expr->name, codes[1]);
}

static void object_if(struct writer *writer, const char *condition, const char *objection)
{
    wrap_code(&writer->body, "    if (%s)", condition);
    buffer_printf(&writer->body, "        return \"%s\";\n", objection);
}

static const char *differs(struct writer *writer, const struct param *param, struct value value)
{
    struct arena *arena = writer->arena;
    if (scalar_info[param->type].floating)
        return arena_printf(arena, "!kforge_same(%s, %s)", use(writer, param),
                            real_code(arena, param, value.real));
    return arena_printf(arena, "%s != %s", use(writer, param), integer_text(arena, value.integer));
}

static const char *value_text(struct arena *arena, const struct param *param, struct value value)
{
    return scalar_info[param->type].floating ? real_text(arena, value.real)
                                             : integer_text(arena, value.integer);
}

static void check_fixed(struct writer *writer, const struct param *param, struct value value)
{
    object_if(writer, differs(writer, param, value),
              arena_printf(writer->arena, "%s is not %s", param->name,
                           value_text(writer->arena, param, value)));
}

/* A bound that moves with another scalar counts only as far as it reached at the tuned shape. */
static const char *bound_code(struct writer *writer, const struct param *param,
                              const struct expr *expr, struct value at_shape, const char *tighter)
{
    if (!expr)
        return real_code(writer->arena, param, at_shape.real);
    const char *code = integer_text(writer->arena, at_shape.integer);
    if (known_when(writer->kernel, expr) != KNOWN_AT_CALL)
        return code;
    return arena_printf(writer->arena, "kforge_%s(%s, %s)", tighter, code, expr_code(writer, expr));
}

static void check_varied(struct writer *writer, const struct param *param, struct value value)
{
    struct arena *arena = writer->arena;
    const struct bounds *bounds = &param->bounds;
    struct value low, high;
    struct error ignored;
    if (!shape_bounds(writer->kernel, writer->shape, param, &low, &high, &ignored)) {
        check_fixed(writer, param, value);
        return;
    }
    const char *name = use(writer, param);
    const char *outside = arena_printf(arena, "!(%s >= %s && %s <= %s)", name,
                                       bound_code(writer, param, bounds->low, low, "max"), name,
                                       bound_code(writer, param, bounds->high, high, "min"));
    if (value.real < low.real || value.real > high.real)
        outside = arena_printf(arena, "%s && %s", differs(writer, param, value), outside);
    object_if(
        writer, outside,
        arena_printf(arena, "%s is outside %s..%s", param->name,
                     bounds->low ? expr_text(arena, bounds->low) : real_text(arena, low.real),
                     bounds->high ? expr_text(arena, bounds->high) : real_text(arena, high.real)));
}

static void check_scalars(struct writer *writer, enum freedom freedom)
{
    for (size_t i = 0; i < writer->kernel->param_count; i++) {
        const struct param *param = &writer->kernel->params[i];
        if (!param_is_buffer(param) && param->freedom == freedom)
            (freedom == FREEDOM_FIXED ? check_fixed : check_varied)(writer, param,
                                                                    writer->shape->values[i]);
    }
}

/* Those on fixed scalars alone hold at every shape. */
static void check_requirements(struct writer *writer)
{
    for (size_t i = 0; i < writer->kernel->requirement_count; i++) {
        const struct expr *expr = writer->kernel->requirements[i];
        if (known_when(writer->kernel, expr) == KNOWN_AT_CALL)
            object_if(
                writer, arena_printf(writer->arena, "!%s", expr_code(writer, expr)),
                arena_printf(writer->arena, "%s does not hold", expr_text(writer->arena, expr)));
    }
}

/* An extent that no parameter gives is taken as 1, the least that can overlap. */
static const char *bytes_code(struct writer *writer, const struct param *param)
{
    struct bindings names = shape_bindings(writer->arena, writer->kernel, writer->shape);
    long long bytes = (long long)scalar_info[param->type].size * param->lanes, extent;
    struct error ignored;
    for (size_t axis = 0; axis < param->rank; axis++)
        if (known_when(writer->kernel, param->extents[axis]) == KNOWN_NOW &&
            expr_eval(param->extents[axis], names, &extent, &ignored))
            (void)__builtin_mul_overflow(bytes, extent, &bytes); /* the scan has checked that */

    const char *code = integer_text(writer->arena, bytes);
    for (size_t axis = 0; axis < param->rank; axis++)
        if (known_when(writer->kernel, param->extents[axis]) == KNOWN_AT_CALL)
            code = checked_call(writer, "extend", code, expr_code(writer, param->extents[axis]));
    return code;
}

/* Its place among the guard's buffers. */
static int buffer_number(const struct kernel *kernel, size_t index)
{
    int number = 0;
    for (size_t i = 0; i < index; i++)
        number += param_is_buffer(&kernel->params[i]);
    return number;
}

static void allow_pointer_cases(struct writer *writer, size_t index)
{
    const struct kernel *kernel = writer->kernel;
    const struct param *param = &kernel->params[index];
    if (param->optional)
        buffer_printf(&writer->body, "    kforge_allow_null(&kforge_buffers[%d]); /* %s */\n",
                      buffer_number(kernel, index), param->name);
    for (size_t i = 0; i < kernel->param_count; i++)
        if (param->aliases & param_bit(i))
            buffer_printf(
                &writer->body,
                "    kforge_allow_alias(&kforge_buffers[%d], &kforge_buffers[%d]); /* %s=%s */\n",
                buffer_number(kernel, index), buffer_number(kernel, i), param->name,
                kernel->params[i].name);
}

static void check_buffers(struct writer *writer)
{
    struct buffer *body = &writer->body;
    int count = 0;
    for (size_t i = 0; i < writer->kernel->param_count; i++) {
        const struct param *param = &writer->kernel->params[i];
        if (!param_is_buffer(param))
            continue;
        if (count++ == 0)
            buffer_puts(body, "    struct kforge_buffer kforge_buffers[] = {\n");
        wrap_code(body, "        KFORGE_%s(%s, %s),", param->role == ROLE_IN ? "READ" : "WRITTEN",
                  use(writer, param), bytes_code(writer, param));
    }
    buffer_puts(body, count ? "    };\n" : "");
    for (size_t i = 0; i < writer->kernel->param_count; i++)
        allow_pointer_cases(writer, i);
    if (writer->checked)
        object_if(writer, "!kforge_sound", "a size or a requirement cannot be worked out");
    if (count)
        buffer_printf(body, "    return kforge_check_buffers(kforge_buffers, %d);\n", count);
    else
        buffer_puts(body, "    return NULL;\n");
}

/* The guard takes every integer as long long, where the upper half of these would wrap. */
static void check_unsigned(struct writer *writer)
{
    for (size_t i = 0; i < writer->kernel->param_count; i++) {
        const struct param *param = &writer->kernel->params[i];
        if (writer->used[i] && !param_is_buffer(param) && param->type == SCALAR_U64 &&
            param->freedom != FREEDOM_FIXED)
            object_if(writer, arena_printf(writer->arena, "%s < 0", use(writer, param)),
                      arena_printf(writer->arena, "%s is too large", param->name));
    }
}

static void list_used(struct writer *writer, struct strings *params, struct strings *arguments)
{
    for (size_t i = 0; i < writer->kernel->param_count; i++) {
        const struct param *param = &writer->kernel->params[i];
        if (!writer->used[i])
            continue;
        const char *type = param_is_buffer(param)              ? param->spelling
                           : scalar_info[param->type].floating ? "double "
                                                               : "long long ";
        strings_add(writer->arena, params, arena_printf(writer->arena, "%s%s", type, param->name));
        strings_add(writer->arena, arguments, param->name);
    }
}

struct guard guard_write(struct arena *arena, const struct kernel *kernel, size_t shape)
{
    struct writer writer = {.arena = arena, .kernel = kernel, .shape = &kernel->shapes[shape]};
    check_scalars(&writer, FREEDOM_FIXED);
    check_scalars(&writer, FREEDOM_VARIED);
    check_requirements(&writer);
    check_unsigned(&writer);
    check_buffers(&writer);

    struct strings params = {0}, arguments = {0};
    list_used(&writer, &params, &arguments);
    const char *name = arena_printf(arena, "kforge_guard_%zu", shape + 1);
    struct buffer out = {0};
    wrap_code(&out, "KFORGE_HELPER const char *%s(%s)", name,
              params.count ? strings_join(arena, params, ", ") : "void");
    buffer_printf(&out, "{\n%s%s}\n", writer.checked ? "    bool kforge_sound = true;\n" : "",
                  buffer_finish(&writer.body, arena));
    return (struct guard){
        buffer_finish(&out, arena),
        arena_printf(arena, "%s(%s)", name, strings_join(arena, arguments, ", "))};
}
