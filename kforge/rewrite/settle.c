#include "rewrite/settle.h"

#include "rewrite/effects.h"
#include "rewrite/promise.h"
#include "rewrite/value.h"

#include <string.h>

static bool is_assignment_to(const struct node *node, const char *name)
{
    return node_is(node, NODE_ASSIGN, "=") && node_is(node->kids[0], NODE_NAME, name) &&
           !node_uses(node->kids[1], name);
}

static void declare(struct arena *arena, struct node *place, const struct node *local,
                    const char *name, struct node *value)
{
    *place = *node_new(arena, NODE_DECLARE, name, value, NULL);
    place->type = local->type;
}

/* Whether every use from `first` on follows an assignment in a block around it. With an arena,
 * those assignments become declarations. */
static bool localize(struct arena *arena, struct node *block, size_t first,
                     const struct node *local)
{
    const char *name = local->text;
    for (size_t i = first; i < block->count; i++) {
        struct node *node = block->kids[i];
        if (!node_uses(node, name))
            continue;
        bool loop = node->kind == NODE_FOR;
        if ((loop || node->kind == NODE_EXPRESSION) && is_assignment_to(node->kids[0], name)) {
            if (arena)
                declare(arena, loop ? node->kids[0] : node, local, name, node->kids[0]->kids[1]);
            if (loop)
                continue;
            return true;
        }
        bool holds_blocks = loop || node->kind == NODE_IF || node->kind == NODE_BLOCK;
        if (!holds_blocks || !localize(arena, node, 0, local))
            return false;
    }
    return true;
}

static bool is_addressed(const struct node *node, const char *name)
{
    bool found = (node_is(node, NODE_PREFIX, "&") && node_is(node->kids[0], NODE_NAME, name)) ||
                 (node->kind == NODE_DECLARE && strchr(node->type, '&') && node_uses(node, name));
    for (size_t i = 0; !found && i < node->count; i++)
        found = is_addressed(node->kids[i], name);
    return found;
}

static bool is_plain(const struct node *scope, const struct node *local)
{
    return local->kind == NODE_DECLARE && local->count == 1 && !strchr(local->type, '&') &&
           !word_within(local->type, "static extern typedef volatile __shared__ auto constexpr") &&
           !is_addressed(scope, local->text);
}

static void localize_all(const struct program *program, struct node *node)
{
    for (size_t i = node->count; i--;) {
        struct node *local = node->kids[i];
        localize_all(program, local);
        if (node->kind == NODE_BLOCK && is_plain(node, local) && node_uses(node, local->text) &&
            effects_is_pure(program, local->kids[0]) && localize(NULL, node, i + 1, local)) {
            localize(program->arena, node, i + 1, local);
            node_remove(program->arena, node, i);
        }
    }
}

static void name_apart(const struct program *program, const struct function *function,
                       struct node *node, struct names *seen)
{
    for (size_t i = 0; i < node->count; i++) {
        struct node *kid = node->kids[i];
        if (kid->kind == NODE_DECLARE && !names_add(program->arena, seen, kid->text) &&
            node_uses(node, kid->text) && !word_within(kid->type, "extern")) {
            const char *name = function_fresh_name(program, function, kid->text);
            node_rename(node, i, kid->text, name);
            kid->text = name;
        }
        name_apart(program, function, kid, seen);
    }
}

static bool ends_with(const struct node *block, const char *jump)
{
    return block->count && node_is(block->kids[block->count - 1], NODE_JUMP, jump) &&
           block->kids[block->count - 1]->kids[0]->kind == NODE_EMPTY;
}

