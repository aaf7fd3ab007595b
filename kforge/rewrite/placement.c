#include "rewrite/placement.h"

#include "rewrite/effects.h"
#include "rewrite/omp.h"
#include "rewrite/origin.h"

#include <string.h>

enum {
    SHORTEST_LEVEL = 8,   /* an innermost loop with fewer rounds stays in its thread */
    LEAST_WORK = 256,     /* of a loop that nobody marked, to be worth a launch of its own */
    LAUNCH_WORK = 100,    /* what a launch costs, in operations of one GPU thread */
    THREAD_SLOWNESS = 20, /* of one GPU thread beside a processor */
};

struct tally {
    double serial, parallel;
};

static bool is_for_host(const struct placement *placement, const struct node *piece)
{
    const struct program *program = placement->program;
    struct nodes all = node_all(program->arena, piece);
    for (struct node **at = all.items; at < all.items + all.count; at++) {
        const struct node *node = *at;
        const struct function *callee =
            node->kind == NODE_CALL ? program_function(program, node->text) : NULL;
        bool named = node->kind == NODE_NAME || node->kind == NODE_DECLARE;
        if ((named && strings_has(placement->residents, node->text)) ||
            (callee && strchr(callee->source, '[')) ||
            (node->kind == NODE_CALL && !effects_is_pure_call(program, node)))
            return false;
    }
    return !effects_accesses(program, placement->entry, piece).count;
}

static enum place place_of_array(const struct placement *placement, const struct node *array)
{
    const struct program *program = placement->program;
    const struct node *values = array->kids[0], *body = placement->entry->body;
    bool steady =
        values->kind == NODE_LIST && is_for_host(placement, values) &&
        (word_within(array->type, "const") ||
         !effects_write_to(effects_accesses(program, placement->entry, body), array->text));
    struct nodes names = node_find(program->arena, array, NODE_NAME);
    for (size_t i = 0; i < names.count; i++)
        steady = steady && !effects_changes(program, body, names.items[i]->text);
    if (steady)
        return PLACE_TABLE;
    bool zeroed = values->kind == NODE_LIST && values->count == 1 &&
                  node_is(values->kids[0], NODE_LITERAL, "0 0.0 0.f 0.0f");
    return array->count == 2 && array->kids[1]->kind != NODE_EMPTY &&
                   !word_within(array->type, "static") && is_for_host(placement, array->kids[1]) &&
                   (zeroed || values->kind == NODE_EMPTY)
               ? PLACE_MEMORY
               : PLACE_NONE;
}

static bool has_host_arguments(const struct placement *placement, const struct node *call)
{
    for (size_t i = 0; i < call->count; i++)
        if (!is_for_host(placement, call->kids[i]))
            return false;
    return true;
}

static bool is_queued(const struct placement *placement, const struct node *statement)
{
    const struct node *call = statement->kind == NODE_EXPRESSION ? statement->kids[0] : statement;
    if (!node_is(call, NODE_CALL, "memset memcpy free") ||
        call->count != (text_equal(call->text, "free") ? 1 : 3))
        return false;
    for (size_t i = 0; i < (text_equal(call->text, "memcpy") ? 2 : 1); i++)
        if (!effects_base(placement->program, placement->entry, call->kids[i]))
            return false;
    return has_host_arguments(placement, call);
}

static bool read_grid(const struct placement *placement, struct node *loop, struct nest *nest)
{
    const struct program *program = placement->program;
    if (!nest_read(program, placement->entry, loop, NEST_DEEPEST, nest) ||
        !is_for_host(placement, node_block(program->arena, loop, 0, FOR_BODY)))
        return false;
    for (size_t i = 1; i < nest->depth; i++)
        if (!is_for_host(placement,
                         node_block(program->arena, nest->levels[i].counted.loop, 0, FOR_BODY)))
            nest->depth = i;
    while (nest->depth > 1 && level_is_short(&nest->levels[nest->depth - 1], SHORTEST_LEVEL))
        nest->depth--;
    if (omp_has(loop, OMP_THREADS))
        return true;
    /* Marked loops further in, or any inside a loop of few rounds, have more to spread. */
    const struct level *last = &nest->levels[nest->depth - 1];
    return !omp_within(last->counted.body, OMP_THREADS) && !level_is_short(last, SHORTEST_LEVEL) &&
           nest_work(program, placement->entry, loop) >= LEAST_WORK;
}

static bool holds_launches(const struct placement *placement, const struct node *node)
{
    struct nest nest;
    for (size_t i = 0; i < node->count; i++) {
        struct node *kid = node->kids[i];
        if (kid->kind >= NODE_BLOCK &&
            (is_queued(placement, kid) || origin_allocation(kid) ||
             read_grid(placement, kid, &nest) || holds_launches(placement, kid)))
            return true;
    }
    return false;
}

