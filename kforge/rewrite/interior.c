/* Each comparison, min and max of integers is worked out at the middle of the space. If it keeps
 * that result on most of one axis, the interior shrinks to there and the result replaces it. */
#include "rewrite/interior.h"

#include "rewrite/effects.h"
#include "rewrite/loop.h"
#include "rewrite/print.h"
#include "rewrite/settle.h"

#include <limits.h>
#include <stdlib.h>

/* The loops around a node, innermost first. */
struct counter {
    const char *name;
    struct linear first, last;
    const struct counter *outer;
};

struct folding {
    const struct space *space;
    const struct program *program;
    struct interior interior;
    struct bindings middle, end;
};

static struct linear least_over(struct arena *arena, struct linear sum,
                                const struct counter *counter)
{
    for (; counter; counter = counter->outer)
        sum = linear_with(arena, sum, counter->name,
                          linear_factor(sum, counter->name) > 0 ? counter->first : counter->last);
    return sum;
}

/* Shrinks the interior until the slack is at least 0 everywhere in it. */
static bool demand(const struct folding *folding, struct interior *interior, struct linear slack,
                   const struct counter *counters)
{
    const struct space *space = folding->space;
    struct arena *arena = folding->program->arena;
    slack = least_over(arena, slack, counters);
    if (!slack.count)
        return slack.constant >= 0;
    int axis = 0;
    for (int i = 1; i < AXES; i++)
        if (llabs(linear_factor(slack, space_axes[i])) >
            llabs(linear_factor(slack, space_axes[axis])))
            axis = i;
    for (int i = 0; i < AXES; i++) {
        struct linear last = linear_add(arena, interior->high[i], -1, linear_number(1));
        if (i != axis)
            slack = linear_with(arena, slack, space_axes[i],
                                linear_factor(slack, space_axes[i]) > 0 ? interior->low[i] : last);
    }
    struct linear limit;
    if (!space_limit(space, &interior->point, slack, axis, &limit))
        return false;
    if (linear_factor(slack, space_axes[axis]) > 0)
        interior->low[axis] = space_choose(space, "max", interior->low[axis], limit);
    else
        interior->high[axis] = space_choose(space, "min", interior->high[axis], limit);
    long long length;
    return linear_value(folding->program,
                        linear_add(arena, interior->high[axis], -1, interior->low[axis]),
                        space->values, &length) &&
           3 * length >= 2 * space->typical[axis];
}

/* A side that wraps is not the number that it seems to be. */
static bool demand_exact(const struct folding *folding, struct interior *interior,
                         const struct node *side, bool is_unsigned, const struct counter *counters)
{
    const struct program *program = folding->program;
    struct linear value = linear_of(program, &interior->point, side);
    long long far;
    if (!linear_value(program, least_over(program->arena, value, counters), folding->end, &far) ||
        llabs(far) > INT_MAX)
        return false;
    /* A size is taken not to be negative. */
    return !is_unsigned ||
           (value.count &&
            space_is_uniform(folding->space, &interior->point, value, (struct strings){0})) ||
           demand(folding, interior, value, counters);
}

/* Gives a comparison's result at the middle, and keeps it so throughout the interior. For a min or
 * max, the comparison is whether its first operand is at least its second. */
static bool decide(struct folding *folding, const struct node *node, const struct counter *counters,
                   bool *result)
{
    const struct program *program = folding->program;
    struct interior trial = folding->interior;
    struct node *a = node->kids[0], *b = node->kids[1];
    bool ordered = node_is(node, NODE_BINARY, "< <= > >=");
    bool equality = node_is(node, NODE_BINARY, "== !=");
    struct node *test = node_new(program->arena, NODE_BINARY, ordered ? node->text : ">=", a, b);
    struct linear slack;
    long long middle;
    if (!effects_is_arithmetic(program, test) ||
        !space_slack(folding->space, &trial.point, test, true, &slack) ||
        !linear_value(program, least_over(program->arena, slack, counters), folding->middle,
                      &middle))
        return false;
    *result = middle >= 0;
    test->text = equality && *result ? ">" : test->text;
    space_slack(folding->space, &trial.point, test, *result, &slack);
    slack.constant += node->kind == NODE_CALL && !*result; /* at a tie, either operand will do */
    bool is_unsigned = value_kind(program, &trial.point, a) == NUMBER_UNSIGNED ||
                       value_kind(program, &trial.point, b) == NUMBER_UNSIGNED;
    if (!demand(folding, &trial, slack, counters) ||
        !demand_exact(folding, &trial, a, is_unsigned, counters) ||
        !demand_exact(folding, &trial, b, is_unsigned, counters))
        return false;
    folding->interior = trial;
    *result = equality ? *node->text == '!' : *result;
    return true;
}

static bool is_decided(const struct folding *folding, const struct node *node, bool *truth)
{
    if (node->kind == NODE_NAME)
        node = value_inline(folding->program, &folding->interior.point, node);
    if (node->kind == NODE_CAST && text_equal(node->type, "bool"))
        node = node->kids[0];
    *truth = node_is(node, NODE_LITERAL, "1");
    return node_is(node, NODE_LITERAL, "0 1");
}

static bool is_test(const struct node *node)
{
    return node_is(node, NODE_BINARY, "< <= > >= == != && ||") || node_is(node, NODE_PREFIX, "!");
}

