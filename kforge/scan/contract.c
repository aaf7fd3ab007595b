#include "scan/contract.h"

#include "scan/constant.h"

#include <stdint.h>
#include <string.h>

struct binder {
    struct arena *arena;
    struct view *view;
    const struct annotation *annotation;
    struct kernel *kernel;
    struct strings extras; /* names on `shape` lines that are no parameters */
    struct error *err;
};

static bool is_floating(const struct param *param)
{
    return scalar_info[param->type].floating;
}

static const char *suggest_scalar(const struct binder *binder, const char *name,
                                  const char *fallback)
{
    struct strings scalars = {0};
    for (size_t i = 0; i < binder->kernel->param_count; i++)
        if (!param_is_buffer(&binder->kernel->params[i]))
            strings_add(binder->arena, &scalars, binder->kernel->params[i].name);
    return annotation_suggest(binder->arena, name, scalars, fallback);
}

/* NULL on an error. Callers know no extras, so a guard or a launch may use none. */
static const struct expr *resolve_name(struct binder *binder, const struct expr *expr, bool extras)
{
    const struct param *param = kernel_param(binder->kernel, expr->name);
    bool extra = strings_has(binder->extras, expr->name);
    long long value;
    if (param ? !param_is_buffer(param) && !is_floating(param) : extra && extras)
        return expr;
    if (extra)
        (void)error_at(binder->err, expr->where,
                       "'%s' is no parameter, so a call does not know it; write a number here, or "
                       "annotate a function that takes it",
                       expr->name);
    else if (param)
        (void)error_at(binder->err, expr->where,
                       "'%s' is no integer parameter, so it cannot be used here", expr->name);
    else if (constant_of_name(binder->view, expr->name, &value))
        return expr_number(binder->arena, value, expr->where);
    else
        (void)error_at(
            binder->err, expr->where,
            "'%s' is no parameter, and no integer constant of this file%s", expr->name,
            suggest_scalar(
                binder, expr->name,
                extras ? "; a size that only test data has gets its value on the 'shape' line"
                       : ""));
    return NULL;
}

/* The expression with its constant parts as numbers. */
static const struct expr *resolve(struct binder *binder, const struct expr *expr, bool extras)
{
    if (expr->kind != EXPR_OPERATOR)
        return expr->kind == EXPR_NAME ? resolve_name(binder, expr, extras) : expr;
    struct expr *copy = arena_alloc(binder->arena, 1, sizeof *copy);
    *copy = *expr;
    for (size_t i = 0; i < expr->operand_count; i++) {
        copy->operands[i] = resolve(binder, expr->operands[i], extras);
        if (!copy->operands[i])
            return NULL;
    }
    struct error ignored;
    long long value;
    return expr_eval(copy, (struct bindings){0}, &value, &ignored)
               ? expr_number(binder->arena, value, expr->where)
               : copy;
}

static bool resolve_all(struct binder *binder, const struct expr *const *given, size_t count,
                        bool extras, const struct expr ***resolved)
{
    *resolved = arena_alloc(binder->arena, count, sizeof(const struct expr *));
    for (size_t i = 0; i < count; i++) {
        (*resolved)[i] = resolve(binder, given[i], extras);
        if (!(*resolved)[i])
            return false;
    }
    return true;
}

static bool resolve_integer(struct binder *binder, const struct amount *amount, const char *name,
                            bool extras, const struct expr **expr)
{
    if (!amount->expr)
        return error_at(binder->err, amount->where,
                        "'%s' takes integers; write this without a point or an exponent", name);
    *expr = resolve(binder, amount->expr, extras);
    return *expr != NULL;
}

static bool resolve_real(struct binder *binder, const struct amount *amount, double *real)
{
    if (amount->expr && amount->expr->kind != EXPR_NUMBER)
        return error_at(binder->err, amount->expr->where,
                        "a floating value is a single literal, such as 0.125");
    *real = amount->expr ? (double)amount->expr->number : amount->real;
    return true;
}

static bool bind_bounds(struct binder *binder, const struct mention *mention, struct param *param)
{
    struct bounds *bounds = &param->bounds;
    *bounds = (struct bounds){.given = true, .where = mention->low.where};
    if (is_floating(param))
        return resolve_real(binder, &mention->low, &bounds->real_low) &&
               resolve_real(binder, &mention->high, &bounds->real_high);
    bool extras = param_is_buffer(param);
    return resolve_integer(binder, &mention->low, param->name, extras, &bounds->low) &&
           resolve_integer(binder, &mention->high, param->name, extras, &bounds->high);
}

