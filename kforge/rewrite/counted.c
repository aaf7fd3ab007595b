#include "rewrite/counted.h"

#include "rewrite/effects.h"
#include "rewrite/value.h"

static bool read_start(struct node *start, struct counted *counted)
{
    counted->declares = start->kind == NODE_DECLARE;
    if (!counted->declares &&
        !(node_is(start, NODE_ASSIGN, "=") && start->kids[0]->kind == NODE_NAME))
        return false;
    counted->counter = counted->declares ? start->text : start->kids[0]->text;
    counted->start = start->kids[!counted->declares];
    return counted->start->kind != NODE_EMPTY;
}

static bool read_test(struct node *test, struct counted *counted)
{
    bool reversed = node_is(test, NODE_BINARY, "> >=");
    if (!reversed && !node_is(test, NODE_BINARY, "< <="))
        return false;
    counted->bound = test->kids[!reversed];
    counted->inclusive = text_ends(test->text, "=");
    return node_is(test->kids[reversed], NODE_NAME, counted->counter);
}

static bool read_step(struct arena *arena, struct node *step, struct counted *counted)
{
    if (!step->count || !node_is(step->kids[0], NODE_NAME, counted->counter))
        return false;
    if (text_equal(step->text, "++"))
        counted->step = node_number(arena, 1);
    else if (node_is(step, NODE_ASSIGN, "+="))
        counted->step = step->kids[1];
    else if (node_is(step, NODE_ASSIGN, "=") && node_is(step->kids[1], NODE_BINARY, "+") &&
             node_is(step->kids[1]->kids[0], NODE_NAME, counted->counter))
        counted->step = step->kids[1]->kids[1];
    return counted->step != NULL;
}

static bool changes_a_name(const struct program *program, const struct node *piece,
                           const struct node *expression)
{
    struct nodes names = node_find(program->arena, expression, NODE_NAME);
    for (size_t i = 0; i < names.count; i++)
        if (effects_changes(program, piece, names.items[i]->text))
            return true;
    return false;
}

static bool is_invariant(const struct program *program, const struct function *function,
                         const struct node *loop, const struct node *expression)
{
    if (changes_a_name(program, loop, expression))
        return false;
    struct accesses read = effects_accesses(program, function, expression);
    for (size_t i = 0; i < read.count; i++)
        if (effects_write_to(effects_accesses(program, function, loop), read.items[i].root))
            return false;
    return effects_is_pure(program, expression);
}

bool counted_read(const struct program *program, const struct function *function, struct node *loop,
                  struct counted *counted)
{
    if (loop->kind != NODE_FOR)
        return false;
    *counted = (struct counted){.loop = loop, .body = loop->kids[FOR_BODY]};
    return read_start(loop->kids[FOR_START], counted) && read_test(loop->kids[FOR_TEST], counted) &&
           read_step(program->arena, loop->kids[FOR_STEP], counted) &&
           value_kind(program, function, node_name(program->arena, counted->counter)) <
               NUMBER_FLOAT &&
           !effects_changes(program, counted->body, counted->counter) &&
           !changes_a_name(program, counted->body, counted->start) &&
           !effects_leaves(counted->body) &&
           is_invariant(program, function, loop, counted->bound) &&
           is_invariant(program, function, loop, counted->step);
}

bool counted_trips(const struct program *program, const struct function *function,
                   const struct counted *counted, struct bindings names, long long *trips)
{
    long long start, bound, step;
    if (!value_of(program, value_inline(program, function, counted->start), names, &start) ||
        !value_of(program, value_inline(program, function, counted->bound), names, &bound) ||
        !value_of(program, value_inline(program, function, counted->step), names, &step) ||
        step < 1)
        return false;
    long long span = bound + counted->inclusive - start;
    *trips = span > 0 ? (span + step - 1) / step : 0;
    return true;
}
