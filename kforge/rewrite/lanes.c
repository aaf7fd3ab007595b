#include "rewrite/lanes.h"

#include "rewrite/effects.h"
#include "rewrite/loop.h"
#include "rewrite/print.h"
#include "rewrite/promise.h"
#include "rewrite/total.h"

#include <limits.h>
#include <stdlib.h>

enum { FEWEST_TRIPS = 32 };

/* One access to a buffer, and where it stands. */
struct use {
    struct access access;
    const struct node *loop; /* the shared one around it, or NULL */
    const char *pattern;     /* in such a loop: says which lane takes which element */
    size_t statement;        /* counts up in the order of the source */
    bool repeated;           /* a loop that is not shared is around it */
};

struct finding {
    const struct space *space;
    const struct program *program;
    const struct function *point;
    struct lanes lanes;
    struct use *uses;
    size_t use_count, statements;
    size_t last_loop; /* the statement that is the last shared loop */
    bool failed;
};

static bool has_plain_calls(const struct program *program, const struct node *piece)
{
    if (piece->kind == NODE_EXPRESSION && piece->kids[0]->kind == NODE_CALL &&
        word_among(piece->kids[0]->text, "atomicAdd atomicMin atomicMax"))
        piece = piece->kids[0];
    else if (piece->kind == NODE_CALL && !effects_is_pure_call(program, piece))
        return false;
    for (size_t i = 0; i < piece->count; i++)
        if (!has_plain_calls(program, piece->kids[i]))
            return false;
    return true;
}

static bool find_totals(const struct finding *finding, const struct counted *loop,
                        struct shared_loop shared)
{
    const struct program *program = finding->program;
    struct arena *arena = program->arena;
    struct nodes inside = node_find(arena, loop->loop, NODE_DECLARE);
    struct nodes all = node_find(
        arena, node_new(arena, NODE_BLOCK, "", finding->point->params, finding->point->body),
        NODE_DECLARE);
    struct accesses accesses = effects_accesses(program, finding->point, loop->body);
    const struct node *body =
        totals_take_places(program, finding->point, loop->body, loop->counter, shared.places);
    for (size_t i = 0; i < all.count; i++) {
        const struct node *variable = all.items[i];
        if (nodes_has(inside, variable) && node_mentions(shared.places, variable->text))
            return false;
        if (nodes_has(inside, variable))
            continue;
        if (variable->count > 1 && !function_param(finding->point, variable->text) &&
            effects_write_to(accesses, variable->text))
            return false;
        if (effects_changes(program, body, variable->text) &&
            !totals_add(program, finding->point, body, variable, shared.totals))
            return false;
    }
    return true;
}

/* NULL unless no two turns can mean the same element. */
static const char *pattern_of(const struct finding *finding, const struct counted *loop,
                              const struct node *element)
{
    const struct program *program = finding->program;
    struct arena *arena = program->arena;
    struct linear address = linear_of_address(program, finding->point, element);
    long long factor = linear_factor(address, loop->counter), reach = 0;
    struct linear rest = linear_with(arena, address, loop->counter, linear_number(0));
    struct nodes inner = node_find(arena, loop->body, NODE_FOR);
    for (size_t i = 0; i < inner.count; i++) {
        struct range range;
        if (!loop_range(program, finding->point, inner.items[i], &range))
            continue;
        reach += llabs(linear_factor(rest, range.counter)) * (range.trips - 1);
        rest = linear_with(arena, rest, range.counter, linear_number(range.first));
    }
    struct strings steady = {0};
    for (int axis = 0; axis < AXES; axis++)
        strings_add(arena, &steady, space_axes[axis]);
    if (llabs(factor) <= reach || !space_is_uniform(finding->space, finding->point, rest, steady))
        return NULL;
    const struct node *parts[] = {loop->start, loop->bound, loop->step};
    const char *text = arena_printf(arena, "%s %lld %lld %d", linear_text(arena, rest, false),
                                    factor, reach, loop->inclusive);
    for (size_t i = 0; i < COUNT_OF(parts); i++) {
        struct linear part = linear_of(program, finding->point, parts[i]);
        if (!space_is_uniform(finding->space, finding->point, part, steady))
            return NULL;
        text = arena_printf(arena, "%s; %s", text, linear_text(arena, part, false));
    }
    return text;
}

