#include "kernel/kernel.h"

#include <float.h>
#include <math.h>
#include <stdlib.h>
#include <string.h>

const char *const role_names[] = {
    [ROLE_IN] = "in", [ROLE_OUT] = "out", [ROLE_INOUT] = "inout", [ROLE_SCRATCH] = "scratch"};

const char *const precision_names[] = {[PRECISION_SAME] = "same",
                                       [PRECISION_TF32] = "tf32",
                                       [PRECISION_FP16] = "fp16",
                                       [PRECISION_BF16] = "bf16"};

bool kernel_material_fits(const char *own, const char *stored)
{
    const char *end = strstr(own, KERNEL_MATERIAL_END);
    return end ? strncmp(own, stored, (size_t)(end + 1 - own)) == 0 : text_equal(own, stored);
}

bool param_is_buffer(const struct param *param)
{
    return param->role != ROLE_SCALAR;
}

bool param_is_read(const struct param *param)
{
    return param->role == ROLE_IN || param->role == ROLE_INOUT;
}

bool param_is_compared(const struct param *param)
{
    return param->role == ROLE_OUT || param->role == ROLE_INOUT;
}

const struct param *kernel_param(const struct kernel *kernel, const char *name)
{
    for (size_t i = 0; i < kernel->param_count; i++)
        if (text_equal(kernel->params[i].name, name))
            return &kernel->params[i];
    return NULL;
}

bool kernel_is_sized_by(const struct kernel *kernel, const char *name)
{
    for (size_t i = 0; i < kernel->param_count; i++)
        for (size_t axis = 0; axis < kernel->params[i].rank; axis++)
            if (expr_uses(kernel->params[i].extents[axis], name))
                return true;
    return false;
}

struct bindings shape_bindings(struct arena *arena, const struct kernel *kernel,
                               const struct shape *shape)
{
    struct bindings names = {0};
    for (size_t i = 0; i < kernel->param_count; i++) {
        const struct param *param = &kernel->params[i];
        if (!param_is_buffer(param) && !scalar_info[param->type].floating)
            bindings_add(arena, &names, param->name, shape->values[i].integer);
    }
    for (size_t i = 0; i < shape->extras.count; i++)
        bindings_add(arena, &names, shape->extras.items[i].name, shape->extras.items[i].value);
    return names;
}

static bool eval_at(const struct kernel *kernel, const struct shape *shape, const struct expr *expr,
                    long long *value, struct error *err)
{
    struct arena *arena = arena_new();
    bool ok = expr_eval(expr, shape_bindings(arena, kernel, shape), value, err);
    arena_free(arena);
    return ok;
}

uint64_t shape_extent(const struct kernel *kernel, const struct shape *shape,
                      const struct param *param, size_t axis)
{
    struct error impossible;
    long long extent = 1;
    (void)eval_at(kernel, shape, param->extents[axis], &extent, &impossible);
    return (uint64_t)extent;
}

bool shape_count(const struct kernel *kernel, const struct shape *shape, const struct param *param,
                 size_t *count, struct error *err)
{
    long long size = (long long)scalar_info[param->type].size, bytes = size * param->lanes;
    for (size_t axis = 0; axis < param->rank; axis++) {
        const struct expr *expr = param->extents[axis];
        long long extent;
        if (!eval_at(kernel, shape, expr, &extent, err))
            return false;
        if (extent < 0)
            return error_at(err, expr->where, "this extent of '%s' is %lld; it cannot be negative",
                            param->name, extent);
        if (__builtin_mul_overflow(bytes, extent, &bytes))
            return error_at(err, param->where, "the size of '%s' overflows 64 bits", param->name);
    }
    *count = (size_t)(bytes / size);
    return true;
}

bool shape_counts_match(const struct kernel *kernel, const struct shape *shape,
                        const struct param *a, const struct param *b)
{
    struct error ignored;
    size_t counts[2] = {0};
    return shape_count(kernel, shape, a, &counts[0], &ignored) &&
           shape_count(kernel, shape, b, &counts[1], &ignored) && counts[0] == counts[1];
}

double shape_traffic(const struct kernel *kernel, const struct shape *shape)
{
    double bytes = 0;
    for (size_t i = 0; i < kernel->param_count; i++) {
        const struct param *param = &kernel->params[i];
        int passes = param_is_read(param) + param_is_compared(param);
        size_t count;
        struct error ignored;
        if (passes && shape_count(kernel, shape, param, &count, &ignored))
            bytes += passes * (double)count * (double)scalar_info[param->type].size;
    }
    return bytes;
}

bool shape_bounds(const struct kernel *kernel, const struct shape *shape, const struct param *param,
                  struct value *low, struct value *high, struct error *err)
{
    const struct bounds *bounds = &param->bounds;
    *low = (struct value){.real = bounds->real_low};
    *high = (struct value){.real = bounds->real_high};
    if (!bounds->low)
        return true;
    if (!eval_at(kernel, shape, bounds->low, &low->integer, err) ||
        !eval_at(kernel, shape, bounds->high, &high->integer, err))
        return false;
    low->real = (double)low->integer;
    high->real = (double)high->integer;
    return true;
}

