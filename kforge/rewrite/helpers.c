#include "rewrite/helpers.h"

#include "rewrite/effects.h"
#include "rewrite/inlining.h"
#include "rewrite/settle.h"
#include "rewrite/value.h"

enum {
    DEEPEST = 4,
    LARGEST = 400, /* nodes that one call may become */
    LARGEST_CALLER = 2000,
};

/* NULL unless it is a number. */
static const char *result_type(const struct program *program, const struct function *helper)
{
    const char *type = value_plain_type(program, value_result_type(program, helper));
    bool plain = !word_within(type, "template __attribute__");
    return plain && value_size_of_type(program, type) ? type : NULL;
}

static bool hides_an_address(const struct program *program, const struct function *helper,
                             const char *type)
{
    bool hides = value_kind_of_type(program, type) < NUMBER_FLOAT;
    for (size_t i = 0; i < helper->params->count; i++)
        hides |= effects_is_pointer(program, helper->params->kids[i]);
    return hides;
}

/* The value as the variable would hold it. NULL unless that is a number or a plain pointer. */
static struct node *held_in(const struct program *program, const struct function *function,
                            const struct node *variable, struct node *value)
{
    if (!value_element_type(program, variable))
        return value_size_of_type(program, variable->type) && variable->count == 1
                   ? value_converted(program, function, variable->type, value)
                   : NULL;
    const char *base = effects_base(program, function, value);
    const char *element =
        base ? value_element_type(program, function_variable(program, function, base)) : NULL;
    return element && text_equal(element, value_element_type(program, variable)) ? value : NULL;
}

/* What the statements from `at` on return, in terms of the helper's parameters. */
static struct node *result_of(const struct program *program, const struct function *helper,
                              const struct node *block, size_t at)
{
    struct arena *arena = program->arena;
    if (at == block->count)
        return NULL;
    const struct node *node = block->kids[at];
    if (node_is(node, NODE_JUMP, "return"))
        return value_converted(program, helper, result_type(program, helper), node->kids[0]);
    bool has_else = node->kind == NODE_IF && node->kids[2]->count;
    struct node *rest = has_else ? result_of(program, helper, node->kids[2], 0)
                                 : result_of(program, helper, block, at + 1);
    struct node *first = NULL;
    if (node->kind == NODE_IF)
        first = result_of(program, helper, node->kids[1], 0);
    else if (node->kind == NODE_DECLARE && node->kids[0]->kind != NODE_EMPTY &&
             node->kids[0]->kind != NODE_LIST)
        first = held_in(program, helper, node, node->kids[0]);
    if (!first || !rest || node_size(rest) > LARGEST)
        return NULL;
    if (node->kind == NODE_DECLARE)
        return node_with(arena, rest, node->text, first);
    struct node *choice = node_new(arena, NODE_CHOICE, "", node->kids[0], first);
    node_add(arena, choice, rest);
    return choice;
}

static struct node *written_out(const struct program *program, const struct function *caller,
                                const struct node *call)
{
    struct arena *arena = program->arena;
    const struct function *found = program_function(program, call->text);
    const char *type = found && found->body ? result_type(program, found) : NULL;
    if (!type || found->params->count != call->count || !hides_an_address(program, found, type) ||
        node_size(found->body) > LARGEST || !effects_is_pure(program, call))
        return NULL;
    struct function helper = *found;
    helper.body = node_copy(arena, helper.body);
    settle_function(program, &helper);
    struct node *result = result_of(program, &helper, helper.body, 0);
    if (!result || !effects_is_pure(program, result))
        return NULL;
    result = node_copy(arena, result);
    struct nodes names = node_find(arena, result, NODE_NAME);
    for (size_t i = 0; i < names.count; i++) {
        size_t at = 0;
        while (at < call->count && !text_equal(helper.params->kids[at]->text, names.items[i]->text))
            at++;
        if (at == call->count && !function_variable(program, caller, names.items[i]->text))
            continue;
        const struct node *value =
            at < call->count ? held_in(program, caller, helper.params->kids[at], call->kids[at])
                             : NULL;
        if (!value)
            return NULL;
        *names.items[i] = *node_copy(arena, value);
    }
    return node_size(result) <= LARGEST ? result : NULL;
}

void helpers_write_out(const struct program *program, struct function *function)
{
    inlining_expand(program, function, LARGEST_CALLER);
    bool changed = true;
    for (int depth = 0; changed && depth < DEEPEST; depth++) {
        struct nodes calls = node_find(program->arena, function->body, NODE_CALL);
        changed = false;
        for (size_t i = calls.count; i--;) {
            const struct node *value = written_out(program, function, calls.items[i]);
            if (value)
                *calls.items[i] = *value;
            changed |= value != NULL;
        }
    }
}