/* Says whether the piece writes to a buffer. */
static bool note_uses(struct finding *finding, const struct node *piece, const struct counted *loop,
                      bool repeated)
{
    struct accesses all = effects_accesses(finding->program, finding->point, piece);
    bool writes = false;
    finding->statements++;
    for (const struct access *at = all.items; at < all.items + all.count; at++) {
        finding->failed |= !at->root;
        if (!at->root || !function_param(finding->point, at->root))
            continue;
        writes |= at->writes;
        bool element = loop && !at->escapes && !at->atomic;
        APPEND(finding->program->arena, finding->uses, finding->use_count,
               (struct use){*at, loop ? loop->loop : NULL,
                            element ? pattern_of(finding, loop, at->node) : NULL,
                            finding->statements, repeated});
    }
    return writes;
}

static bool writes_apart(const struct finding *finding, const struct counted *loop)
{
    struct accesses all = effects_accesses(finding->program, finding->point, loop->body);
    for (const struct access *at = all.items; at < all.items + all.count; at++)
        if (at->writes && !at->atomic && at->root && function_param(finding->point, at->root) &&
            !pattern_of(finding, loop, at->node))
            return false;
    return true;
}

static bool share(struct finding *finding, struct node *node, bool repeated)
{
    const struct program *program = finding->program;
    struct shared_loop shared = {node, node_block(program->arena, node, 0, 0),
                                 node_block(program->arena, node, 0, 0)};
    struct counted loop;
    long long trips = FEWEST_TRIPS;
    if (!counted_read(program, finding->point, node, &loop) || !loop.declares ||
        !value_is_integer_type(program, node->kids[FOR_START]->type) ||
        !effects_is_pure(program, loop.start))
        return false;
    (void)counted_trips(program, finding->point, &loop, finding->space->values, &trips);
    if (trips < FEWEST_TRIPS || !find_totals(finding, &loop, shared) ||
        !writes_apart(finding, &loop))
        return false;
    note_uses(finding, node, &loop, repeated);
    finding->last_loop = finding->statements;
    APPEND(program->arena, finding->lanes.loops, finding->lanes.count, shared);
    return true;
}

static bool changes_a_variable(const struct finding *finding, const struct node *piece)
{
    struct nodes names = node_find(finding->program->arena, piece, NODE_NAME);
    for (size_t i = 0; i < names.count; i++)
        if (effects_changes(finding->program, piece, names.items[i]->text))
            return true;
    return false;
}

static void visit(struct finding *finding, struct node *node, bool repeated)
{
    if (node->kind == NODE_FOR && share(finding, node, repeated))
        return;
    bool loop = node->kind == NODE_FOR || node->kind == NODE_DO;
    if (loop || node->kind == NODE_BLOCK || node->kind == NODE_IF) {
        for (size_t i = 0; i < node->count; i++)
            visit(finding, node->kids[i], repeated || loop);
    } else if (note_uses(finding, node, NULL, repeated)) {
        finding->failed |= node->kind != NODE_EXPRESSION || changes_a_variable(finding, node);
        APPEND(finding->program->arena, finding->lanes.stores.items, finding->lanes.stores.count,
               node);
    }
}

/* Whether the last shared loop ends in a merge, which no way to the store goes around. */
static bool follows_a_merge(const struct finding *finding, const struct use *write)
{
    struct arena *arena = finding->program->arena;
    const struct shared_loop *last = &finding->lanes.loops[finding->lanes.count - 1];
    struct nodes blocks = node_find(arena, finding->point->body, NODE_BLOCK);
    for (struct node **block = blocks.items; block < blocks.items + blocks.count; block++)
        if (nodes_has((struct nodes){(*block)->kids, (*block)->count}, last->loop))
            return last->totals->count && finding->last_loop < write->statement &&
                   nodes_has(node_all(arena, *block), write->access.node);
    return false;
}

/* Whether the two are in the same order whichever lanes make them. */
static bool keep_order(const struct finding *finding, const struct use *write,
                       const struct use *other)
{
    if (write->access.atomic && other->access.atomic)
        return true;
    if (write->loop)
        return other->pattern && write->pattern && text_equal(write->pattern, other->pattern);
    if (other->access.writes || other->statement == write->statement)
        return !other->loop;
    /* Lanes do not see the first one's store, and a merge must have waited for their reads. */
    return other->statement < write->statement && !write->repeated &&
           follows_a_merge(finding, write);
}

