#include "scan/pointers.h"

struct binder {
    struct arena *arena;
    struct kernel *kernel;
    int count; /* of optional buffers and aliases */
    struct error *err;
};

/* NULL on an error. */
static struct param *find_buffer(const struct binder *binder, const char *name,
                                 struct location where)
{
    struct strings names = {0};
    for (size_t i = 0; i < binder->kernel->param_count; i++) {
        struct param *param = &binder->kernel->params[i];
        if (param_is_buffer(param) && text_equal(param->name, name))
            return param;
        if (param_is_buffer(param))
            strings_add(binder->arena, &names, param->name);
    }
    (void)error_at(binder->err, where, "'%s' is no buffer parameter%s", name,
                   annotation_suggest(binder->arena, name, names, ""));
    return NULL;
}

static bool count_one(struct binder *binder, struct location where)
{
    return ++binder->count <= KERNEL_MOST_POINTER_CASES ||
           error_at(binder->err, where,
                    "a kernel may have at most %d optional buffers and aliases in all, since "
                    "every combination of them is judged",
                    KERNEL_MOST_POINTER_CASES);
}

static bool bind_optional(struct binder *binder, const struct mention *mention)
{
    struct param *param = find_buffer(binder, mention->name, mention->where);
    if (!param)
        return false;
    param->optional = true;
    param->optional_where = mention->where;
    return count_one(binder, mention->where);
}

static bool check_alias(const struct binder *binder, const struct param *out,
                        const struct param *in, struct location where)
{
    const struct kernel *kernel = binder->kernel;
    if (out->role == ROLE_IN && param_is_compared(in))
        return error_at(binder->err, where, "the result comes first: write 'alias %s=%s'", in->name,
                        out->name);
    if (out->role == ROLE_IN && in->role == ROLE_IN)
        return error_at(binder->err, where, "inputs may always overlap, so they need no alias");
    if (!param_is_compared(out) || in->role != ROLE_IN)
        return error_at(binder->err, where,
                        "an alias joins an 'out' or 'inout' buffer to an 'in', but '%s' is '%s' "
                        "and '%s' is '%s'",
                        out->name, role_names[out->role], in->name, role_names[in->role]);
    if (out->type != in->type)
        return error_at(binder->err, where,
                        "'%s' holds %s and '%s' holds %s, so they cannot be one", out->name,
                        scalar_info[out->type].spelling, in->name, scalar_info[in->type].spelling);
    for (size_t i = 0; i < kernel->shape_count; i++)
        if (!shape_counts_match(kernel, &kernel->shapes[i], out, in))
            return error_at(binder->err, where,
                            "'%s' and '%s' differ in size, so they cannot be one; annotate a "
                            "function that takes the larger as its only 'inout'",
                            out->name, in->name);
    return true;
}

static bool bind_alias(struct binder *binder, const struct mention *mention)
{
    struct param *out = find_buffer(binder, mention->name, mention->where);
    const struct param *in = out ? find_buffer(binder, mention->text, mention->low.where) : NULL;
    if (!in || !check_alias(binder, out, in, mention->where))
        return false;
    uint64_t bit = param_bit((size_t)(in - binder->kernel->params));
    if (out->aliases & bit)
        return error_at(binder->err, mention->where, "this alias is given twice");
    out->aliases |= bit;
    out->alias_where = mention->where;
    return count_one(binder, mention->where);
}

bool pointers_bind(struct arena *arena, const struct annotation *annotation, struct kernel *kernel,
                   struct error *err)
{
    struct binder binder = {.arena = arena, .kernel = kernel, .err = err};
    for (size_t i = 0; i < annotation->optional.count; i++)
        if (!bind_optional(&binder, &annotation->optional.items[i]))
            return false;
    for (size_t i = 0; i < annotation->aliases.count; i++)
        if (!bind_alias(&binder, &annotation->aliases.items[i]))
            return false;
    return true;
}
