#include "pytorch/contract.h"

#include "base/json.h"

#include <math.h>
#include <string.h>

#define LABEL "contract "
#define LETTERS "abcdefghijklmnopqrstuvwxyz"

enum { FORMAT = 1, MOST_AXES = 16 };

static const char *const dtypes[SCALAR_COUNT] = {
    [SCALAR_F32] = "float32",   [SCALAR_F64] = "float64", [SCALAR_F16] = "float16",
    [SCALAR_BF16] = "bfloat16", [SCALAR_BOOL] = "bool",   [SCALAR_I8] = "int8",
    [SCALAR_U8] = "uint8",      [SCALAR_I16] = "int16",   [SCALAR_I32] = "int32",
    [SCALAR_I64] = "int64"};

static bool read_type(const struct json *buffer, struct param *param)
{
    for (param->type = 0; param->type < SCALAR_COUNT; param->type++)
        if (dtypes[param->type] &&
            text_equal(dtypes[param->type], json_string(buffer, "dtype", "")))
            return true;
    return false;
}

/* A tensor without axes is one element. */
static bool read_extents(struct arena *arena, const struct json *buffer, struct param *param)
{
    for (const struct json *at = json_first(json_get(buffer, "shape")); at; at = json_next(at)) {
        long long extent = json_integer(at, NULL, 0);
        if (extent < 1)
            return false;
        APPEND(arena, param->extents, param->rank, expr_number(arena, extent, param->where));
    }
    if (!param->rank)
        APPEND(arena, param->extents, param->rank, expr_number(arena, 1, param->where));
    return param->rank <= MOST_AXES;
}

static bool read_range(struct arena *arena, const struct json *buffer, struct param *param)
{
    const struct json *first = json_first(json_get(buffer, "range"));
    const struct scalar_info *info = &scalar_info[param->type];
    if (!first)
        return info->floating || param->role == ROLE_OUT;
    double low = json_number(first, NULL, NAN), high = json_number(json_next(first), NULL, NAN);
    if (!(info->lowest <= low && low <= high && high <= info->highest))
        return false;
    param->bounds = (struct bounds){.given = true, .where = param->where};
    if (info->floating) {
        param->bounds.real_low = low;
        param->bounds.real_high = high;
        return true;
    }
    param->bounds.low = expr_number(arena, json_integer(first, NULL, 0), param->where);
    param->bounds.high = expr_number(arena, json_integer(json_next(first), NULL, 0), param->where);
    return low == rint(low) && high == rint(high) && fmax(-low, high) <= 0x1p53;
}

/* A contract may come from a shared cache, and its names go into emitted code. */
static bool is_name(const char *name)
{
    return strspn(name, LETTERS) && !name[strspn(name, LETTERS "0123456789_")];
}

static bool add_buffer(struct arena *arena, const struct json *buffer, struct kernel *kernel,
                       struct error *err)
{
    bool out = text_equal(json_string(buffer, "role", ""), "out");
    struct param param = {.name = json_copy_string(arena, buffer, "name", ""),
                          .role = out ? ROLE_OUT : ROLE_IN,
                          .lanes = 1,
                          .where = kernel->where};
    if (kernel->param_count == KERNEL_MOST_PARAMS)
        return error_at(err, kernel->where,
                        "this module has more than %d tensors; annotate a part of it",
                        KERNEL_MOST_PARAMS);
    if (!is_name(param.name) || kernel_param(kernel, param.name) || !read_type(buffer, &param) ||
        !read_extents(arena, buffer, &param))
        return error_at(err, kernel->where, "kforge cannot take the tensor '%.100s'", param.name);
    if (!read_range(arena, buffer, &param))
        return error_at(err, kernel->where, "the range of '%s' is empty, or does not suit %s",
                        param.name, dtypes[param.type]);
    param.spelling =
        arena_printf(arena, "%s%s *", out ? "" : "const ", scalar_info[param.type].spelling);
    if (param.type == SCALAR_F16 || param.type == SCALAR_BF16) /* which plain C lacks */
        kernel->language = LANGUAGE_CUDA;
    APPEND(arena, kernel->params, kernel->param_count, param);
    size_t count;
    return shape_count(kernel, kernel->shapes, &param, &count, err);
}

static bool read_contract(struct arena *arena, const struct json *json, struct kernel *kernel,
                          struct error *err)
{
    for (const struct json *at = json_first(json_get(json, "buffers")); at; at = json_next(at))
        if (!add_buffer(arena, at, kernel, err))
            return false;
    return (json_integer(json, "format", 0) == FORMAT && kernel->param_count &&
            kernel->params[0].role == ROLE_IN &&
            kernel->params[kernel->param_count - 1].role == ROLE_OUT) ||
           error_at(err, kernel->where, "a module must read a tensor, and return one");
}

static int stem_length(const struct kernel *kernel)
{
    return (int)(strstr(kernel->material, KERNEL_MATERIAL_END) + 1 - kernel->material);
}

bool module_bind(struct arena *arena, struct kernel *kernel, const char *contract,
                 const char *trace, struct error *err)
{
    struct kernel bound = *kernel;
    struct json *json = json_parse(contract, strlen(contract));
    bool ok = read_contract(arena, json, &bound, err);
    if (ok) {
        bound.module_contract = json_print(arena, json, false);
        bound.trace = arena_strdup(arena, trace);
        bound.material =
            arena_printf(arena, "%.*s" LABEL "%s" KERNEL_MATERIAL_END "%s\n", stem_length(kernel),
                         kernel->material, bound.module_contract, trace);
        /* The trace comes first, since the judge takes literals in their order. */
        bound.slice =
            arena_printf(arena, "# The operators that forward runs in eval mode\n%s\n\n%s", trace,
                         kernel->slice);
        *kernel = bound;
    }
    json_free(json);
    return ok;
}

bool module_bind_material(struct arena *arena, struct kernel *kernel, const char *material)
{
    if (!kernel_material_fits(kernel->material, material))
        return false;
    const char *line = material + stem_length(kernel), *end = strstr(line, KERNEL_MATERIAL_END);
    if (!end || !text_starts(line, LABEL))
        return false;
    line += strlen(LABEL);
    struct error ignored;
    return module_bind(arena, kernel, arena_strndup(arena, line, (size_t)(end - line)),
                       text_trim(arena, end + strlen(KERNEL_MATERIAL_END)), &ignored);
}
