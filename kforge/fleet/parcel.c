/* Each carry_ function moves one value in whichever direction the parcel is going, so that a member
 * is named once and the two directions cannot drift apart. Numbers travel as text, since JSON's own
 * hold neither every long long nor every double. */
#include "fleet/parcel.h"

#include "fleet/wire.h"

#include <limits.h>
#include <stdlib.h>
#include <string.h>

_Static_assert(sizeof(struct kernel) == 352 && sizeof(struct param) == 216 &&
                   sizeof(struct shape) == 1064 && sizeof(struct judge_options) == 96,
               "a member that trials need must be carried here; then raise WIRE_PROTOCOL");

/* One JSON object. Packing leaves every value as it was. */
struct parcel {
    struct arena *arena;
    struct json *out; /* NULL: it is being unpacked */
    const struct json *in;
    bool *sound;
};

/* The elements of one JSON array. */
struct series {
    struct parcel list;
    const struct json *next;
};

static struct parcel part_of(struct parcel parcel, const char *key)
{
    parcel.in = json_get(parcel.in, key);
    parcel.out = parcel.out ? json_put(parcel.out, key, json_new_object()) : NULL;
    return parcel;
}

/* When unpacking, it sets the count. */
static struct series open_series(struct parcel parcel, const char *key, size_t *count)
{
    if (parcel.out) {
        parcel.out = json_put(parcel.out, key, json_new_array());
        return (struct series){parcel, NULL};
    }
    struct series series = {parcel, json_first(json_get(parcel.in, key))};
    *count = 0;
    for (const struct json *at = series.next; at; at = json_next(at))
        ++*count;
    return series;
}

static struct parcel next_of(struct series *series)
{
    struct parcel parcel = series->list;
    parcel.in = series->next;
    series->next = series->next ? json_next(series->next) : NULL;
    return part_of(parcel, NULL);
}

static const char *carry_optional(struct parcel parcel, const char *key, const char *text)
{
    if (!parcel.out)
        return json_copy_string(parcel.arena, parcel.in, key, NULL);
    json_put_string(parcel.out, key, text);
    return text;
}

static const char *carry_text(struct parcel parcel, const char *key, const char *text)
{
    text = carry_optional(parcel, key, text);
    *parcel.sound &= text != NULL;
    return text ? text : "";
}

static long long carry_integer(struct parcel parcel, const char *key, long long number)
{
    return strtoll(carry_text(parcel, key, arena_printf(parcel.arena, "%lld", number)), NULL, 10);
}

static double carry_real(struct parcel parcel, const char *key, double number)
{
    return strtod(carry_text(parcel, key, arena_printf(parcel.arena, "%a", number)), NULL);
}

/* From 0 to `most`. */
static int carry_small(struct parcel parcel, const char *key, int number, int most)
{
    long long carried = carry_integer(parcel, key, number);
    *parcel.sound &= carried >= 0 && carried <= most;
    return *parcel.sound ? (int)carried : 0;
}

static bool carry_bool(struct parcel parcel, const char *key, bool truth)
{
    return carry_small(parcel, key, truth, 1);
}

static struct strings carry_strings(struct parcel parcel, const char *key, struct strings strings)
{
    if (!parcel.out)
        return wire_to_strings(parcel.arena, json_get(parcel.in, key));
    json_put(parcel.out, key, wire_from_strings(strings));
    return strings;
}

static struct hash carry_hash(struct parcel parcel, const char *key, struct hash hash)
{
    struct hash carried = {0};
    *parcel.sound &= hash_parse(carry_text(parcel, key, hash.hex), &carried);
    return carried;
}

/* With its line, so that a runner's complaint about an annotation can quote it. */
static struct location carry_location(struct parcel outer, struct location where)
{
    struct parcel parcel = part_of(outer, "where");
    const char *line =
        where.text ? arena_strndup(parcel.arena, where.text, strcspn(where.text, "\n")) : NULL;
    where.file = carry_optional(parcel, "file", where.file);
    where.line = carry_small(parcel, "line", where.line, INT_MAX);
    where.column = carry_small(parcel, "column", where.column, INT_MAX);
    where.text = carry_optional(parcel, "text", line);
    return where;
}