static bool has_host_head(const struct placement *placement, const struct node *node)
{
    for (size_t i = 0; i < node->count && node->kind != NODE_BLOCK; i++)
        if (node->kids[i]->kind != NODE_BLOCK && !is_for_host(placement, node->kids[i]))
            return false;
    return true;
}

/* A pointer to a variable would outlive the kernel that holds it, or lead to the host. */
static bool keeps_an_address(const struct node *node)
{
    bool keeps = false;
    for (size_t i = 0; !keeps && i < node->count; i++)
        keeps = (node->kind != NODE_CALL && node_is(node->kids[i], NODE_PREFIX, "&") &&
                 node->kids[i]->kids[0]->kind == NODE_NAME) ||
                keeps_an_address(node->kids[i]);
    return keeps;
}

enum place placement_of(const struct placement *placement, struct node *statement,
                        struct nest *nest)
{
    const struct node *allocation = origin_allocation(statement);
    if (allocation)
        return has_host_arguments(placement, allocation) &&
                       !strings_has(placement->residents, statement->text)
                   ? PLACE_MEMORY
                   : PLACE_NONE;
    if (statement->kind == NODE_DECLARE && statement->count > 1)
        return place_of_array(placement, statement);
    if (is_queued(placement, statement))
        return PLACE_QUEUE;
    if (read_grid(placement, statement, nest))
        return PLACE_GRID;
    if (has_host_head(placement, statement) && statement->kind != NODE_DECLARE &&
        (holds_launches(placement, statement) ||
         (statement->kind != NODE_JUMP && effects_jumps(statement))))
        return PLACE_AROUND;
    if (keeps_an_address(statement))
        return PLACE_NONE;
    if (is_for_host(placement, statement))
        return PLACE_HOST;
    return effects_jumps(statement) ? PLACE_NONE : PLACE_THREAD;
}

/* What the statement declares for those after it, and what it changes of those before it. */
static bool add_residents(struct placement *placement, const struct node *statement)
{
    const struct program *program = placement->program;
    struct nodes own = node_find(program->arena, statement, NODE_DECLARE);
    struct nodes all = node_all(program->arena, statement);
    for (struct node **at = all.items; at < all.items + all.count; at++) {
        const char *name = (*at)->text;
        bool declares = *at == statement && statement->kind == NODE_DECLARE;
        if (!declares && ((*at)->kind != NODE_NAME || !effects_changes(program, statement, name)))
            continue;
        const struct node *variable = function_variable(program, placement->entry, name);
        if (!variable || function_param(placement->entry, name))
            return false;
        if ((declares || !nodes_has(own, variable)) && !strings_has(placement->residents, name))
            strings_add(program->arena, &placement->residents, name);
    }
    return true;
}

static bool frees(const struct node *block, const char *name)
{
    for (size_t i = 0; i < block->count; i++)
        if (block->kids[i]->kind == NODE_EXPRESSION &&
            node_is(block->kids[i]->kids[0], NODE_CALL, "free") && node_uses(block->kids[i], name))
            return true;
    return false;
}

static bool visit(struct placement *placement, struct node *block, double runs,
                  struct tally *tally);

static bool visit_inside(struct placement *placement, struct node *statement, double runs,
                         struct tally *tally)
{
    if (statement->kind == NODE_BLOCK)
        return visit(placement, statement, runs, tally);
    long long trips = nest_trips(placement->program, placement->entry, statement, VALUES_TYPICAL);
    for (size_t i = 0; i < statement->count; i++)
        if (statement->kids[i]->kind == NODE_BLOCK &&
            !visit(placement, statement->kids[i], trips > 0 ? runs * (double)trips : runs, tally))
            return false;
    return true;
}

static bool visit(struct placement *placement, struct node *block, double runs, struct tally *tally)
{
    for (size_t i = 0; i < block->count; i++) {
        struct node *statement = block->kids[i];
        struct nest nest;
        enum place place = placement_of(placement, statement, &nest);
        bool launched = place == PLACE_GRID || place == PLACE_THREAD;
        /* Memory lasts as long as the block that declares it. */
        bool outlives = origin_allocation(statement) && block != placement->entry->body &&
                        !frees(block, statement->text);
        if (place == PLACE_NONE || outlives || (launched && !add_residents(placement, statement)) ||
            (place == PLACE_AROUND && !visit_inside(placement, statement, runs, tally)))
            return false;
        if (!launched)
            continue;
        double work = runs * nest_work(placement->program, placement->entry, statement);
        *(place == PLACE_GRID ? &tally->parallel : &tally->serial) += work;
        tally->serial += runs > 1 ? runs * LAUNCH_WORK : 0;
    }
    return true;
}

bool placement_find(struct placement *placement)
{
    struct tally tally;
    size_t known;
    do {
        known = placement->residents.count;
        tally = (struct tally){0};
        if (!visit(placement, placement->entry->body, 1, &tally))
            return false;
    } while (known < placement->residents.count);
    return tally.parallel > tally.serial * THREAD_SLOWNESS;
}
