#include "rewrite/jam.h"

#include "rewrite/effects.h"
#include "rewrite/loop.h"
#include "rewrite/print.h"
#include "rewrite/settle.h"

#include <string.h>

struct jam {
    const struct space *space;
    const struct program *program;
    const struct function *point;
    struct items items;
    size_t windows;
};

/* What the statements of a block can see. */
struct scope {
    struct node *steady;  /* declarations that are repeated wherever they are needed */
    struct node *carried; /* those that have become arrays, with an element for each point */
    struct strings outer; /* names that are the same for all the thread's points */
};

size_t jam_constants(const struct node *body)
{
    size_t count = 0;
    while (count < body->count && word_within(body->kids[count]->type, "constexpr"))
        count++;
    return count;
}

static bool is_uniform(const struct jam *jam, const struct node *value, struct scope scope)
{
    struct term term = {.atom = value_inline(jam->program, jam->point, value), .factor = 1};
    return space_is_uniform(jam->space, jam->point, (struct linear){&term, 1, 0}, scope.outer);
}

/* Whether the points can go through the statement together, and there is a loop to gain from it. */
static bool is_common(const struct jam *jam, struct node *node, struct scope scope)
{
    struct counted loop;
    if (node->kind == NODE_FOR)
        return counted_read(jam->program, jam->point, node, &loop) && loop.declares &&
               !loop_is_short(jam->program, jam->point, node, &(struct range){0}) &&
               is_uniform(jam, loop.start, scope) && is_uniform(jam, loop.bound, scope) &&
               is_uniform(jam, loop.step, scope);
    if (node->kind != NODE_BLOCK &&
        (node->kind != NODE_IF || !is_uniform(jam, node->kids[0], scope)))
        return false;
    for (size_t i = 0; i < node->count; i++)
        if (is_common(jam, node->kids[i], scope))
            return true;
    return false;
}

static bool is_steady(const struct jam *jam, const struct node *local)
{
    return value_is_steady(jam->program, jam->point, local->text);
}

static bool can_split(const struct jam *jam, const struct node *block)
{
    for (size_t i = 0; i < block->count; i++) {
        const struct node *local = block->kids[i];
        if (local->kind == NODE_DECLARE && !is_steady(jam, local) &&
            (word_within(local->type, "auto typedef constexpr") || strchr(local->type, '&') ||
             (local->kids[0]->kind == NODE_LIST && local->count > 1)))
            return false;
    }
    return !effects_jumps(block);
}

static struct node *element_of(const struct jam *jam, const char *name)
{
    return program_expression(jam->program, "%s%s%s", name, jam->items.counts[1] ? "[kf_j]" : "",
                              jam->items.counts[0] ? "[kf_i]" : "");
}

/* Declares the local's array in `out`, and turns its own declaration into an assignment. */
static void carry(const struct jam *jam, struct node *local, struct node *out)
{
    struct arena *arena = jam->program->arena;
    struct node *array = node_copy(arena, local);
    array->type = value_writable_type(jam->program, local->type);
    array->kids[0] = node_new(arena, NODE_EMPTY, "", NULL, NULL);
    for (int axis = 0; axis < 2; axis++)
        if (jam->items.counts[axis])
            node_insert(arena, array, 1, node_name(arena, jam->items.counts[axis]));
    node_add(arena, out, array);
    struct node *assignment =
        node_new(arena, NODE_ASSIGN, "=", node_name(arena, local->text), local->kids[0]);
    *local = local->kids[0]->kind == NODE_EMPTY
                 ? *node_block(arena, local, 0, 0)
                 : *node_new(arena, NODE_EXPRESSION, "", assignment, NULL);
}

static void unroll_short_loops(const struct jam *jam, const struct node *statements)
{
    struct nodes loops = node_find(jam->program->arena, statements, NODE_FOR);
    for (size_t i = 0; i < loops.count; i++) {
        if (!loop_is_short(jam->program, jam->point, loops.items[i], &(struct range){0}))
            continue;
        loops.items[i]->above = (struct strings){0};
        strings_add(jam->program->arena, &loops.items[i]->above, "#pragma unroll");
    }
}