/* The end of the block is where the jump leads. */
static void drop_jumps(struct arena *arena, struct node *block, const char *jump)
{
    for (size_t i = 0; i < block->count; i++) {
        struct node *node = block->kids[i];
        if (node->kind != NODE_IF ||
            (!ends_with(node->kids[1], jump) && !ends_with(node->kids[2], jump)))
            continue;
        node_add_kids(arena, node->kids[ends_with(node->kids[1], jump) ? 2 : 1],
                      node_block(arena, block, i + 1, block->count));
        *block = *node_block(arena, block, 0, i + 1);
    }
    if (ends_with(block, jump))
        node_remove(arena, block, block->count - 1);
    struct node *last = block->count ? block->kids[block->count - 1] : NULL;
    if (!last || last->kind != NODE_IF)
        return;
    drop_jumps(arena, last->kids[1], jump);
    drop_jumps(arena, last->kids[2], jump);
    if (last->kids[1]->count)
        return;
    struct node *empty = last->kids[1];
    last->kids[0] = node_new(arena, NODE_PREFIX, "!", last->kids[0], NULL);
    last->kids[1] = last->kids[2];
    last->kids[2] = empty;
}

/* What the statement gives the variable, as one expression; NULL if it does more, or less. */
static struct node *new_value(const struct program *program, const struct function *function,
                              const struct node *node, const char *name)
{
    struct arena *arena = program->arena;
    if (node->kind == NODE_IF && node->kids[1]->count == 1 && node->kids[2]->count < 2) {
        struct node *then = new_value(program, function, node->kids[1]->kids[0], name);
        struct node *otherwise = node->kids[2]->count
                                     ? new_value(program, function, node->kids[2]->kids[0], name)
                                     : node_name(arena, name);
        struct node *choice = node_new(arena, NODE_CHOICE, "", node->kids[0], then);
        if (!then || !otherwise)
            return NULL;
        node_add(arena, choice, otherwise);
        /* Beside an unsigned int, -1 would wrap before a wider variable got it. */
        enum number a = value_kind(program, function, then),
                    b = value_kind(program, function, otherwise);
        bool wraps =
            a != b && (a == NUMBER_UNSIGNED || b == NUMBER_UNSIGNED) &&
            !node_is(otherwise, NODE_NAME, name) &&
            value_size_of_type(program, function_variable(program, function, name)->type) > 4;
        return !wraps && effects_is_arithmetic(program, choice) ? choice : NULL;
    }
    if (node->kind != NODE_EXPRESSION || node->kids[0]->kind != NODE_ASSIGN)
        return NULL;
    const struct node *assignment = node->kids[0];
    if (!node_is(assignment->kids[0], NODE_NAME, name) ||
        !effects_is_arithmetic(program, assignment->kids[1]))
        return NULL;
    const char *sign = arena_strndup(arena, assignment->text, strlen(assignment->text) - 1);
    return *sign ? node_new(arena, NODE_BINARY, sign, node_name(arena, name), assignment->kids[1])
                 : assignment->kids[1];
}

static bool is_used_after(const struct node *block, size_t at, const char *name)
{
    while (++at < block->count)
        if (node_uses(block->kids[at], name))
            return true;
    return false;
}

static void renew(const struct program *program, const struct function *function,
                  struct node *block, size_t at, const struct node *local)
{
    struct arena *arena = program->arena;
    bool pointer = value_element_type(program, local);
    if ((!pointer && !value_is_integer_type(program, local->type)) ||
        local->kids[0]->kind == NODE_LIST || !is_plain(function->body, local) ||
        (local->kids[0]->kind == NODE_EMPTY && !function_param(function, local->text)))
        return;
    struct node *value = new_value(program, function, block->kids[at], local->text);
    if (!value || (!pointer && value_kind(program, function, value) >= NUMBER_FLOAT))
        return;
    const char *name = function_fresh_name(program, function, local->text);
    const char *star = strchr(local->type, '*');
    declare(arena, block->kids[at], local, name, value);
    if (star)
        block->kids[at]->type = arena_strndup(arena, local->type, (size_t)(star + 1 - local->type));
    node_rename(block, at + 1, local->text, name);
}

