#include "rewrite/space.h"

#include "rewrite/counted.h"
#include "rewrite/effects.h"
#include "rewrite/indices.h"
#include "rewrite/print.h"
#include "rewrite/promise.h"
#include "rewrite/settle.h"
#include "rewrite/threads.h"

#include <assert.h>
#include <stdlib.h>
#include <string.h>

enum {
    LARGEST_KERNEL = 4000,                 /* nodes */
    LONGEST_AXIS = 2147483647 - (1 << 20), /* leaves room for a last tile */
    SHORTEST_SPLIT = 8,
};

const char *const space_axes[AXES] = {"kf_x", "kf_y", "kf_z"};

static bool is_uniform(const struct space *space, const struct function *function,
                       const struct node *atom, struct strings others)
{
    const struct program *program = space->program;
    struct nodes all = node_all(program->arena, atom);
    for (size_t i = 0; i < all.count; i++) {
        const char *name = all.items[i]->text;
        if (all.items[i]->kind == NODE_CALL && !word_among(name, "min max"))
            return false;
        if (all.items[i]->kind != NODE_NAME || strings_has(others, name))
            continue;
        if (word_among(name, "kf_x kf_y kf_z") ||
            (function_variable(program, function, name) &&
             (!function_param(function, name) || effects_changes(program, function->body, name))))
            return false;
    }
    return effects_is_arithmetic(program, atom);
}

bool space_is_uniform(const struct space *space, const struct function *function,
                      struct linear value, struct strings others)
{
    for (size_t i = 0; i < value.count; i++)
        if (!is_uniform(space, function, value.terms[i].atom, others))
            return false;
    return true;
}

/* A free scalar may be -1 or SIZE_MAX for "no limit", which no exact arithmetic follows. */
static bool is_free(const struct space *space, const struct function *function,
                    const struct node *side)
{
    const struct program *program = space->program;
    struct linear value = linear_of(program, function, side);
    long long largest;
    return space_is_uniform(space, function, value, (struct strings){0}) &&
           !linear_value(program, value, indices_values(program, space->launched, VALUES_LARGEST),
                         &largest);
}

bool space_slack(const struct space *space, const struct function *function,
                 const struct node *test, bool truth, struct linear *slack)
{
    const struct program *program = space->program;
    if (!node_is(test, NODE_BINARY, "< <= > >=") ||
        value_kind(program, function, test->kids[0]) >= NUMBER_FLOAT ||
        value_kind(program, function, test->kids[1]) >= NUMBER_FLOAT)
        return false;
    for (size_t side = 0; side < 2; side++)
        if (value_kind(program, function, test->kids[side]) == NUMBER_UNSIGNED &&
            (is_free(space, function, test->kids[0]) || is_free(space, function, test->kids[1])))
            return false;
    bool left = (*test->text == '>') == truth;
    *slack = linear_add(program->arena, linear_of(program, function, test->kids[!left]), -1,
                        linear_of(program, function, test->kids[left]));
    slack->constant -= !test->text[1] == truth;
    return true;
}

static long long floor_divide(long long a, long long b)
{
    return a / b - (a % b < 0);
}

bool space_limit(const struct space *space, const struct function *function, struct linear slack,
                 int axis, struct linear *limit)
{
    struct arena *arena = space->program->arena;
    long long factor = linear_factor(slack, space_axes[axis]);
    struct linear rest = linear_with(arena, slack, space_axes[axis], linear_number(0));
    if (!factor || (rest.count && llabs(factor) > 1) ||
        !space_is_uniform(space, function, rest, (struct strings){0}))
        return false;
    rest.constant = floor_divide(rest.constant, llabs(factor));
    *limit = linear_add(arena, linear_number(factor < 0), factor < 0 ? 1 : -1, rest);
    return true;
}

struct linear space_choose(const struct space *space, const char *which, struct linear a,
                           struct linear b)
{
    const struct program *program = space->program;
    struct arena *arena = program->arena;
    struct linear difference = linear_add(arena, a, -1, b);
    if (!difference.count)
        return (difference.constant < 0) == text_equal(which, "min") ? a : b;
    return linear_of(program, &space->point,
                     program_expression(program, "%s(%s, %s)", which, linear_text(arena, a, true),
                                        linear_text(arena, b, true)));
}

/* The block's last statement, if all before it only declare. */
static struct node *only_work(const struct program *program, const struct node *block)
{
    for (size_t i = 0; i + 1 < block->count; i++)
        if (block->kids[i]->kind != NODE_DECLARE || !effects_is_pure(program, block->kids[i]))
            return NULL;
    return block->count ? block->kids[block->count - 1] : NULL;
}