bool shape_is_allowed(const struct kernel *kernel, const struct shape *shape)
{
    struct error ignored;
    for (size_t i = 0; i < kernel->requirement_count; i++) {
        long long holds;
        if (!eval_at(kernel, shape, kernel->requirements[i], &holds, &ignored) || !holds)
            return false;
    }
    for (size_t i = 0; i < kernel->param_count; i++) {
        size_t count;
        if (param_is_buffer(&kernel->params[i]) &&
            !shape_count(kernel, shape, &kernel->params[i], &count, &ignored))
            return false;
    }
    return true;
}

/* The fewest digits that read back as the same number, and whole numbers in full. */
static void print_real(struct buffer *out, double real)
{
    char text[32];
    for (int digits = fabs(real) < 1e6 ? 6 : 1; digits <= DBL_DECIMAL_DIG; digits++) {
        snprintf(text, sizeof text, "%.*g", digits, real);
        if (strtod(text, NULL) == real)
            break;
    }
    buffer_puts(out, text);
}

char *shape_text(struct arena *arena, const struct kernel *kernel, const struct shape *shape)
{
    struct buffer out = {0};
    for (size_t i = 0; i < kernel->param_count; i++) {
        const struct param *param = &kernel->params[i];
        if (param_is_buffer(param))
            continue;
        buffer_printf(&out, "%s%s=", out.length ? " " : "", param->name);
        if (scalar_info[param->type].floating)
            print_real(&out, shape->values[i].real);
        else
            buffer_printf(&out, "%lld", shape->values[i].integer);
    }
    for (size_t i = 0; i < shape->extras.count; i++)
        buffer_printf(&out, "%s%s=%lld", out.length ? " " : "", shape->extras.items[i].name,
                      shape->extras.items[i].value);
    return buffer_finish(&out, arena);
}

static void print_bounds(struct buffer *out, const struct bounds *bounds)
{
    if (bounds->low) {
        expr_print(out, bounds->low);
        buffer_puts(out, "..");
        expr_print(out, bounds->high);
    } else {
        print_real(out, bounds->real_low);
        buffer_puts(out, "..");
        print_real(out, bounds->real_high);
    }
}

static void print_buffer(struct buffer *out, const struct param *param)
{
    buffer_printf(out, "%s %s", role_names[param->role], param->name);
    for (size_t axis = 0; axis < param->rank; axis++) {
        buffer_putc(out, '[');
        expr_print(out, param->extents[axis]);
        buffer_putc(out, ']');
    }
    if (text_ends(param->spelling, "void *"))
        buffer_printf(out, " as %s", scalar_info[param->type].spelling);
    if (param->bounds.given) {
        buffer_puts(out, " range ");
        print_bounds(out, &param->bounds);
    }
    buffer_putc(out, '\n');
}

static void print_freedom(struct buffer *out, const struct kernel *kernel,
                          const struct param *param)
{
    if (param->freedom == FREEDOM_VARIED) {
        buffer_printf(out, "vary %s=", param->name);
        print_bounds(out, &param->bounds);
        buffer_putc(out, '\n');
    } else if (param->freedom == FREEDOM_FIXED && !kernel_is_sized_by(kernel, param->name)) {
        buffer_printf(out, "fixed %s\n", param->name);
    }
}

static void print_pointer_cases(struct buffer *out, const struct kernel *kernel,
                                const struct param *param)
{
    if (param->optional)
        buffer_printf(out, "optional %s\n", param->name);
    for (size_t i = 0; i < kernel->param_count; i++)
        if (param->aliases & param_bit(i))
            buffer_printf(out, "alias %s=%s\n", param->name, kernel->params[i].name);
}

static void print_promises(struct buffer *out, const struct kernel *kernel)
{
    for (size_t i = 0; i < kernel->requirement_count; i++) {
        buffer_puts(out, "require ");
        expr_print(out, kernel->requirements[i]);
        buffer_putc(out, '\n');
    }
    buffer_printf(out, "precision %s\n", precision_names[kernel->precision]);
    if (kernel->tolerance >= 0) {
        buffer_puts(out, "tolerance ");
        print_real(out, kernel->tolerance);
        buffer_putc(out, '\n');
    }
    if (kernel->deterministic)
        buffer_puts(out, "deterministic\n");
    if (kernel->inputs)
        buffer_printf(out, "inputs %s\n", kernel->inputs);
}

char *kernel_contract(struct arena *arena, const struct kernel *kernel)
{
    struct buffer out = {0};
    for (size_t i = 0; i < kernel->param_count; i++)
        if (param_is_buffer(&kernel->params[i]))
            print_buffer(&out, &kernel->params[i]);
    for (size_t i = 0; i < kernel->shape_count; i++) {
        const char *values = shape_text(arena, kernel, &kernel->shapes[i]);
        if (*values)
            buffer_printf(&out, "shape %s\n", values);
    }
    for (size_t i = 0; i < kernel->param_count; i++)
        if (!param_is_buffer(&kernel->params[i]))
            print_freedom(&out, kernel, &kernel->params[i]);
    for (size_t i = 0; i < kernel->param_count; i++)
        print_pointer_cases(&out, kernel, &kernel->params[i]);
    print_promises(&out, kernel);
    buffer_puts(&out, kernel->tuning ? kernel->tuning : "");
    return buffer_finish(&out, arena);
}
