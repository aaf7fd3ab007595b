#include "rewrite/exact.h"

#include "rewrite/value.h"

static const char rounders[] =
    "floor floorf ceil ceilf trunc truncf round roundf rint rintf nearbyint nearbyintf lround "
    "lroundf lrint lrintf fmod fmodf modf modff";

struct search {
    const struct program *program;
    struct nodes found;
};

static void follow(struct search *search, const struct function *function, struct node *value);

static void follow_arguments(struct search *search, const struct function *callee, size_t at)
{
    const struct program *program = search->program;
    for (size_t i = 0; i < program->function_count; i++) {
        const struct function *caller = program->functions[i];
        struct nodes calls =
            caller->body ? node_find(program->arena, caller->body, NODE_CALL) : (struct nodes){0};
        for (struct node **call = calls.items; call < calls.items + calls.count; call++)
            if (program_function(program, (*call)->text) == callee && at < (*call)->count)
                follow(search, caller, (*call)->kids[at]);
    }
}

static void follow_variable(struct search *search, const struct function *function,
                            const char *name)
{
    struct nodes all = node_all(search->program->arena, function->body);
    for (struct node **node = all.items; node < all.items + all.count; node++)
        if (node_is(*node, NODE_DECLARE, name) ||
            ((*node)->kind == NODE_ASSIGN && node_is((*node)->kids[0], NODE_NAME, name)))
            follow(search, function, *node);
    for (size_t i = 0; i < function->params->count; i++)
        if (text_equal(function->params->kids[i]->text, name))
            follow_arguments(search, function, i);
}

static void follow(struct search *search, const struct function *function, struct node *value)
{
    const struct program *program = search->program;
    if (value_kind(program, function, value) < NUMBER_FLOAT || nodes_has(search->found, value))
        return;
    APPEND(program->arena, search->found.items, search->found.count, value);
    if (value->kind == NODE_NAME)
        follow_variable(search, function, value->text);
    for (size_t i = 0; i < value->count; i++)
        follow(search, function, value->kids[i]);

    const struct function *callee =
        value->kind == NODE_CALL ? program_function(program, value->text) : NULL;
    struct nodes jumps = callee && callee->body ? node_find(program->arena, callee->body, NODE_JUMP)
                                                : (struct nodes){0};
    for (size_t i = 0; i < jumps.count; i++)
        follow(search, callee, jumps.items[i]->kids[0]);
}

static bool makes_whole(const struct program *program, const struct function *function,
                        const struct node *node, size_t kid)
{
    const struct function *callee =
        node->kind == NODE_CALL ? program_function(program, node->text) : NULL;
    if (callee)
        return kid < callee->params->count &&
               value_kind_of_type(program, callee->params->kids[kid]->type) < NUMBER_FLOAT;
    if (node->kind == NODE_CALL)
        return word_within(node->text, rounders) || text_starts(node->text, "__float2int") ||
               text_starts(node->text, "__float2uint") ||
               value_kind_of_type(program, node->text) < NUMBER_FLOAT;
    if (node->kind == NODE_ASSIGN)
        return value_kind(program, function, node) < NUMBER_FLOAT;
    const char *type = node->kind == NODE_JUMP ? value_result_type(program, function) : node->type;
    return *type && value_kind_of_type(program, type) < NUMBER_FLOAT;
}

struct nodes exact_find(const struct program *program)
{
    struct search search = {.program = program};
    for (size_t i = 0; i < program->function_count; i++) {
        const struct function *function = program->functions[i];
        struct nodes all =
            function->body ? node_all(program->arena, function->body) : (struct nodes){0};
        for (struct node **node = all.items; node < all.items + all.count; node++)
            for (size_t kid = 0; kid < (*node)->count; kid++)
                if (makes_whole(program, function, *node, kid))
                    follow(&search, function, (*node)->kids[kid]);
    }
    return search.found;
}