static bool bind_buffer(struct binder *binder, struct param *param)
{
    const struct mention *buffer = mentions_find(binder->annotation->buffers, param->name);
    param->rank = buffer->rank;
    if (!resolve_all(binder, buffer->extents, buffer->rank, true, &param->extents))
        return false;
    if (buffer->has_range)
        return bind_bounds(binder, buffer, param);
    if (is_floating(param) || !param_is_read(param) || binder->kernel->inputs)
        return true;
    if (param->type != SCALAR_BOOL)
        return error_at(binder->err, param->where,
                        "say which integers '%s' may hold, with 'range LO..HI' after its extents "
                        "or with an 'inputs' line",
                        param->name);
    param->bounds = (struct bounds){.given = true,
                                    .where = param->where,
                                    .low = expr_number(binder->arena, 0, param->where),
                                    .high = expr_number(binder->arena, 1, param->where)};
    return true;
}

static bool bind_buffers(struct binder *binder)
{
    bool has_result = false;
    for (size_t i = 0; i < binder->kernel->param_count; i++) {
        struct param *param = &binder->kernel->params[i];
        has_result |= param_is_compared(param);
        if (param_is_buffer(param) && !bind_buffer(binder, param))
            return false;
    }
    return has_result || error_at(binder->err, binder->annotation->where,
                                  "a kernel needs an 'out' or 'inout' buffer to be judged by");
}

/* NULL on an error. */
static struct param *find_scalar(struct binder *binder, const struct mention *mention)
{
    const struct param *param = kernel_param(binder->kernel, mention->name);
    if (param && !param_is_buffer(param))
        return &binder->kernel->params[param - binder->kernel->params];
    (void)error_at(binder->err, mention->where, "'%s' is no scalar parameter%s", mention->name,
                   suggest_scalar(binder, mention->name, ""));
    return NULL;
}

static bool mention_uses(const struct mention *mention, const char *name)
{
    for (size_t i = 0; i < mention->rank; i++)
        if (expr_uses(mention->extents[i], name))
            return true;
    return mention->has_range && mention->low.expr && mention->high.expr &&
           (expr_uses(mention->low.expr, name) || expr_uses(mention->high.expr, name));
}

static bool mentions_use(struct mentions mentions, const char *name)
{
    for (size_t i = 0; i < mentions.count; i++)
        if (mention_uses(&mentions.items[i], name))
            return true;
    return false;
}

static bool bind_freedom(struct binder *binder)
{
    const struct annotation *annotation = binder->annotation;
    for (size_t i = 0; i < binder->kernel->param_count; i++) {
        struct param *param = &binder->kernel->params[i];
        if (kernel_is_sized_by(binder->kernel, param->name) ||
            mentions_use(annotation->launch, param->name))
            param->freedom = FREEDOM_FIXED;
    }
    for (size_t i = 0; i < annotation->fixed.count; i++) {
        struct param *param = find_scalar(binder, &annotation->fixed.items[i]);
        if (!param)
            return false;
        param->freedom = FREEDOM_FIXED;
    }
    for (size_t i = 0; i < annotation->varied.count; i++) {
        const struct mention *varied = &annotation->varied.items[i];
        struct param *param = find_scalar(binder, varied);
        if (!param || !bind_bounds(binder, varied, param))
            return false;
        if (mentions_find(annotation->fixed, param->name))
            return error_at(binder->err, varied->where, "'%s' cannot be both fixed and varied",
                            param->name);
        param->freedom = FREEDOM_VARIED;
    }
    return true;
}

static bool is_used(const struct annotation *annotation, struct mentions shape, const char *name)
{
    for (size_t i = 0; i < shape.count; i++)
        if (shape.items[i].low.expr && expr_uses(shape.items[i].low.expr, name))
            return true;
    return mentions_use(annotation->buffers, name);
}

static bool list_extras(struct binder *binder, struct mentions shape)
{
    for (const struct mention *value = shape.items; value < shape.items + shape.count; value++) {
        long long constant;
        if (kernel_param(binder->kernel, value->name)) {
            if (!find_scalar(binder, value))
                return false;
        } else if (constant_of_name(binder->view, value->name, &constant)) {
            return error_at(binder->err, value->where,
                            "'%s' is a constant of this file, %lld, so a shape cannot set it",
                            value->name, constant);
        } else if (!is_used(binder->annotation, shape, value->name)) {
            return error_at(binder->err, value->where,
                            "'%s' is no parameter, and sizes no buffer%s", value->name,
                            suggest_scalar(binder, value->name, ""));
        } else if (!strings_has(binder->extras, value->name)) {
            strings_add(binder->arena, &binder->extras, value->name);
        }
    }
    return true;
}

