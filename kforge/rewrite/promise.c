#include "rewrite/promise.h"

#include "rewrite/effects.h"
#include "rewrite/launch.h"
#include "rewrite/print.h"
#include "rewrite/threads.h"

#include <string.h>

static void fix_dimensions(struct arena *arena, struct node *body, struct bindings values)
{
    struct nodes members = node_find(arena, body, NODE_MEMBER);
    for (size_t i = 0; i < members.count; i++) {
        struct node *member = members.items[i];
        const struct binding *known = bindings_find(values, print_expression(arena, member));
        if (known && node_is(member->kids[0], NODE_NAME, "gridDim blockDim"))
            *member = *node_new(arena, NODE_LITERAL, arena_printf(arena, "%lldu", known->value),
                                NULL, NULL);
    }
}

/* The parameter stays, without its name, so no launch changes. */
static void fix_params(struct program *program, struct function *kernel, struct bindings values)
{
    struct arena *arena = program->arena;
    for (size_t i = kernel->params->count; i--;) {
        struct node *param = kernel->params->kids[i];
        const struct binding *known = bindings_find(values, param->text);
        if (!known || !node_uses(kernel->body, param->text))
            continue;
        bool changes = effects_changes(program, kernel->body, param->text);
        struct node *local =
            node_new(arena, NODE_DECLARE, param->text, node_number(arena, known->value), NULL);
        local->type = arena_printf(arena, "%s%s", changes ? "" : "constexpr ",
                                   value_plain_type(program, param->type));
        node_insert(arena, kernel->body, 0, local);
        param->text = "";
    }
}

void promise_constants(struct program *program)
{
    struct launches all = launches_find(program);
    for (struct launched *at = all.items; at < all.items + all.count; at++) {
        fix_dimensions(program->arena, at->kernel->body, at->values[VALUES_CERTAIN]);
        fix_params(program, at->kernel, at->values[VALUES_CERTAIN]);
    }
}

static bool is_read(struct accesses accesses, const char *root)
{
    for (const struct access *at = accesses.items; at < accesses.items + accesses.count; at++)
        if (at->reads && (!at->root || text_equal(at->root, root)))
            return true;
    return false;
}

bool promise_is_restricted(const struct function *function, const char *name)
{
    const struct node *param = name ? function_param(function, name) : NULL;
    return param && word_within(param->type, "__restrict__ __restrict");
}

/* A compiler may move a restricted access past a barrier, so what threads might hand to each other
 * through a buffer is left alone. */
void promise_restrict(struct program *program)
{
    struct launches all = launches_find(program);
    for (struct launched *at = all.items; at < all.items + all.count; at++) {
        const struct function *kernel = at->kernel;
        struct accesses accesses = effects_accesses(program, kernel, kernel->body);
        bool cooperates = threads_cooperate(program, kernel);
        for (size_t i = 0; i < kernel->params->count; i++) {
            struct node *param = kernel->params->kids[i];
            if (!at->pointers[i].alone || !strchr(param->type, '*') || strchr(param->type, '&') ||
                !value_element_type(program, param) || word_within(param->type, "volatile") ||
                promise_is_restricted(kernel, param->text) ||
                (cooperates && effects_write_to(accesses, param->text) &&
                 is_read(accesses, param->text)))
                continue;
            param->type = arena_printf(program->arena, "%s%s__restrict__", param->type,
                                       text_ends(param->type, "*") ? "" : " ");
        }
    }
}

void promise_bounds(struct program *program)
{
    struct launches all = launches_find(program);
    const struct node *size = program_expression(program, "blockDim.x * blockDim.y * blockDim.z");
    for (struct launched *at = all.items; at < all.items + all.count; at++) {
        long long threads;
        if (value_of(program, size, at->values[VALUES_CERTAIN], &threads) &&
            !word_within(at->kernel->head, "__launch_bounds__ __maxnreg__"))
            at->kernel->head = arena_printf(program->arena, "%s __launch_bounds__(%lld)",
                                            at->kernel->head, threads);
    }
}