/* Replaces a choice by one of its operands, if that needs no conversion or a known one. */
static void take(const struct folding *folding, struct node *node, struct node *operand)
{
    const struct program *program = folding->program;
    enum number kind = value_kind(program, &folding->interior.point, node);
    if (kind != NUMBER_OTHER && kind == value_kind(program, &folding->interior.point, operand))
        *node = *operand;
    else if (kind == NUMBER_FLOAT || kind == NUMBER_DOUBLE)
        *node = *node_cast(program->arena, kind == NUMBER_FLOAT ? "float" : "double", operand);
}

static void simplify_logic(const struct folding *folding, struct node *node)
{
    bool decisive = *node->text == '|', truth;
    for (int side = 0; side < 2; side++) {
        struct node *other = node->kids[!side];
        if (!is_decided(folding, node->kids[side], &truth))
            continue;
        bool other_truth;
        if (truth == decisive && (!side || effects_is_pure(folding->program, other)))
            *node = *node_number(folding->program->arena, truth);
        else if (truth != decisive && is_decided(folding, other, &other_truth))
            *node = *node_number(folding->program->arena, other_truth);
        else if (truth != decisive && is_test(other))
            *node = *other;
        else
            continue;
        return;
    }
}

static void fold(struct folding *folding, struct node *node, const struct counter *counters);

static bool is_extremum(const struct program *program, const struct node *node)
{
    return node_is(node, NODE_CALL, "min max std::min std::max ::min ::max") && node->count == 2 &&
           !program_function(program, node->text);
}

static void fold_loop(struct folding *folding, struct node *node, const struct counter *counters)
{
    const struct program *program = folding->program;
    const struct function *point = &folding->interior.point;
    struct counted loop;
    if (counted_read(program, point, node, &loop)) {
        fold(folding, loop.start, counters);
        fold(folding, loop.bound, counters);
        loop_count_from_zero(program, point, node);
    }
    struct counter counter = {.outer = counters};
    struct linear step;
    if (counted_read(program, point, node, &loop) && loop.declares &&
        value_kind(program, point, loop.start) < NUMBER_FLOAT &&
        value_kind(program, point, loop.bound) < NUMBER_FLOAT) {
        step = linear_of(program, point, loop.step);
        counter.name = !step.count && step.constant > 0 ? loop.counter : NULL;
        counter.first = linear_of(program, point, loop.start);
        counter.last = linear_of(program, point, loop.bound);
        counter.last.constant -= !loop.inclusive;
    }
    fold(folding, node->kids[FOR_BODY], counter.name ? &counter : counters);
}

static void fold_block(struct folding *folding, struct node *block, const struct counter *counters)
{
    struct arena *arena = folding->program->arena;
    for (size_t i = 0; i < block->count;) {
        struct node *node = block->kids[i];
        bool truth;
        fold(folding, node->kind == NODE_IF ? node->kids[0] : node, counters);
        if (node->kind == NODE_IF && is_decided(folding, node->kids[0], &truth)) {
            const struct node *branch = node->kids[truth ? 1 : 2];
            node_remove(arena, block, i);
            for (size_t at = branch->count; at--;)
                node_insert(arena, block, i, branch->kids[at]);
            continue;
        }
        for (size_t at = 1; node->kind == NODE_IF && at < node->count; at++)
            fold(folding, node->kids[at], counters);
        i++;
    }
}

static void fold(struct folding *folding, struct node *node, const struct counter *counters)
{
    if (node->kind == NODE_BLOCK || node->kind == NODE_FOR) {
        (node->kind == NODE_FOR ? fold_loop : fold_block)(folding, node, counters);
        return;
    }
    for (size_t i = 0; i < node->count; i++)
        fold(folding, node->kids[i], counters);
    bool truth;
    if (node_is(node, NODE_BINARY, "< <= > >= == !=") && decide(folding, node, counters, &truth))
        *node = *node_number(folding->program->arena, truth);
    else if (node_is(node, NODE_BINARY, "&& ||"))
        simplify_logic(folding, node);
    else if (node_is(node, NODE_PREFIX, "!") && is_decided(folding, node->kids[0], &truth))
        *node = *node_number(folding->program->arena, !truth);
    else if (node->kind == NODE_CHOICE && is_decided(folding, node->kids[0], &truth))
        take(folding, node, node->kids[truth ? 1 : 2]);
    else if (is_extremum(folding->program, node) && decide(folding, node, counters, &truth))
        take(folding, node, node->kids[truth == word_within(node->text, "min")]);
}

struct interior interior_find(const struct space *space)
{
    const struct program *program = space->program;
    struct arena *arena = program->arena;
    struct folding folding = {.space = space, .program = program, .interior.point = space->point};
    for (size_t i = 0; i < space->values.count; i++) {
        struct binding value = space->values.items[i];
        bindings_add(arena, &folding.middle, value.name, value.value);
        bindings_add(arena, &folding.end, value.name, value.value);
    }
    for (int axis = 0; axis < AXES; axis++) {
        folding.interior.high[axis] = space->extents[axis];
        bindings_add(arena, &folding.middle, space_axes[axis], space->typical[axis] / 2);
        bindings_add(arena, &folding.end, space_axes[axis], space->typical[axis]);
    }
    struct node *body = folding.interior.point.body = node_copy(arena, space->point.body);
    fold(&folding, body, NULL);
    settle_drop_unused(program, body);
    return folding.interior;
}
