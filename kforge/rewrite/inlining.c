#include "rewrite/inlining.h"

#include "rewrite/effects.h"
#include "rewrite/omp.h"
#include "rewrite/value.h"

enum { MOST_CALLS = 64 };

static struct node *call_of(struct node *statement)
{
    if (statement->kind != NODE_EXPRESSION && statement->kind != NODE_DECLARE)
        return NULL;
    struct node *value = statement->kids[0];
    if (statement->kind == NODE_EXPRESSION && value->kind == NODE_ASSIGN)
        value = value->kids[1];
    return value->kind == NODE_CALL && !statement->above.count ? value : NULL;
}

static bool can_expand(const struct program *program, const struct function *caller,
                       const struct function *callee, const struct node *call)
{
    if (!callee || !callee->body || callee == caller || callee->params->count != call->count ||
        word_within(callee->head, "template"))
        return false;
    const struct node *body = callee->body;
    bool worthwhile = omp_within(body, OMP_ATOMIC) || omp_within(body, OMP_CRITICAL);
    struct nodes all = node_all(
        program->arena, node_new(program->arena, NODE_BLOCK, "", callee->params, callee->body));
    for (struct node **at = all.items; at < all.items + all.count; at++) {
        const struct node *node = *at;
        worthwhile |= node->kind == NODE_FOR;
        bool early = node_is(node, NODE_JUMP, "return") && node != body->kids[body->count - 1];
        bool lasting = node->kind == NODE_DECLARE && word_within(node->type, "static typedef") &&
                       !word_within(node->type, "const");
        bool hidden = node->kind == NODE_NAME && !function_variable(program, callee, node->text) &&
                      function_variable(program, caller, node->text);
        bool stays =
            word_within(node->type, "__shared__") ||
            (node->kind == NODE_DECLARE && node->count > 1 && function_param(callee, node->text) &&
             word_within(callee->head, "__device__"));
        if (early || lasting || stays || hidden || node_is(node, NODE_CALL, callee->name) ||
            (node->kind == NODE_DECLARE && text_ends(node->type, "&")))
            return false;
    }
    return worthwhile;
}

/* A copy of the callee's parameters and then its statements, under names that the caller lacks. */
static struct node *copy_apart(const struct program *program, const struct function *caller,
                               const struct function *callee)
{
    struct arena *arena = program->arena;
    struct node *copy = node_block(arena, callee->params, 0, callee->params->count);
    node_add_kids(arena, copy, callee->body);
    copy = node_copy(arena, copy);
    const struct function both = {.params = caller->params,
                                  .body = node_new(arena, NODE_BLOCK, "", caller->body, copy)};
    struct nodes locals = node_find(arena, copy, NODE_DECLARE);
    for (size_t i = 0; i < locals.count; i++) {
        const char *name = locals.items[i]->text;
        if (!node_mentions(caller->body, name) && !function_param(caller, name))
            continue;
        const char *fresh = function_fresh_name(program, &both, name);
        node_rename(copy, 0, name, fresh);
        for (size_t at = i; at < locals.count; at++)
            if (text_equal(locals.items[at]->text, name))
                locals.items[at]->text = fresh;
    }
    return copy;
}

static bool can_stand_in(const struct program *program, const struct function *caller,
                         const struct node *copy, const struct node *param)
{
    const struct node *argument = param->kids[0];
    const struct node *variable =
        argument->kind == NODE_NAME ? function_variable(program, caller, argument->text) : NULL;
    return variable && variable->count == 1 && !effects_changes(program, copy, param->text) &&
           text_equal(value_plain_type(program, variable->type),
                      value_plain_type(program, param->type));
}

static void expand(const struct program *program, const struct function *caller,
                   const struct function *callee, struct node *block, size_t at)
{
    struct arena *arena = program->arena;
    struct node *statement = block->kids[at], *call = call_of(statement);
    struct node *copy = copy_apart(program, caller, callee);
    for (size_t i = call->count; i--;) {
        struct node *param = copy->kids[i];
        param->kids[0] = call->kids[i];
        if (can_stand_in(program, caller, copy, param)) {
            node_remove(arena, copy, i);
            node_rename(copy, 0, param->text, param->kids[0]->text);
        }
    }
    /* These will outlive the call, and its promise must not. */
    for (size_t i = 0; i < copy->count; i++)
        if (word_within(copy->kids[i]->type, "restrict __restrict __restrict__"))
            copy->kids[i]->type = value_writable_type(program, copy->kids[i]->type);
    struct node *last = copy->kids[copy->count - 1];
    if (node_is(last, NODE_JUMP, "return")) {
        node_remove(arena, copy, copy->count - 1);
        if (last->kids[0]->kind != NODE_EMPTY) {
            *call = *node_cast(arena, value_result_type(program, callee), last->kids[0]);
            node_add(arena, copy, statement);
        }
    }
    node_remove(arena, block, at);
    for (size_t i = 0; i < copy->count; i++)
        node_insert(arena, block, at + i, copy->kids[i]);
}

static bool expand_first(const struct program *program, struct function *function, size_t room)
{
    struct nodes blocks = node_find(program->arena, function->body, NODE_BLOCK);
    for (struct node **block = blocks.items; block < blocks.items + blocks.count; block++) {
        for (size_t i = 0; i < (*block)->count; i++) {
            const struct node *call = call_of((*block)->kids[i]);
            const struct function *callee = call ? program_function(program, call->text) : NULL;
            if (can_expand(program, function, callee, call) && node_size(callee->body) <= room) {
                expand(program, function, callee, *block, i);
                return true;
            }
        }
    }
    return false;
}

void inlining_expand(const struct program *program, struct function *function, size_t most_nodes)
{
    for (int calls = 0; calls < MOST_CALLS && node_size(function->body) < most_nodes; calls++)
        if (!expand_first(program, function, most_nodes - node_size(function->body)))
            break;
}
