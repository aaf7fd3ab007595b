#include "rewrite/nest.h"

#include "rewrite/effects.h"
#include "rewrite/omp.h"
#include "rewrite/print.h"
#include "rewrite/subscript.h"

#include <math.h>

enum { UNKNOWN_TRIPS = 64, CALL_WORK = 20 };

bool nest_is_simple(const struct program *program, const struct node *piece)
{
    struct nodes calls = node_find(program->arena, piece, NODE_CALL);
    for (size_t i = 0; i < calls.count; i++)
        if (!effects_is_pure_call(program, calls.items[i]))
            return false;
    return !omp_within(piece, OMP_ATOMIC) && !omp_within(piece, OMP_CRITICAL);
}

static long long trips_of(const struct program *program, const struct function *entry,
                          const struct counted *counted, enum certainty certainty)
{
    /* The largest sizes need not give the most rounds to a loop that starts from one of them. */
    struct node *start = value_inline(program, entry, counted->start);
    struct bindings names = value_scalars(program, certainty);
    long long trips;
    if (certainty == VALUES_LARGEST &&
        !value_of(program, start, value_scalars(program, VALUES_CERTAIN), &trips))
        return -1;
    return counted_trips(program, entry, counted, names, &trips) ? trips : -1;
}

long long nest_trips(const struct program *program, const struct function *entry, struct node *loop,
                     enum certainty certainty)
{
    struct counted counted;
    return counted_read(program, entry, loop, &counted)
               ? trips_of(program, entry, &counted, certainty)
               : -1;
}

static bool read_level(const struct program *program, const struct function *entry,
                       struct node *loop, struct level *level, struct reductions *reductions)
{
    if (!counted_read(program, entry, loop, &level->counted) || !level->counted.declares)
        return false;
    level->type = value_plain_type(program, loop->kids[FOR_START]->type);
    for (enum certainty certainty = 0; certainty < VALUES_COUNT; certainty++)
        level->trips[certainty] = trips_of(program, entry, &level->counted, certainty);
    return value_is_integer_type(program, level->type) &&
           effects_is_pure(program, level->counted.start) &&
           value_kind(program, entry, level->counted.start) < NUMBER_FLOAT &&
           value_kind(program, entry, level->counted.bound) < NUMBER_FLOAT &&
           value_of(program, value_inline(program, entry, level->counted.step),
                    value_scalars(program, VALUES_CERTAIN), &level->step) &&
           level->step > 0 && reductions_read(program, entry, loop, reductions) &&
           (omp_has(loop, OMP_THREADS) ||
            (nest_is_simple(program, loop) && subscripts_are_apart(program, entry, loop)));
}

/* The loop that ends the body, if what stands before it could as well stand inside it. */
static struct node *inner_loop(const struct program *program, const struct function *entry,
                               const struct node *outermost, const struct node *body)
{
    struct node *inner = body->count ? body->kids[body->count - 1] : NULL;
    if (!inner || inner->kind != NODE_FOR)
        return NULL;
    struct accesses written = effects_accesses(program, entry, inner);
    for (size_t i = 0; i + 1 < body->count; i++) {
        const struct node *local = body->kids[i];
        if (local->kind != NODE_DECLARE || local->count > 1 || !effects_is_pure(program, local) ||
            effects_changes(program, body, local->text))
            return NULL;
        struct accesses read = effects_accesses(program, entry, local);
        for (size_t at = 0; at < read.count; at++)
            if (effects_write_to(written, read.items[at].root))
                return NULL;
    }
    struct node *head = node_block(program->arena, inner, 0, FOR_BODY);
    struct nodes locals = node_find(program->arena, outermost, NODE_DECLARE);
    for (size_t i = 0; i < locals.count; i++)
        if (locals.items[i] != inner->kids[FOR_START] && node_uses(head, locals.items[i]->text))
            return NULL;
    return effects_accesses(program, entry, head).count ? NULL : inner;
}

