#include "rewrite/loop.h"

#include "rewrite/effects.h"
#include "rewrite/linear.h"
#include "rewrite/print.h"
#include "rewrite/value.h"

enum { MOST_TRIPS = 31, MOST_COPIES = 64 };

/* The trips, if the loop steps by 1 and their number is a constant. */
static long long trips_of(const struct program *program, const struct function *function,
                          struct node *node, struct counted *loop, struct linear *start)
{
    if (!counted_read(program, function, node, loop) || !loop->declares ||
        value_kind(program, function, loop->start) >= NUMBER_FLOAT ||
        value_kind(program, function, loop->bound) >= NUMBER_FLOAT)
        return 0;
    *start = linear_of(program, function, loop->start);
    struct linear step = linear_of(program, function, loop->step);
    struct linear span =
        linear_add(program->arena, linear_of(program, function, loop->bound), -1, *start);
    return span.count || step.count || step.constant != 1 ? 0 : span.constant + loop->inclusive;
}

bool loop_range(const struct program *program, const struct function *function, struct node *loop,
                struct range *range)
{
    struct counted counted;
    struct linear start;
    long long trips = trips_of(program, function, loop, &counted, &start);
    if (trips < 1 || start.count)
        return false;
    *range = (struct range){counted.counter, start.constant, trips};
    return true;
}

/* More than MOST_COPIES for what is not short. */
static long long copies(const struct program *program, const struct function *function,
                        struct node *node)
{
    long long most = 1;
    for (size_t i = 0; i < node->count; i++) {
        long long inner = copies(program, function, node->kids[i]);
        most = inner > most ? inner : most;
    }
    if (node->kind != NODE_FOR && node->kind != NODE_DO)
        return most;
    struct range range;
    bool few = most <= MOST_COPIES && loop_range(program, function, node, &range) &&
               range.trips <= MOST_TRIPS;
    return few ? most * range.trips : MOST_COPIES + 1;
}

bool loop_is_short(const struct program *program, const struct function *function,
                   struct node *loop, struct range *range)
{
    return loop_range(program, function, loop, range) &&
           copies(program, function, loop) <= MOST_COPIES;
}

static struct node *new_loop(const struct program *program, const char *counter, long long trips,
                             struct node *body)
{
    struct node *loop = program_statement(program, "for (int %s = 0; %s < %lld; %s++) {}", counter,
                                          counter, trips, counter);
    loop->kids[FOR_BODY] = body;
    return loop;
}

static const char *name_after(const struct program *program, const struct function *function,
                              const char *counter, const char *ending)
{
    return function_fresh_name(program, function,
                               arena_printf(program->arena, "%s_%s", counter, ending));
}

void loop_count_from_zero(const struct program *program, const struct function *function,
                          struct node *loop)
{
    struct arena *arena = program->arena;
    struct counted counted;
    struct linear start;
    long long trips = trips_of(program, function, loop, &counted, &start);
    if (trips < 1 || !start.count || !effects_is_arithmetic(program, counted.start) ||
        value_kind(program, function, loop->kids[FOR_TEST]->kids[0]) == NUMBER_UNSIGNED ||
        value_kind(program, function, loop->kids[FOR_TEST]->kids[1]) == NUMBER_UNSIGNED)
        return;
    const char *turn = name_after(program, function, counted.counter, "turn");
    struct node *counter = loop->kids[FOR_START];
    counter->kids[0] = node_new(arena, NODE_BINARY, "+", counted.start, node_name(arena, turn));
    node_insert(arena, counted.body, 0, counter);
    *loop = *new_loop(program, turn, trips, counted.body);
}

void loop_strip(const struct program *program, const struct function *function, struct node *loop,
                struct range range, long long width)
{
    struct arena *arena = program->arena;
    const char *strip = name_after(program, function, range.counter, "strip");
    const char *part = name_after(program, function, range.counter, "part");
    struct node *counter = loop->kids[FOR_START], *body = loop->kids[FOR_BODY];
    counter->kids[0] =
        program_expression(program, range.first ? "%s * %lld + %s + %lld" : "%s * %lld + %s", strip,
                           width, part, range.first);
    node_insert(arena, body, 0, counter);
    *loop = *new_loop(program, strip, range.trips / width,
                      node_new(arena, NODE_BLOCK, "", new_loop(program, part, width, body), NULL));
}
