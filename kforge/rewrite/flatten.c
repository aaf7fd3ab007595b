#include "rewrite/flatten.h"

#include "rewrite/effects.h"
#include "rewrite/value.h"

#include <limits.h>
#include <string.h>

struct array {
    const struct program *program;
    const struct node *param; /* its extents are its kids from 1 on */
    bool wide;                /* an index may not fit an int */
};

/* How many indices the expression puts on the array; -1 if it is something else. */
static int depth_of(const struct array *array, const struct node *node)
{
    if (node->kind != NODE_INDEX)
        return node_is(node, NODE_NAME, array->param->text) ? 0 : -1;
    int below = depth_of(array, node->kids[0]);
    return below < 0 ? -1 : below + 1;
}

/* The place of `a[i][j]` among the parts of its size. */
static struct node *offset_of(const struct array *array, const struct node *node)
{
    struct arena *arena = array->program->arena;
    int depth = depth_of(array, node);
    if (depth == 1)
        return array->wide ? node_cast(arena, "long", node->kids[1]) : node->kids[1];
    struct node *rows = node_new(arena, NODE_BINARY, "*", offset_of(array, node->kids[0]),
                                 node_copy(arena, array->param->kids[depth]));
    return node_new(arena, NODE_BINARY, "+", rows, node->kids[1]);
}

static void flatten_uses(const struct array *array, struct node *node)
{
    struct arena *arena = array->program->arena;
    int depth = depth_of(array, node), rank = (int)array->param->count - 1;
    if (depth < 1 || depth > rank) {
        for (size_t i = 0; i < node->count; i++)
            flatten_uses(array, node->kids[i]);
        return;
    }
    for (struct node *at = node; at->kind == NODE_INDEX; at = at->kids[0])
        flatten_uses(array, at->kids[1]);
    struct node *offset = offset_of(array, node), *name = node_name(arena, array->param->text);
    for (int axis = depth + 1; axis <= rank; axis++)
        offset =
            node_new(arena, NODE_BINARY, "*", offset, node_copy(arena, array->param->kids[axis]));
    *node = *node_new(arena, depth == rank ? NODE_INDEX : NODE_BINARY, depth == rank ? "" : "+",
                      name, offset);
}

/* A part that still has rows may only be indexed, or handed to a function. */
static bool counts_rows(const struct array *array, const struct node *node)
{
    int rank = (int)array->param->count - 1;
    for (size_t i = 0; i < node->count; i++) {
        int depth = depth_of(array, node->kids[i]);
        bool passed =
            node->kind == NODE_INDEX || node->kind == NODE_CALL || node->kind == NODE_CAST;
        if ((depth >= 0 && depth < rank - 1 && !passed) || counts_rows(array, node->kids[i]))
            return true;
    }
    return false;
}

static bool can_flatten(const struct program *program, const struct function *function)
{
    for (size_t i = 0; function->body && i < function->params->count; i++) {
        const struct array array = {.program = program, .param = function->params->kids[i]};
        struct nodes names = node_find(program->arena, array.param, NODE_NAME);
        for (size_t at = 0; array.param->count > 2 && at < names.count; at++)
            if (effects_changes(program, function->body, names.items[at]->text))
                return false;
        if (counts_rows(&array, function->body))
            return false;
    }
    return true;
}

static const char *pointer_type(struct arena *arena, const struct node *param)
{
    return arena_printf(arena, "%s%s*", param->type, text_ends(param->type, "*") ? "" : " ");
}

/* A caller may have an array with rows of its own. */
static void cast_arguments(const struct program *program, const struct function *caller)
{
    struct nodes calls = node_find(program->arena, caller->body, NODE_CALL);
    for (struct node **call = calls.items; call < calls.items + calls.count; call++) {
        const struct function *callee = program_function(program, (*call)->text);
        for (size_t i = 0; callee && i < callee->params->count && i < (*call)->count; i++) {
            struct node **argument = &(*call)->kids[i];
            const struct node *own = function_param(caller, (*argument)->text);
            if (callee->params->kids[i]->count > 2 && !(own && own->count > 1))
                *argument =
                    node_cast(program->arena, pointer_type(program->arena, callee->params->kids[i]),
                              *argument);
        }
    }
}

static bool needs_wide_indices(const struct program *program)
{
    const struct kernel *kernel = program->kernel;
    struct shape largest = *program->shape;
    struct bindings values = value_scalars(program, VALUES_LARGEST);
    for (size_t i = 0; i < kernel->param_count; i++) {
        const struct binding *known = bindings_find(values, kernel->params[i].name);
        if (known)
            largest.values[i].integer = known->value;
    }
    return shape_traffic(kernel, &largest) > INT_MAX;
}

bool flatten_arrays(struct program *program)
{
    struct function **first = program->functions, **end = first + program->function_count;
    bool opaque = false, rows = false;
    for (struct function **at = first; at < end; at++) {
        opaque |= !(*at)->body && strstr((*at)->source, "][");
        for (size_t i = 0; i < (*at)->params->count; i++)
            rows |= (*at)->params->kids[i]->count > 2;
        if (!can_flatten(program, *at))
            return false;
    }
    if (opaque && rows)
        return false;

    bool wide = needs_wide_indices(program);
    for (struct function **at = first; at < end; at++)
        if ((*at)->body)
            cast_arguments(program, *at);
    for (struct function **at = first; at < end; at++) {
        for (size_t i = 0; (*at)->body && i < (*at)->params->count; i++) {
            struct node *param = (*at)->params->kids[i];
            if (param->count > 2)
                flatten_uses(&(struct array){program, param, wide}, (*at)->body);
            if (param->count > 1)
                param->type = pointer_type(program->arena, param);
            param->count = 1;
        }
    }
    return true;
}