static void trim_by(struct space *space, const struct node *test, bool truth)
{
    struct linear slack, limit;
    if (node_is(test, NODE_PREFIX, "!")) {
        trim_by(space, test->kids[0], !truth);
    } else if (node_is(test, NODE_BINARY, truth ? "&&" : "||")) {
        trim_by(space, test->kids[0], truth);
        trim_by(space, test->kids[1], truth);
    } else if (space_slack(space, &space->point, test, truth, &slack)) {
        for (int axis = 0; axis < AXES; axis++)
            if (linear_factor(slack, space_axes[axis]) < 0 &&
                space_limit(space, &space->point, slack, axis, &limit))
                space->extents[axis] = space_choose(space, "min", space->extents[axis], limit);
    }
}

static bool may_be_one_buffer(const struct function *point, const char *a, const char *b)
{
    if (!a || !b)
        return true;
    return function_param(point, a) && function_param(point, b) &&
           (text_equal(a, b) ||
            !(promise_is_restricted(point, a) || promise_is_restricted(point, b)));
}

/* Whether the two can mean one element only in one turn. */
static bool meet_in_one_turn(const struct space *space, const char *counter, const struct access *a,
                             const struct access *b)
{
    struct arena *arena = space->program->arena;
    const struct access *both[] = {a, b};
    struct linear offsets[2];
    for (size_t i = 0; i < 2; i++) {
        if (!both[i]->root || both[i]->escapes || both[i]->atomic)
            return false;
        offsets[i] =
            linear_with(arena, linear_of_address(space->program, &space->point, both[i]->node),
                        both[i]->root, linear_number(0));
    }
    struct linear gap = linear_add(arena, offsets[0], -1, offsets[1]);
    return !gap.count && llabs(gap.constant) < llabs(linear_factor(offsets[0], counter)) &&
           !linear_uses(linear_with(arena, offsets[0], counter, linear_number(0)), counter);
}

static bool uses_whole(const struct node *node, const char *counter)
{
    bool uses = node_is(node, NODE_NAME, counter);
    for (size_t i = 0; i < node->count && !node_is(node, NODE_BINARY, "% &"); i++)
        uses = uses || uses_whole(node->kids[i], counter);
    return uses;
}

/* Whether only a remainder of the counter chooses the element, so that turns come back to it. */
static bool comes_round(const struct space *space, const char *counter, const struct access *access)
{
    const struct node *element = value_inline(space->program, &space->point, access->node);
    return node_uses(element, counter) && !uses_whole(element, counter);
}

/* Whether a turn may read what another wrote, or count on writing an element last. Threads that
 * race for an element cannot count on that, but a lone one can. */
static bool passes_on_in_memory(const struct space *space, const char *counter, bool lone)
{
    struct accesses all = effects_accesses(space->program, &space->point, space->point.body);
    const struct access *end = all.items + all.count;
    for (const struct access *write = all.items; write < end; write++)
        for (const struct access *other = all.items; write->writes && other < end; other++)
            if ((other->reads || lone || comes_round(space, counter, write)) &&
                !(write->atomic && other->atomic) &&
                may_be_one_buffer(&space->point, write->root, other->root) &&
                !meet_in_one_turn(space, counter, write, other))
                return true;
    return false;
}

/* Whether the loop's turns pass nothing on, and know their thread only by the counter. */
static bool has_separate_turns(const struct space *space, struct node *loop, int axis)
{
    const struct program *program = space->program;
    struct arena *arena = program->arena;
    const struct node *body = loop->kids[FOR_BODY];
    struct nodes inside = node_find(arena, body, NODE_DECLARE);
    struct nodes all =
        node_find(arena, node_new(arena, NODE_BLOCK, "", space->point.params, space->point.body),
                  NODE_DECLARE);
    struct accesses accesses = effects_accesses(program, &space->point, body);
    for (size_t i = 0; i < all.count; i++)
        if (!nodes_has(inside, all.items[i]) &&
            (effects_changes(program, body, all.items[i]->text) ||
             (all.items[i]->count > 1 && effects_write_to(accesses, all.items[i]->text))))
            return false;
    struct node *start = loop->kids[FOR_START]->kids[0];
    loop->kids[FOR_START]->kids[0] = node_number(arena, 0);
    struct node *rest = node_copy(arena, space->point.body);
    loop->kids[FOR_START]->kids[0] = start;
    settle_drop_unused(program, rest);
    bool lone = !space->extents[axis].count && space->extents[axis].constant == 1;
    return !node_uses(rest, space_axes[axis]) && !effects_jumps(body) &&
           !passes_on_in_memory(space, loop->kids[FOR_START]->text, lone);
}