/* Values may use each other, in any order. */
static bool evaluate_integers(struct binder *binder, struct mentions given, struct bindings *values)
{
    const struct expr **exprs =
        arena_alloc(binder->arena, given.count, sizeof(const struct expr *));
    size_t wanted = 0;
    for (size_t i = 0; i < given.count; i++) {
        const struct param *param = kernel_param(binder->kernel, given.items[i].name);
        if ((!param || !is_floating(param)) &&
            !resolve_integer(binder, &given.items[i].low, given.items[i].name, true, &exprs[i]))
            return false;
        wanted += exprs[i] != NULL;
    }
    for (bool progress = true; progress;) {
        progress = false;
        for (size_t i = 0; i < given.count; i++) {
            long long value;
            if (exprs[i] && expr_eval(exprs[i], *values, &value, binder->err)) {
                bindings_add(binder->arena, values, given.items[i].name, value);
                exprs[i] = NULL;
                progress = true;
            }
        }
    }
    return values->count == wanted;
}

static bool check_fits(struct binder *binder, const struct param *param, struct value value,
                       struct location where)
{
    const struct scalar_info *info = &scalar_info[param->type];
    return (value.real >= info->lowest && value.real <= info->highest) ||
           error_at(binder->err, where, "%.15g does not fit in '%s', which is of type %s",
                    value.real, param->name, info->spelling);
}

static bool bind_value(struct binder *binder, struct mentions given, struct bindings integers,
                       const struct param *param, struct value *value)
{
    const struct mention *mention = mentions_find(given, param->name);
    if (!mention)
        return error_at(binder->err, given.where,
                        "'%s' needs a value on %s 'shape' line, such as %s=%s", param->name,
                        given.count ? "this" : "a", param->name,
                        is_floating(param) ? "0.5" : "1024");
    if (!is_floating(param)) {
        value->integer = bindings_find(integers, param->name)->value;
        value->real = (double)value->integer;
    } else if (!resolve_real(binder, &mention->low, &value->real)) {
        return false;
    }
    return check_fits(binder, param, *value, mention->low.where);
}

static bool bind_shape(struct binder *binder, struct mentions given, struct shape *shape)
{
    const struct kernel *kernel = binder->kernel;
    struct bindings integers = {0};
    shape->where = given.where;
    if (!evaluate_integers(binder, given, &integers))
        return false;
    for (size_t i = 0; i < kernel->param_count; i++)
        if (!param_is_buffer(&kernel->params[i]) &&
            !bind_value(binder, given, integers, &kernel->params[i], &shape->values[i]))
            return false;
    for (size_t i = 0; i < binder->extras.count; i++) {
        const char *name = binder->extras.items[i];
        const struct binding *extra = bindings_find(integers, name);
        if (!mentions_use(binder->annotation->buffers, name))
            continue;
        if (!extra)
            return error_at(binder->err, given.where, "'%s' needs a value on this 'shape' line too",
                            name);
        bindings_add(binder->arena, &shape->extras, name, extra->value);
    }
    return true;
}

static bool check_bounds(struct binder *binder, const struct shape *shape,
                         const struct param *param)
{
    struct value low, high;
    struct location where = param->bounds.where;
    if (!shape_bounds(binder->kernel, shape, param, &low, &high, binder->err) ||
        !check_fits(binder, param, low, where) || !check_fits(binder, param, high, where))
        return false;
    return low.real <= high.real ||
           error_at(binder->err, where, "no value lies in %.15g..%.15g; the lower end comes first",
                    low.real, high.real);
}

static bool check_shape(struct binder *binder, const struct shape *shape)
{
    const struct kernel *kernel = binder->kernel;
    for (const struct param *param = kernel->params; param < kernel->params + kernel->param_count;
         param++) {
        size_t count;
        if ((param_is_buffer(param) && !shape_count(kernel, shape, param, &count, binder->err)) ||
            (param->bounds.given && !check_bounds(binder, shape, param)))
            return false;
    }
    for (size_t i = 0; i < kernel->requirement_count; i++) {
        long long holds;
        if (!expr_eval(kernel->requirements[i], shape_bindings(binder->arena, kernel, shape),
                       &holds, binder->err))
            return false;
        if (!holds)
            return error_at(binder->err, shape->where, "this shape breaks 'require %s'",
                            expr_text(binder->arena, binder->annotation->requirements[i]));
    }
    return true;
}