/* May be NULL. */
static const struct expr *carry_expr(struct parcel parcel, const struct expr *expr)
{
    const char *text = carry_optional(parcel, "text", expr ? expr_text(parcel.arena, expr) : NULL);
    if (!text)
        return NULL;
    struct location where = carry_location(parcel, expr ? expr->where : (struct location){0});
    struct error ignored;
    expr = expr_parse(parcel.arena, text, where, &ignored);
    *parcel.sound &= expr != NULL;
    return expr;
}

static const struct expr **carry_exprs(struct parcel parcel, const char *key,
                                       const struct expr *const *exprs, size_t *count)
{
    struct series series = open_series(parcel, key, count);
    const struct expr **carried = arena_alloc(parcel.arena, *count, sizeof(const struct expr *));
    for (size_t i = 0; i < *count; i++) {
        carried[i] = carry_expr(next_of(&series), parcel.out ? exprs[i] : NULL);
        *parcel.sound &= carried[i] != NULL;
    }
    return carried;
}

static struct bounds carry_bounds(struct parcel parcel, struct bounds bounds)
{
    bounds.given = carry_bool(parcel, "given", bounds.given);
    bounds.low = carry_expr(part_of(parcel, "low"), bounds.low);
    bounds.high = carry_expr(part_of(parcel, "high"), bounds.high);
    bounds.real_low = carry_real(parcel, "real_low", bounds.real_low);
    bounds.real_high = carry_real(parcel, "real_high", bounds.real_high);
    bounds.where = carry_location(parcel, bounds.where);
    return bounds;
}

static struct param carry_param(struct parcel parcel, struct param param)
{
    param.name = carry_text(parcel, "name", param.name);
    param.role = carry_small(parcel, "role", param.role, ROLE_SCRATCH);
    param.type = carry_small(parcel, "type", param.type, SCALAR_COUNT - 1);
    param.lanes = carry_small(parcel, "lanes", param.lanes, INT_MAX);
    param.spelling = carry_text(parcel, "spelling", param.spelling);
    param.own_type = carry_optional(parcel, "own_type", param.own_type);
    param.extents = carry_exprs(parcel, "extents", param.extents, &param.rank);
    param.bounds = carry_bounds(part_of(parcel, "bounds"), param.bounds);
    param.freedom = carry_small(parcel, "freedom", param.freedom, FREEDOM_FREE);
    param.where = carry_location(parcel, param.where);
    param.optional = carry_bool(parcel, "optional", param.optional);
    param.aliases = (uint64_t)carry_integer(parcel, "aliases", (long long)param.aliases);
    param.optional_where = carry_location(part_of(parcel, "optional_line"), param.optional_where);
    param.alias_where = carry_location(part_of(parcel, "alias_line"), param.alias_where);
    return param;
}

static struct bindings carry_extras(struct parcel parcel, struct bindings extras)
{
    struct bindings carried = {0};
    struct series series = open_series(parcel, "extras", &extras.count);
    for (size_t i = 0; i < extras.count; i++) {
        struct parcel item = next_of(&series);
        struct binding extra = parcel.out ? extras.items[i] : (struct binding){0};
        extra.name = carry_text(item, "name", extra.name);
        bindings_add(parcel.arena, &carried, extra.name, carry_integer(item, "value", extra.value));
    }
    return carried;
}

static struct shape carry_shape(struct parcel parcel, struct shape shape, size_t param_count)
{
    struct series series = open_series(parcel, "values", &param_count);
    for (size_t i = 0; i < param_count && i < KERNEL_MOST_PARAMS; i++) {
        struct parcel item = next_of(&series);
        shape.values[i].integer = carry_integer(item, "integer", shape.values[i].integer);
        shape.values[i].real = carry_real(item, "real", shape.values[i].real);
    }
    shape.extras = carry_extras(parcel, shape.extras);
    shape.where = carry_location(parcel, shape.where);
    return shape;
}