/* `ending` has the declarations whose values nothing reads after the block. */
static void renew_all(const struct program *program, const struct function *function,
                      struct node *block, struct node *ending)
{
    struct arena *arena = program->arena;
    for (size_t i = 0; i < block->count; i++) {
        struct node *node = block->kids[i];
        for (size_t at = 0; at < ending->count; at++)
            if (effects_changes(program, node, ending->kids[at]->text))
                renew(program, function, block, i, ending->kids[at]);
        if (node->kind == NODE_DECLARE)
            node_add(arena, ending, node);
        for (size_t kid = 0; kid < node->count && node->kind != NODE_BLOCK; kid++) {
            struct node *inner = node_block(arena, ending, 0, 0);
            for (size_t at = 0; node->kind == NODE_IF && at < ending->count; at++)
                if (!is_used_after(block, i, ending->kids[at]->text))
                    node_add(arena, inner, ending->kids[at]);
            if (node->kids[kid]->kind == NODE_BLOCK)
                renew_all(program, function, node->kids[kid], inner);
        }
    }
}

/* `int i = a; while (i < n) { ...; i += b; }` is a `for`, if nothing else needs the counter. */
static void gather_loop(const struct program *program, const struct function *function,
                        struct node *block, size_t at)
{
    struct arena *arena = program->arena;
    struct node *loop = block->kids[at], *body = loop->kids[FOR_BODY], *step = loop->kids[FOR_STEP];
    bool inside = step->kind == NODE_EMPTY && body->count && !effects_jumps(body) &&
                  body->kids[body->count - 1]->kind == NODE_EXPRESSION;
    step = inside ? body->kids[body->count - 1]->kids[0] : step;
    if (loop->kids[FOR_START]->kind != NODE_EMPTY || !step->count ||
        step->kids[0]->kind != NODE_NAME)
        return;
    const char *name = step->kids[0]->text;
    size_t first = at;
    while (first && !node_mentions(block->kids[first - 1], name))
        first--;
    struct node *local = first ? block->kids[first - 1] : NULL;
    if (!local || !node_is(local, NODE_DECLARE, name) || !is_plain(block, local) ||
        local->kids[0]->kind == NODE_EMPTY || !effects_is_arithmetic(program, local) ||
        !node_uses(loop->kids[FOR_TEST], name) || is_used_after(block, at, name))
        return;
    struct nodes names = node_find(arena, node_new(arena, NODE_BLOCK, "", local, step), NODE_NAME);
    for (size_t i = 0; i < names.count; i++) {
        const struct node *variable = function_variable(program, function, names.items[i]->text);
        if (effects_changes(program, node_block(arena, block, first, at), names.items[i]->text) ||
            nodes_has(node_find(arena, body, NODE_DECLARE), variable))
            return;
    }
    if (inside)
        node_remove(arena, body, body->count - 1);
    loop->kids[FOR_START] = local;
    loop->kids[FOR_STEP] = step;
    node_remove(arena, block, first - 1);
}

static void gather_loops(const struct program *program, const struct function *function)
{
    struct nodes blocks = node_find(program->arena, function->body, NODE_BLOCK);
    for (struct node **block = blocks.items; block < blocks.items + blocks.count; block++)
        for (size_t i = 0; i < (*block)->count; i++)
            if ((*block)->kids[i]->kind == NODE_FOR)
                gather_loop(program, function, *block, i);
}

/* With __restrict__, the compiler takes the read-only cache by itself. */
static void read_plainly(const struct program *program, const struct function *function)
{
    struct nodes calls = node_find(program->arena, function->body, NODE_CALL);
    for (struct node **call = calls.items; call < calls.items + calls.count; call++) {
        struct node *address =
            node_is(*call, NODE_CALL, "__ldg") && (*call)->count ? (*call)->kids[0] : NULL;
        if (address && promise_is_restricted(function, effects_base(program, function, address)))
            **call = node_is(address, NODE_PREFIX, "&")
                         ? *address->kids[0]
                         : *node_new(program->arena, NODE_PREFIX, "*", address, NULL);
    }
}

