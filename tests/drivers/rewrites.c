/* rewrites: prints as JSON, for each kernel of the project in the current folder, its parameters at
 * each shape's values, its reference, and its candidates for sm_90 with their knobs open: one for
 * each rewrite that is offered by itself and changes the code, and one for all of them together.
 * The variable UNITS gives the multiprocessors. */
#include "base/json.h"
#include "kernel/unit.h"
#include "kernels.h"
#include "rewrite/rewrite.h"
#include "search/sweep.h"

static bool put_params(struct json *list, const struct kernel *kernel, const struct shape *shape,
                       struct error *err)
{
    for (size_t i = 0; i < kernel->param_count; i++) {
        const struct param *param = &kernel->params[i];
        struct value low = {.real = -1}, high = {.real = 1};
        size_t count = 0;
        if (param_is_buffer(param) &&
            (!shape_count(kernel, shape, param, &count, err) ||
             (param->bounds.given && !shape_bounds(kernel, shape, param, &low, &high, err))))
            return false;
        struct json *item = json_put(list, NULL, json_new_object());
        json_put_string(item, "name", param->name);
        json_put_string(item, "role", param_is_buffer(param) ? role_names[param->role] : "scalar");
        json_put_string(item, "type", scalar_info[param->type].spelling);
        json_put_string(item, "spelling", param->spelling);
        json_put_number(item, "count", (double)count);
        json_put_number(item, "low", low.real);
        json_put_number(item, "high", high.real);
        json_put_number(item, "value", shape->values[i].real);
    }
    return true;
}

/* Fails if a search could not read its knobs. */
static bool put_candidate(struct arena *arena, struct json *object, const char *name,
                          const char *source, struct error *err)
{
    struct bindings *settings;
    size_t count;
    json_put_string(object, name, source);
    return !source || sweep_settings(arena, source, (struct bindings){0}, &settings, &count, err);
}

static bool put_candidates(struct arena *arena, struct json *object, const struct history *history,
                           struct error *err)
{
    struct rewrites all = rewrites_for(history->arch);
    struct strings stacked = {0};
    for (const struct rewrite *rewrite = all.items; rewrite < all.items + all.count; rewrite++) {
        if (!rewrite->text)
            continue;
        struct strings plan = rewrite_extend(arena, history->arch, (struct strings){0}, rewrite);
        if (rewrite_changes(arena, history, plan, rewrite) &&
            !put_candidate(arena, object, rewrite->name, rewrite_source(arena, history, plan), err))
            return false;
        stacked = rewrite_extend(arena, history->arch, stacked, rewrite);
    }
    return put_candidate(arena, object, "all", rewrite_source(arena, history, stacked), err);
}

static bool describe(struct arena *arena, struct json *root, struct error *err)
{
    size_t count;
    const struct kernel *kernels = find_kernels(arena, &count, err);
    const char *units = getenv("UNITS");
    struct history history = {.baseline.device.units = units ? (int)strtol(units, NULL, 10) : 2};
    if (!kernels || !arch_parse(arena, "sm_90", &history.arch, err))
        return false;

    for (const struct kernel *kernel = kernels; kernel < kernels + count; kernel++) {
        history.kernel = kernel;
        history.shape = kernel->shapes;
        struct json *object = json_put(root, kernel->name, json_new_object());
        struct unit reference = unit_reference(arena, kernel);
        json_put_string(object, "reference", reference.text);
        json_put_string(object, "entry", reference.entry);
        if (!put_candidates(arena, json_put(object, "candidates", json_new_object()), &history,
                            err))
            return false;
        struct json *shapes = json_put(object, "shapes", json_new_array());
        for (size_t i = 0; i < kernel->shape_count; i++)
            if (!put_params(json_put(shapes, NULL, json_new_array()), kernel, &kernel->shapes[i],
                            err))
                return false;
    }
    return true;
}

int main(void)
{
    struct arena *arena = arena_new();
    struct json *root = json_new_object();
    struct error err;
    bool ok = describe(arena, root, &err);
    if (ok)
        puts(json_print(arena, root, false));
    else
        error_print(&err, "error", stderr);
    json_free(root);
    arena_free(arena);
    return !ok;
}