struct lanes lanes_find(const struct space *space, const struct function *point)
{
    struct finding finding = {.space = space, .program = space->program, .point = point};
    visit(&finding, point->body, false);
    bool safe =
        !finding.failed && finding.lanes.count && has_plain_calls(space->program, point->body);
    const struct use *end = finding.uses + finding.use_count;
    for (const struct use *write = finding.uses; safe && write < end; write++) {
        if (!write->access.writes)
            continue;
        safe = promise_is_restricted(point, write->access.root);
        for (const struct use *other = finding.uses; safe && other < end; other++) {
            if (!text_equal(write->access.root, other->access.root))
                continue;
            safe = keep_order(&finding, write, other);
            finding.lanes.paired |= write->pattern && write->loop != other->loop;
        }
    }
    struct nodes top = {point->body->kids, point->body->count};
    finding.lanes.level = !effects_jumps(point->body);
    for (size_t i = 0; i < finding.lanes.count; i++)
        finding.lanes.level &= nodes_has(top, finding.lanes.loops[i].loop);
    return safe ? finding.lanes : (struct lanes){0};
}

static struct node *guarded(const struct program *program, const char *test, struct node *statement)
{
    struct node *guard = program_statement(program, "if (%s) {}", test);
    node_add(program->arena, guard->kids[1], statement);
    return guard;
}

static void share_loop(const struct program *program, const struct function *point,
                       struct shared_loop shared, struct sharing sharing)
{
    struct arena *arena = program->arena;
    struct counted counted;
    (void)counted_read(program, point, shared.loop, &counted);
    const char *times = node_is(counted.step, NODE_LITERAL, "1")
                            ? ""
                            : arena_printf(arena, " * %s", print_operand(arena, counted.step));
    struct node *own = program_expression(program, "kf_lane%s", times);
    struct node *loop = node_new(arena, NODE_FOR, "", NULL, NULL);
    *loop = *shared.loop;
    loop->kids[FOR_START]->kids[0] = node_is(counted.start, NODE_LITERAL, "0")
                                         ? own
                                         : node_new(arena, NODE_BINARY, "+", counted.start, own);
    loop->kids[FOR_STEP] =
        program_expression(program, "%s += %s%s", counted.counter, sharing.count, times);

    struct node *block = node_new(
        arena, NODE_BLOCK, "", sharing.guard ? guarded(program, sharing.guard, loop) : loop, NULL);
    /* Of the lanes that hold the extreme, the one that saw it first gives the place. */
    for (size_t i = 0; i < shared.places->count; i++) {
        const struct node *place = shared.places->kids[i];
        const char *extreme = place->kids[0]->text;
        node_add(arena, block,
                 program_statement(program, "if (%s, kforge_%s>(%s) %c %s) %s = %d;", sharing.merge,
                                   place->type, extreme, text_equal(place->type, "max") ? '>' : '<',
                                   extreme, place->text, INT_MAX));
        node_add(arena, block,
                 program_statement(program, "%s = %s, kforge_min>(%s);", place->text, sharing.merge,
                                   place->text));
    }
    for (size_t i = 0; i < shared.totals->count; i++) {
        const char *name = shared.totals->kids[i]->text, *kind = shared.totals->kids[i]->type;
        if (word_among(kind, "sum product"))
            node_insert(arena, block, 0,
                        program_statement(program, "if (kf_lane) %s = %d;", name, *kind == 'p'));
        node_add(arena, block,
                 program_statement(program, "%s = %s, kforge_%s>(%s);", name, sharing.merge, kind,
                                   name));
    }
    *shared.loop = *block;
}

void lanes_share(const struct program *program, const struct function *point, struct lanes lanes,
                 struct sharing sharing)
{
    struct arena *arena = program->arena;
    const char *first =
        sharing.guard ? arena_printf(arena, "%s && !kf_lane", sharing.guard) : "!kf_lane";
    for (size_t i = 0; i < lanes.count; i++)
        share_loop(program, point, lanes.loops[i], sharing);
    for (size_t i = 0; i < lanes.stores.count; i++)
        *lanes.stores.items[i] = *guarded(program, first, node_copy(arena, lanes.stores.items[i]));
}