static void carry_lists(struct parcel parcel, struct kernel *kernel)
{
    struct series series = open_series(parcel, "params", &kernel->param_count);
    struct param *params = arena_alloc(parcel.arena, kernel->param_count, sizeof *params);
    for (size_t i = 0; i < kernel->param_count; i++)
        params[i] = carry_param(next_of(&series), parcel.out ? kernel->params[i] : params[i]);
    kernel->params = params;

    series = open_series(parcel, "shapes", &kernel->shape_count);
    struct shape *shapes = arena_alloc(parcel.arena, kernel->shape_count, sizeof *shapes);
    for (size_t i = 0; i < kernel->shape_count; i++)
        shapes[i] = carry_shape(next_of(&series), parcel.out ? kernel->shapes[i] : shapes[i],
                                kernel->param_count);
    kernel->shapes = shapes;

    kernel->requirements =
        carry_exprs(parcel, "requirements", kernel->requirements, &kernel->requirement_count);
    *parcel.sound &= kernel->param_count <= KERNEL_MOST_PARAMS;
}

/* Hints, a module's trace, and what the key was made from are no concern of a trial's. */
static const struct kernel *carry_kernel(struct parcel parcel, const struct kernel *given)
{
    struct kernel *kernel = arena_alloc(parcel.arena, 1, sizeof *kernel);
    *kernel = given ? *given : (struct kernel){.material = ""};
    kernel->name = carry_text(parcel, "name", kernel->name);
    kernel->function = carry_text(parcel, "function", kernel->function);
    kernel->where = carry_location(parcel, kernel->where);
    kernel->language = carry_small(parcel, "language", kernel->language, LANGUAGE_CUDA);
    kernel->returns_status = carry_bool(parcel, "returns_status", kernel->returns_status);
    kernel->stream_position = (int)carry_integer(parcel, "stream", kernel->stream_position);
    carry_lists(parcel, kernel);
    kernel->precision = carry_small(parcel, "precision", kernel->precision, PRECISION_BF16);
    kernel->tolerance = carry_real(parcel, "tolerance", kernel->tolerance);
    kernel->deterministic = carry_bool(parcel, "deterministic", kernel->deterministic);
    kernel->inputs = carry_optional(parcel, "inputs", kernel->inputs);
    kernel->slice = carry_text(parcel, "slice", kernel->slice);
    kernel->added = carry_optional(parcel, "added", kernel->added);
    kernel->module = carry_optional(parcel, "module", kernel->module);
    kernel->module_contract = carry_optional(parcel, "module_contract", kernel->module_contract);
    kernel->path = carry_text(parcel, "path", kernel->path);
    kernel->file_hash = carry_hash(parcel, "file_hash", kernel->file_hash);
    kernel->flags = carry_strings(parcel, "flags", kernel->flags);
    kernel->key = carry_hash(parcel, "key", kernel->key);
    return kernel;
}

static void carry_options(struct parcel parcel, struct judge_options *options)
{
    options->kernel = carry_kernel(part_of(parcel, "kernel"), options->kernel);
    options->shape = (size_t)carry_small(parcel, "shape", (int)options->shape,
                                         (int)options->kernel->shape_count - 1);
    struct error ignored;
    *parcel.sound &= arch_parse(parcel.arena, carry_text(parcel, "arch", options->arch.name),
                                &options->arch, &ignored);
    options->gpu_rank = carry_small(parcel, "gpu_rank", options->gpu_rank, INT_MAX);
    options->libs = carry_strings(parcel, "libs", options->libs);
    options->cache_dir = carry_optional(parcel, "cache_dir", options->cache_dir);
    options->jobs = carry_small(parcel, "jobs", options->jobs, INT_MAX);
    options->confinement = carry_small(parcel, "confinement", options->confinement, CONFINE_NONE);
    options->trial_time = carry_real(parcel, "trial_time", options->trial_time);
}

struct json *parcel_pack(const struct judge_options *options)
{
    bool sound = true;
    struct parcel parcel = {arena_new(), json_new_object(), NULL, &sound};
    struct judge_options copy = *options;
    carry_options(parcel, &copy);
    arena_free(parcel.arena);
    return parcel.out;
}

bool parcel_unpack(struct arena *arena, const struct json *json, struct judge_options *options,
                   struct error *err)
{
    bool sound = true;
    *options = (struct judge_options){0};
    carry_options((struct parcel){arena, NULL, json, &sound}, options);
    return sound || error_set(err, "the kernel did not arrive whole");
}