/* `&a[i]` reads no memory, and is easier to follow as `a + i`. */
static void add_offsets(const struct program *program, const struct function *function)
{
    struct nodes locals = node_find(program->arena, function->body, NODE_DECLARE);
    for (size_t i = 0; i < locals.count; i++) {
        struct node *value = locals.items[i]->kids[0];
        const struct node *place = node_is(value, NODE_PREFIX, "&") ? value->kids[0] : value;
        if (place != value && place->kind == NODE_INDEX && place->kids[0]->kind == NODE_NAME &&
            effects_base(program, function, place->kids[0]))
            *value = *node_new(program->arena, NODE_BINARY, "+", place->kids[0], place->kids[1]);
    }
}

void settle_function(const struct program *program, struct function *function)
{
    struct arena *arena = program->arena;
    localize_all(program, function->body);
    name_apart(program, function, function->body, &(struct names){0});
    drop_jumps(arena, function->body, "return");
    struct nodes loops = node_find(arena, function->body, NODE_FOR);
    for (size_t i = 0; i < loops.count; i++)
        drop_jumps(arena, loops.items[i]->kids[FOR_BODY], "continue");
    gather_loops(program, function);
    read_plainly(program, function);
    add_offsets(program, function);
    renew_all(program, function, function->body,
              node_block(arena, function->params, 0, function->params->count));
}

static bool is_empty_test(const struct program *program, const struct node *test)
{
    return !test->kids[1]->count && !test->kids[2]->count &&
           effects_is_pure(program, test->kids[0]);
}

/* Takes out the statements that only give the variable, or a member of it, a value. */
static void drop_assignments(const struct program *program, struct node *node, const char *name)
{
    for (size_t i = node->count; i--;) {
        const struct node *kid = node->kids[i];
        const struct node *assignment = kid->kind == NODE_EXPRESSION ? kid->kids[0] : kid;
        const struct node *target = assignment->kind == NODE_ASSIGN ? assignment->kids[0] : kid;
        target = target->kind == NODE_MEMBER ? target->kids[0] : target;
        if (assignment != kid && node_is(target, NODE_NAME, name) &&
            effects_is_pure(program, assignment->kids[1]))
            node_remove(program->arena, node, i);
        else
            drop_assignments(program, node->kids[i], name);
        if (kid->kind == NODE_IF && is_empty_test(program, kid))
            node_remove(program->arena, node, i);
    }
}

/* If nothing reads the local that the statement declares, this drops what is assigned to it. */
static bool is_unread(const struct program *program, struct node *block, size_t at)
{
    struct arena *arena = program->arena;
    const struct node *local = block->kids[at];
    struct node *rest = node_block(arena, block, at + 1, block->count);
    if (!node_mentions(rest, local->text))
        return true;
    if (strchr(local->type, '&') || !effects_changes(program, rest, local->text))
        return false;
    struct node *trial = node_copy(arena, rest);
    drop_assignments(program, trial, local->text);
    if (node_mentions(trial, local->text))
        return false;
    drop_assignments(program, rest, local->text);
    *block = *node_block(arena, block, 0, at + 1);
    node_add_kids(arena, block, rest);
    return true;
}

static bool is_idle(const struct program *program, struct node *block, size_t at)
{
    const struct node *node = block->kids[at];
    if (node->kind == NODE_DECLARE)
        return effects_is_pure(program, node) && is_unread(program, block, at);
    if (node->kind == NODE_IF)
        return is_empty_test(program, node);
    if (node->kind == NODE_FOR)
        return !node->kids[FOR_BODY]->count && node->kids[FOR_START]->kind == NODE_DECLARE &&
               effects_is_pure(program, node->kids[FOR_START]) &&
               effects_is_pure(program, node->kids[FOR_TEST]) && node->kids[FOR_STEP]->count &&
               node_is(node->kids[FOR_STEP]->kids[0], NODE_NAME, node->kids[FOR_START]->text);
    return node->kind == NODE_BLOCK && !node->count;
}

void settle_drop_unused(const struct program *program, struct node *block)
{
    for (size_t i = block->count; i--;) {
        settle_drop_unused(program, block->kids[i]);
        if (block->kind == NODE_BLOCK && is_idle(program, block, i))
            node_remove(program->arena, block, i);
    }
}
