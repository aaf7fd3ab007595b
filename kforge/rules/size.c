#include "rules/size.h"

/* Products stop here, far above any buffer, so that conditions can still compute with them. */
static const long long SIZE_CEILING = 1LL << 44;

static long long product(long long a, long long b)
{
    long long result;
    return __builtin_mul_overflow(a, b, &result) || result > SIZE_CEILING ? SIZE_CEILING : result;
}

/* The integer parameters: not the shape's extras, which a winner may not assume. */
struct scalars {
    struct bindings tuned, highest;
    struct strings varied;
};

static struct scalars list_scalars(struct arena *arena, const struct kernel *kernel,
                                   const struct shape *shape)
{
    struct scalars scalars = {0};
    for (size_t i = 0; i < kernel->param_count; i++) {
        const struct param *param = &kernel->params[i];
        if (param_is_buffer(param) || scalar_info[param->type].floating)
            continue;
        struct value low, high = shape->values[i];
        struct error ignored; /* the scan has checked the bounds at this shape */
        if (param->freedom == FREEDOM_VARIED &&
            shape_bounds(kernel, shape, param, &low, &high, &ignored))
            strings_add(arena, &scalars.varied, param->name);
        bindings_add(arena, &scalars.tuned, param->name, shape->values[i].integer);
        bindings_add(arena, &scalars.highest, param->name, high.integer);
    }
    return scalars;
}

static bool add_factors(struct arena *arena, const struct scalars *scalars, const struct expr *expr,
                        size_t extent, struct size *size)
{
    if (expr->kind == EXPR_OPERATOR && text_equal(expr->name, "*"))
        return add_factors(arena, scalars, expr->operands[0], extent, size) &&
               add_factors(arena, scalars, expr->operands[1], extent, size);

    struct factor *factor = arena_alloc(arena, 1, sizeof *factor);
    struct error unknown;
    if (size->count == SIZE_MOST_FACTORS ||
        !expr_eval(expr, scalars->tuned, &factor->value, &unknown) ||
        !expr_eval(expr, scalars->highest, &factor->largest, &unknown))
        return false;
    if (factor->largest < factor->value)
        factor->largest = factor->value;
    for (size_t i = 0; i < scalars->varied.count; i++)
        factor->varied |= expr_uses(expr, scalars->varied.items[i]);

    factor->text = expr_text(arena, expr);
    factor->expr = expr;
    factor->extent = extent;
    size->factors[size->count++] = factor;
    return true;
}

/* A module's extents are numbers, so those of its outer axes can be multiplied out until the rest
 * fit. Returns how many it took. */
static size_t fold_outer_axes(struct arena *arena, const struct param *buffer, struct size *size)
{
    size_t folded = buffer->rank - SIZE_MOST_FACTORS + 1;
    long long all = 1;
    for (size_t i = 0; i < folded; i++)
        all = product(all, buffer->extents[i]->number);
    *size = size_of_number(arena, all);
    return folded;
}

bool size_of_buffer(struct arena *arena, const struct kernel *kernel, const struct shape *shape,
                    const struct param *buffer, struct size *size)
{
    struct scalars scalars = list_scalars(arena, kernel, shape);
    size->count = 0;
    bool folds = kernel->module && buffer->rank > SIZE_MOST_FACTORS;
    for (size_t i = folds ? fold_outer_axes(arena, buffer, size) : 0; i < buffer->rank; i++)
        if (!add_factors(arena, &scalars, buffer->extents[i], i, size))
            return false;
    if (buffer->lanes <= 1)
        return true;

    return add_factors(arena, &scalars, expr_number(arena, buffer->lanes, buffer->where),
                       buffer->rank, size);
}

struct size size_of_param(struct arena *arena, const struct kernel *kernel,
                          const struct shape *shape, const struct param *param)
{
    struct scalars scalars = list_scalars(arena, kernel, shape);
    struct expr *name = arena_alloc(arena, 1, sizeof *name);
    *name = (struct expr){.kind = EXPR_NAME, .name = param->name, .where = param->where};
    struct size size = {0};
    add_factors(arena, &scalars, name, 0, &size);
    return size;
}

struct size size_of_number(struct arena *arena, long long number)
{
    struct size size = {0};
    add_factors(arena, &(struct scalars){0}, expr_number(arena, number, (struct location){0}), 0,
                &size);
    return size;
}

bool size_varies(const struct size *size)
{
    for (size_t i = 0; i < size->count; i++)
        if (size->factors[i]->varied)
            return true;
    return false;
}

long long size_value(const struct size *size)
{
    long long value = 1;
    for (size_t i = 0; i < size->count; i++)
        value = product(value, size->factors[i]->value);
    return value;
}

long long size_largest(const struct size *size)
{
    long long value = 1;
    for (size_t i = 0; i < size->count; i++)
        value = product(value, size->factors[i]->largest);
    return value;
}

static size_t occurrences(const struct size *size, const struct factor *factor)
{
    size_t count = 0;
    for (size_t i = 0; i < size->count; i++)
        count += text_equal(size->factors[i]->text, factor->text);
    return count;
}

enum likeness size_compare(const struct size *a, const struct size *b)
{
    if (size_value(a) != size_value(b))
        return SIZES_DIFFER;
    enum likeness likeness = SIZES_SAME;
    for (size_t i = 0; i < a->count + b->count; i++) {
        const struct factor *factor = i < a->count ? a->factors[i] : b->factors[i - a->count];
        if (factor->expr->kind == EXPR_NUMBER || occurrences(a, factor) == occurrences(b, factor))
            continue;
        if (factor->varied)
            return SIZES_DIFFER;
        likeness = SIZES_COINCIDE;
    }
    return likeness;
}

static const char *factor_code(struct arena *arena, const struct factor *factor)
{
    if (factor->expr->kind != EXPR_OPERATOR)
        return factor->text;
    return factor->varied ? arena_printf(arena, "(%s)", expr_c_text(arena, factor->expr, ""))
                          : arena_printf(arena, "%lld", factor->value);
}

char *size_code(struct arena *arena, const struct size *size, struct replacements names)
{
    struct buffer code = {0};
    buffer_puts(&code, size->count > 1 ? "(long long)" : size->count ? "" : "1");
    for (size_t i = 0; i < size->count; i++)
        buffer_printf(&code, "%s%s", i ? " * " : "", factor_code(arena, size->factors[i]));
    return words_replace(arena, buffer_finish(&code, arena), names);
}