static bool bind_shapes(struct binder *binder)
{
    const struct annotation *annotation = binder->annotation;
    struct kernel *kernel = binder->kernel;
    struct strings texts = {0};
    kernel->shape_count = annotation->shape_count ? annotation->shape_count : 1;
    kernel->shapes = arena_alloc(binder->arena, kernel->shape_count, sizeof *kernel->shapes);
    for (size_t i = 0; i < kernel->shape_count; i++) {
        struct mentions given = annotation->shape_count
                                    ? annotation->shapes[i]
                                    : (struct mentions){.where = annotation->where};
        if (!bind_shape(binder, given, &kernel->shapes[i]) ||
            !check_shape(binder, &kernel->shapes[i]))
            return false;
        const char *text = shape_text(binder->arena, kernel, &kernel->shapes[i]);
        if (strings_has(texts, text))
            return error_at(binder->err, given.where, "this shape is given twice");
        strings_add(binder->arena, &texts, text);
    }
    return true;
}

/* Takes one of grid, block and shared from the `launch` line. `most` gets its largest product. */
static bool bind_dimensions(struct binder *binder, const char *name, struct mention *dimensions,
                            long long *most)
{
    struct mentions launch = binder->annotation->launch;
    const struct mention *given = mentions_find(launch, name);
    bool shared = text_equal(name, "shared");
    *most = 0;
    if (!given)
        return shared || error_at(binder->err, launch.where, "this line needs '%s=(...)'", name);
    if (given->rank > (shared ? 1 : 3))
        return error_at(binder->err, given->where, "'%s' has too many values", name);
    *dimensions = *given;
    if (!resolve_all(binder, given->extents, given->rank, false, &dimensions->extents))
        return false;

    for (size_t i = 0; i < binder->kernel->shape_count; i++) {
        struct bindings names =
            shape_bindings(binder->arena, binder->kernel, &binder->kernel->shapes[i]);
        long long product = 1, value;
        for (size_t axis = 0; axis < given->rank; axis++) {
            if (!expr_eval(dimensions->extents[axis], names, &value, binder->err))
                return false;
            if (value < !shared || value > INT32_MAX ||
                __builtin_mul_overflow(product, value, &product))
                return error_at(binder->err, given->extents[axis]->where, "'%s' cannot be %lld",
                                name, value);
        }
        *most = product > *most ? product : *most;
    }
    return true;
}

static bool bind_launch(struct binder *binder, struct launch *launch)
{
    enum { MOST_THREADS = 1024 };
    struct mentions given = binder->annotation->launch;
    if (!launch)
        return !given.count ||
               error_at(binder->err, given.where, "only a __global__ kernel takes a 'launch' line");
    if (!given.count)
        return error_at(
            binder->err, binder->annotation->where,
            "a __global__ kernel needs a line such as 'launch grid=(cdiv(n, 256)) block=(256)'");
    for (size_t i = 0; i < given.count; i++)
        if (!token_is_any(&(struct token){.text = given.items[i].name}, "grid block shared"))
            return error_at(binder->err, given.items[i].where,
                            "a 'launch' line sets grid, block and shared, not '%s'",
                            given.items[i].name);

    long long blocks, threads;
    return bind_dimensions(binder, "grid", &launch->grid, &blocks) &&
           bind_dimensions(binder, "block", &launch->block, &threads) &&
           bind_dimensions(binder, "shared", &launch->shared, &launch->most_shared) &&
           (threads <= MOST_THREADS ||
            error_at(binder->err, launch->block.where,
                     "a block may have at most %d threads, not %lld", MOST_THREADS, threads));
}

bool contract_bind(struct arena *arena, struct view *view, const struct annotation *annotation,
                   struct launch *launch, struct kernel *kernel, struct error *err)
{
    struct binder binder = {
        .arena = arena, .view = view, .annotation = annotation, .kernel = kernel, .err = err};
    kernel->precision = annotation->precision;
    kernel->tolerance = annotation->tolerance;
    kernel->deterministic = annotation->deterministic;
    kernel->hints = annotation->hints;
    kernel->requirement_count = annotation->requirement_count;
    for (size_t i = 0; i < annotation->shape_count; i++)
        if (!list_extras(&binder, annotation->shapes[i]))
            return false;
    strings_sort(binder.extras);
    return bind_buffers(&binder) && bind_freedom(&binder) &&
           resolve_all(&binder, annotation->requirements, annotation->requirement_count, false,
                       &kernel->requirements) &&
           bind_shapes(&binder) && bind_launch(&binder, launch);
}