static struct node *for_each_point(const struct jam *jam, struct node *body)
{
    const struct program *program = jam->program;
    struct arena *arena = program->arena;
    for (int axis = 0; axis < 2; axis++) {
        const char *count = jam->items.counts[axis], *index = axis ? "kf_j" : "kf_i";
        const char *step = axis ? NULL : jam->items.step;
        if (!count)
            continue;
        node_insert(arena, body, 0,
                    program_statement(program, "const int %s = kf_first.%c + %s%s%s;",
                                      space_axes[axis], "xy"[axis], index, step ? " * " : "",
                                      step ? step : ""));
        struct node *loop =
            program_statement(program, "#pragma unroll\nfor (int %s = 0; %s < %s; %s++) {}", index,
                              index, count, index);
        loop->kids[FOR_BODY] = body;
        body = node_new(arena, NODE_BLOCK, "", loop, NULL);
    }
    return body;
}

/* Adds the block's statements from `first` to before `end`, for all the points. */
static void add_run(struct jam *jam, const struct node *block, size_t first, size_t end,
                    struct scope *scope, struct node *out)
{
    struct arena *arena = jam->program->arena;
    struct node *run = node_copy(arena, node_block(arena, block, first, end));
    const struct node *later = node_block(arena, block, end, block->count);
    struct node *body = node_copy(arena, scope->steady);
    unroll_short_loops(jam, run);
    struct windows windows = {run, run, 0};
    if (jam->items.vectors)
        windows = windows_open(jam->space, jam->point, jam->items, run, scope->outer, jam->windows);
    jam->windows += windows.count;

    for (size_t i = 0; i < run->count; i++) {
        struct node *local = block->kids[first + i];
        if (local->kind != NODE_DECLARE || !later->count)
            continue;
        if (is_steady(jam, local)) {
            node_add(arena, scope->steady, local);
        } else {
            node_add(arena, scope->carried, local);
            carry(jam, run->kids[i], out);
        }
    }
    node_add_kids(arena, body, run);
    for (size_t i = 0; i < scope->carried->count; i++) {
        const char *name = scope->carried->kids[i]->text;
        body = node_with(arena, body, name, element_of(jam, name));
    }
    if (windows.count)
        node_add_kids(arena, out, windows.loads);
    node_add_kids(arena, out, for_each_point(jam, body));
    if (windows.count)
        node_add_kids(arena, out, windows.stores);
}

static struct node *jam_block(struct jam *jam, const struct node *block, struct scope scope);

static struct node *jam_common(struct jam *jam, const struct node *node, struct scope scope)
{
    struct arena *arena = jam->program->arena;
    if (node->kind == NODE_BLOCK)
        return jam_block(jam, node, scope);
    struct strings outer = {0};
    strings_add_all(arena, &outer, scope.outer);
    if (node->kind == NODE_FOR)
        strings_add(arena, &outer, node->kids[FOR_START]->text);
    scope.outer = outer;
    struct node *copy = node_copy(arena, node);
    for (size_t i = 0; i < node->count; i++) {
        if (node->kids[i]->kind == NODE_BLOCK) {
            copy->kids[i] = jam_block(jam, node->kids[i], scope);
            continue;
        }
        for (size_t at = 0; at < scope.steady->count; at++) {
            struct node *name = node_name(arena, scope.steady->kids[at]->text);
            if (node_uses(copy->kids[i], name->text))
                copy->kids[i] = node_with(arena, copy->kids[i], name->text,
                                          value_inline(jam->program, jam->point, name));
        }
    }
    return copy;
}

static struct node *jam_block(struct jam *jam, const struct node *block, struct scope scope)
{
    struct arena *arena = jam->program->arena;
    struct node *out = node_block(arena, block, 0, 0);
    scope.steady = node_block(arena, scope.steady, 0, scope.steady->count);
    scope.carried = node_block(arena, scope.carried, 0, scope.carried->count);
    bool splits = can_split(jam, block);
    for (size_t first = 0, end = 0; end <= block->count; end++) {
        if (end < block->count && !(splits && is_common(jam, block->kids[end], scope)))
            continue;
        if (first < end)
            add_run(jam, block, first, end, &scope, out);
        if (end < block->count)
            node_add(arena, out, jam_common(jam, block->kids[end], scope));
        first = end + 1;
    }
    return out;
}

struct jammed jam_points(const struct space *space, const struct function *point,
                         struct items items)
{
    struct arena *arena = space->program->arena;
    struct jam jam = {space, space->program, point, items, 0};
    struct node *none = node_block(arena, point->body, 0, 0);
    struct scope scope = {none, none, {0}};
    for (int axis = 0; axis < AXES; axis++)
        if (axis == 2 || !items.counts[axis])
            strings_add(arena, &scope.outer, space_axes[axis]);
    struct node *body = jam_block(
        &jam, node_block(arena, point->body, jam_constants(point->body), point->body->count),
        scope);
    return (struct jammed){body, jam.windows};
}