/* Each turn of a loop that strides by the whole grid becomes a point. */
static void open_stride(struct space *space, struct node *node)
{
    const struct program *program = space->program;
    struct arena *arena = program->arena;
    const struct function *point = &space->point;
    struct counted loop;
    struct linear slack, limit;
    if (!counted_read(program, point, node, &loop) || !loop.declares ||
        !space_slack(space, point, node->kids[FOR_TEST], true, &slack))
        return;
    struct linear start = linear_of(program, point, loop.start);
    slack = linear_with(arena, slack, loop.counter, start);
    for (int axis = 0; axis < AXES; axis++) {
        struct linear gap =
            linear_add(arena, linear_of(program, point, loop.step), -1, space->extents[axis]);
        if (gap.count || gap.constant || linear_factor(start, space_axes[axis]) != 1 ||
            !space_limit(space, point, slack, axis, &limit) ||
            !has_separate_turns(space, node, axis))
            continue;
        struct node *guard = node_new(arena, NODE_IF, "", node->kids[FOR_TEST], loop.body);
        node_add(arena, guard, node_new(arena, NODE_BLOCK, "", NULL, NULL));
        *node = *node_new(arena, NODE_BLOCK, "", node->kids[FOR_START], guard);
        space->extents[axis] = limit;
        return;
    }
}

/* Ends the axes where a guard around all the work does. */
static void trim(struct space *space, struct node *block)
{
    struct node *work = only_work(space->program, block);
    if (work && work->kind == NODE_FOR)
        open_stride(space, work);
    if (work && work->kind == NODE_BLOCK) {
        node_remove(space->program->arena, block, block->count - 1);
        node_add_kids(space->program->arena, block, work);
        trim(space, block);
    } else if (work && work->kind == NODE_IF && !work->kids[2]->count &&
               effects_is_pure(space->program, work->kids[0])) {
        trim_by(space, work->kids[0], true);
        trim(space, work->kids[1]);
    }
}

static bool measure(struct space *space)
{
    const struct program *program = space->program;
    struct bindings largest = indices_values(program, space->launched, VALUES_LARGEST);
    for (int axis = 0; axis < AXES; axis++) {
        long long most;
        if (!linear_value(program, space->extents[axis], space->values, &space->typical[axis]) ||
            space->typical[axis] < 1 || space->typical[axis] > LONGEST_AXIS)
            return false;
        /* Without a bound, the kernel's own indices must show that an int will do. */
        if (linear_value(program, space->extents[axis], largest, &most)
                ? most > LONGEST_AXIS
                : word_within(print_statement(program->arena, space->point.body, 0),
                              "long size_t int64_t uint64_t ptrdiff_t"))
            return false;
    }
    return true;
}

static bool has_plain_sites(const struct program *program, const struct launched *launched)
{
    for (size_t i = 0; i < launched->sites.count; i++) {
        const struct node *site = launched->sites.items[i];
        if (site->count != LAUNCH_ARGUMENTS + launched->kernel->params->count)
            return false;
        for (size_t at = 0; at < site->count; at++)
            if (!effects_is_pure(program, site->kids[at]))
                return false;
    }
    return true;
}

bool space_open(struct program *program, const struct launched *launched, struct space *space)
{
    struct arena *arena = program->arena;
    *space = (struct space){.program = program,
                            .launched = launched,
                            .point = *launched->kernel,
                            .values = indices_values(program, launched, VALUES_TYPICAL)};
    struct function *point = &space->point;
    if (node_size(point->body) > LARGEST_KERNEL || threads_cooperate(program, point) ||
        !has_plain_sites(program, launched) || node_mentions(point->body, "kf_x kf_y kf_z"))
        return false;
    point->params = node_copy(arena, point->params);
    point->body = node_copy(arena, point->body);
    if (!indices_replace(space))
        return false;
    trim(space, point->body);
    settle_drop_unused(program, point->body);
    /* A lone thread with no loop has nothing to share out. */
    return measure(space) && (space->typical[0] * space->typical[1] * space->typical[2] > 1 ||
                              node_find(arena, point->body, NODE_FOR).count);
}