bool nest_read(const struct program *program, const struct function *entry, struct node *loop,
               size_t depth, struct nest *nest)
{
    struct reductions inner;
    nest->depth = 0;
    for (struct node *at = loop; at && nest->depth < depth &&
                                 read_level(program, entry, at, &nest->levels[nest->depth],
                                            at == loop ? &nest->reductions : &inner);
         at = inner_loop(program, entry, loop, at->kids[FOR_BODY]))
        nest->depth++;
    return nest->depth;
}

static void visit(struct program *program, const struct function *entry, struct node *node,
                  void (*change)(struct program *, const struct function *, struct nest *))
{
    struct nest nest;
    if (!nest_read(program, entry, node, NEST_DEEPEST, &nest)) {
        for (size_t i = 0; i < node->count; i++)
            visit(program, entry, node->kids[i], change);
        return;
    }
    size_t size = node_size(node);
    struct node *body = nest.levels[nest.depth - 1].counted.body;
    change(program, entry, &nest);
    if (node_size(node) == size && body == nest.levels[nest.depth - 1].counted.body)
        visit(program, entry, body, change);
}

void nest_visit(struct program *program,
                void (*change)(struct program *, const struct function *entry, struct nest *))
{
    const struct function *entry = program_function(program, program->entry);
    visit(program, entry, entry->body, change);
}

struct node *nest_body(struct arena *arena, const struct nest *nest)
{
    struct node *block = node_new(arena, NODE_BLOCK, "", NULL, NULL);
    for (size_t i = 0; i < nest->depth; i++) {
        const struct node *body = nest->levels[i].counted.body;
        node_add_kids(arena, block,
                      node_block(arena, body, 0, body->count - (i + 1 < nest->depth)));
    }
    return block;
}

size_t nest_smoothest(const struct program *program, const struct function *entry,
                      const struct nest *nest)
{
    size_t best = nest->depth - 1;
    double least = INFINITY;
    for (size_t i = nest->depth; i--;) {
        const struct level *level = &nest->levels[i];
        double scatter =
            subscripts_scatter(program, entry, nest->levels->counted.loop, level->counted.loop);
        /* Any walk that is as good as neighbours will do, but not one that is over at once. */
        scatter = fmax(scatter, 1) * (level_is_short(level, 8) ? 4 : 1);
        if (scatter < least) {
            least = scatter;
            best = i;
        }
    }
    return best;
}

const char *level_end(struct arena *arena, const struct level *level)
{
    struct node *bound = level->counted.bound;
    return print_operand(arena, level->counted.inclusive ? node_new(arena, NODE_BINARY, "+", bound,
                                                                    node_number(arena, 1))
                                                         : bound);
}

bool level_is_short(const struct level *level, long long trips)
{
    return level->trips[VALUES_TYPICAL] >= 0 && level->trips[VALUES_TYPICAL] < trips;
}

bool level_is_multiple(const struct level *level, long long trips)
{
    return level->trips[VALUES_CERTAIN] >= 0 && level->trips[VALUES_CERTAIN] % trips == 0;
}

bool nest_is_unrolled(const struct program *program, const struct function *entry,
                      struct node *loop)
{
    long long trips = nest_trips(program, entry, loop, VALUES_CERTAIN);
    return trips >= 0 && trips <= NEST_MOST_UNROLLED &&
           !nest_has_long_loop(program, entry, loop->kids[FOR_BODY]);
}

bool nest_has_long_loop(const struct program *program, const struct function *entry,
                        struct node *piece)
{
    if (piece->kind == NODE_FOR || piece->kind == NODE_DO)
        return !nest_is_unrolled(program, entry, piece);
    for (size_t i = 0; i < piece->count; i++)
        if (nest_has_long_loop(program, entry, piece->kids[i]))
            return true;
    return false;
}

double nest_work(const struct program *program, const struct function *entry, struct node *piece)
{
    double work = piece->kind == NODE_CALL ? CALL_WORK : piece->count > 0;
    for (size_t i = 0; i < piece->count; i++)
        work += nest_work(program, entry, piece->kids[i]);
    if (piece->kind != NODE_FOR && piece->kind != NODE_DO)
        return work;
    long long trips = nest_trips(program, entry, piece, VALUES_TYPICAL);
    return work * (double)(trips < 0 ? UNKNOWN_TRIPS : trips);
}