void space_swap(struct space *space, int a, int b)
{
    assert(a >= 0 && a < AXES && b >= 0 && b < AXES);
    node_rename(space->point.body, 0, space_axes[a], "kf_other");
    node_rename(space->point.body, 0, space_axes[b], space_axes[a]);
    node_rename(space->point.body, 0, "kf_other", space_axes[b]);
    struct space old = *space;
    space->extents[a] = old.extents[b];
    space->extents[b] = old.extents[a];
    space->typical[a] = old.typical[b];
    space->typical[b] = old.typical[a];
}

/* The constant that the node divides the axis by, or 0. */
static long long divisor(const struct space *space, const struct node *node, int axis)
{
    const struct program *program = space->program;
    if (!node_is(node, NODE_BINARY, "/ %") ||
        value_kind(program, &space->point, node) >= NUMBER_FLOAT)
        return 0;
    struct linear top = linear_of(program, &space->point, node->kids[0]);
    struct linear bottom = linear_of(program, &space->point, node->kids[1]);
    bool whole = top.count == 1 && !top.constant && linear_factor(top, space_axes[axis]) == 1;
    return whole && !bottom.count && bottom.constant > 0 ? bottom.constant : 0;
}

/* The least divisor that some subscript or test depends on, and that fits the extent. */
static long long row_length(const struct space *space, int axis)
{
    const struct program *program = space->program;
    struct nodes uses = node_all(program->arena, space->point.body);
    long long least = 0;
    for (size_t i = 0; i < uses.count; i++) {
        struct linear address = {0};
        if (uses.items[i]->kind == NODE_INDEX)
            address = linear_of_address(program, &space->point, uses.items[i]);
        else
            (void)space_slack(space, &space->point, uses.items[i], true, &address);
        for (size_t at = 0; at < address.count; at++) {
            struct nodes all = node_find(program->arena, address.terms[at].atom, NODE_BINARY);
            for (size_t node = 0; node < all.count; node++) {
                long long length = divisor(space, all.items[node], axis);
                if (length >= SHORTEST_SPLIT && space->typical[axis] % length == 0 &&
                    (!least || length < least))
                    least = length;
            }
        }
    }
    return least;
}

static void split(struct space *space, int axis, long long length)
{
    assert(axis >= 0 && axis + 1 < AXES);
    struct program *program = space->program;
    struct arena *arena = program->arena;
    struct function *point = &space->point;
    for (int later = AXES - 1; later > axis + 1; later--)
        space_swap(space, later, later - 1);
    const char *row = space_axes[axis + 1];
    struct nodes all = node_find(arena, point->body, NODE_BINARY), parts = {0};
    for (size_t i = 0; i < all.count; i++) {
        long long rows = divisor(space, all.items[i], axis);
        rows = rows % length ? 0 : rows / length;
        const char *text =
            *all.items[i]->text == '/'
                ? arena_printf(arena, rows > 1 ? "%s / %lld" : "%s", row, rows)
            : rows > 1 ? arena_printf(arena, "kf_column + %lld * (%s %% %lld)", length, row, rows)
                       : "kf_column";
        APPEND(arena, parts.items, parts.count,
               rows ? indices_typed(program, point, all.items[i],
                                    program_expression(program, "%s", text))
                    : NULL);
    }
    for (size_t i = 0; i < all.count; i++)
        if (parts.items[i])
            *all.items[i] = *parts.items[i];
    point->body = node_with(arena, point->body, space_axes[axis],
                            program_expression(program, "%s * %lld + kf_column", row, length));
    node_rename(point->body, 0, "kf_column", space_axes[axis]);
    space->typical[axis + 1] = space->typical[axis] / length;
    space->typical[axis] = length;
    for (int at = axis; at <= axis + 1; at++)
        space->extents[at] = linear_number(space->typical[at]);
}

static bool is_spare(const struct space *space, int axis)
{
    return !space->extents[axis].count && space->typical[axis] == 1;
}

void space_split(struct space *space)
{
    for (int axis = 0; axis + 1 < AXES && is_spare(space, AXES - 1); axis++) {
        long long length = space->extents[axis].count ? 0 : row_length(space, axis);
        if (!length)
            continue;
        struct arena *arena = space->program->arena;
        space->point.body =
            node_with(arena, space->point.body, space_axes[AXES - 1], node_number(arena, 0));
        split(space, axis, length);
        settle_drop_unused(space->program, space->point.body);

        /* A loop that strides by the block now strides by a whole axis. */
        struct space opened = *space;
        opened.point.body = node_copy(arena, space->point.body);
        trim(&opened, opened.point.body);
        if (measure(&opened))
            *space = opened;
    }
}
