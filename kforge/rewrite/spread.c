#include "rewrite/spread.h"

#include "rewrite/effects.h"
#include "rewrite/omp.h"
#include "rewrite/print.h"

#include <limits.h>

enum {
    AXES = 3,
    WARP = 32,
    BLOCK = 256,
    MOST_ROWS = 65535,     /* of a grid in y or z, whatever shape its blocks get */
    MOST_SHARES = 1 << 18, /* about the threads that a large GPU runs at once */
    WIDE_ENOUGH = 1024,
};

/* One axis of the grid. It counts through its levels, of which the first moves fastest. */
struct axis {
    const struct level *levels[NEST_DEEPEST];
    size_t count;
    double trips[VALUES_COUNT]; /* -1 if unknown */
    const char *rounds;         /* how many, as an operand */
    const char *threads;        /* the same, or fewer if each takes several */
    const char *type, *thread;  /* of the thread's number along it, and its name */
    long long shares;
    long long idle; /* threads before the first round */
};

struct spreading {
    const struct program *program;
    struct arena *arena;
    const struct function *entry;
    const struct nest *nest;
    struct axis axes[AXES];
    size_t axis_count;
};

/* Right only if there is a round. */
static const char *rounds_of(struct arena *arena, const struct level *level)
{
    const char *span = level_end(arena, level);
    if (!node_is(level->counted.start, NODE_LITERAL, "0"))
        span = arena_printf(arena, "(%s - %s)", span, print_operand(arena, level->counted.start));
    return level->step == 1 ? span
                            : arena_printf(arena, "((%s - 1) / %lld + 1)", span, level->step);
}

static void add_level(struct spreading *s, size_t axis_number, const struct level *level)
{
    struct axis *axis = &s->axes[axis_number];
    const char *rounds = rounds_of(s->arena, level);
    for (size_t i = 0; i < VALUES_COUNT; i++) {
        double before = axis->count ? axis->trips[i] : 1;
        axis->trips[i] = before < 0 || level->trips[i] < 0 ? -1 : before * (double)level->trips[i];
    }
    axis->rounds =
        axis->count ? arena_printf(s->arena, "((long long)%s * %s)", axis->rounds, rounds) : rounds;
    axis->levels[axis->count++] = level;
    axis->type = axis->count == 1 && text_equal(level->type, "int") ? "int" : "long long";
    if (axis->trips[VALUES_CERTAIN] >= 0 && axis->trips[VALUES_CERTAIN] < INT_MAX / 2)
        axis->type = "int";
    axis->threads = axis->rounds;
    axis->thread = arena_printf(s->arena, "kf_place_%c", "xyz"[axis_number]);
    s->axis_count = axis_number + 1;
}

static double at_most(const struct axis *axis, enum certainty certainty, double most)
{
    double trips = axis->trips[certainty];
    return trips < 0 || trips > most ? most : trips < 1 ? 1 : trips;
}

/* A reduction has a fixed number of threads, each with a share. x is left enough to coalesce. */
static long long limit_threads(struct spreading *s)
{
    long long shares = 1, across = (long long)at_most(s->axes, VALUES_TYPICAL, WIDE_ENOUGH);
    for (size_t i = s->axis_count; i--;) {
        struct axis *axis = &s->axes[i];
        if (s->nest->reductions.count) {
            long long room = MOST_SHARES / shares / (i ? across : 1);
            room = i && room > MOST_ROWS ? MOST_ROWS : room;
            axis->shares = (long long)at_most(axis, VALUES_TYPICAL, (double)room);
            shares *= axis->shares;
            if (axis->trips[VALUES_CERTAIN] != (double)axis->shares)
                axis->threads = arena_printf(s->arena, "%lld", axis->shares);
        } else if (i && at_most(axis, VALUES_LARGEST, MOST_ROWS + 1) > MOST_ROWS) {
            axis->threads = arena_printf(s->arena, "(%s < %d ? %s : %d)", axis->rounds, MOST_ROWS,
                                         axis->rounds, MOST_ROWS);
        }
    }
    return shares;
}

static bool is_counter_itself(const struct axis *axis)
{
    const struct level *level = axis->levels[0];
    return axis->count == 1 && level->step == 1 && axis->threads == axis->rounds &&
           text_equal(level->type, axis->type) &&
           (axis->idle || node_is(level->counted.start, NODE_LITERAL, "0"));
}

/* Where a loop leaves out a border, threads count from 0 all the same, to keep accesses aligned. */
static void align_threads(struct spreading *s, struct axis *axis)
{
    const struct level *level = axis->levels[0];
    long long start;
    if (s->nest->reductions.count || level->step != 1 || !text_equal(level->type, axis->type) ||
        !value_of(s->program, value_inline(s->program, s->entry, level->counted.start),
                  value_scalars(s->program, VALUES_CERTAIN), &start) ||
        start < 1 || start > WARP)
        return;
    axis->idle = start;
    axis->threads = axis->rounds = level_end(s->arena, level);
}

/* Declares the axis's counters before the block, and loops over it if threads take turns. */
static struct node *enter_axis(struct spreading *s, const struct axis *axis, struct node *block)
{
    bool turns = axis->threads != axis->rounds;
    const char *round = turns ? arena_printf(s->arena, "%s_round", axis->thread) : axis->thread;
    const char *rest = round;
    for (size_t i = 0; i < axis->count && !is_counter_itself(axis); i++) {
        const struct level *level = axis->levels[i];
        const char *rounds = rounds_of(s->arena, level);
        const char *own =
            i + 1 < axis->count ? arena_printf(s->arena, "%s %% %s", rest, rounds) : rest;
        if (level->step != 1)
            own = arena_printf(s->arena, "(%s)(%s) * %lld", level->type, own, level->step);
        if (!node_is(level->counted.start, NODE_LITERAL, "0"))
            own = arena_printf(s->arena, "%s + %s", own,
                               print_operand(s->arena, level->counted.start));
        node_insert(s->arena, block, i,
                    program_statement(s->program, "const %s %s = %s;", level->type,
                                      level->counted.counter, own));
        rest = arena_printf(s->arena, "%s / %s", rest, rounds);
    }
    if (!turns)
        return block;
    struct node *loop =
        program_statement(s->program, "for (%s %s = %s; %s < %s; %s += %s) {}", axis->type, round,
                          axis->thread, round, axis->rounds, round, axis->threads);
    loop->kids[FOR_BODY] = block;
    return node_new(s->arena, NODE_BLOCK, "", loop, NULL);
}

/* Folding a value in twice does no harm where there is no sum, so threads start from it. */
static void add_shares(struct spreading *s, struct node *block)
{
    const char *place = s->axes[s->axis_count - 1].thread;
    for (size_t i = s->axis_count - 1; i--;)
        place =
            arena_printf(s->arena, "(%s) * %lld + %s", place, s->axes[i].shares, s->axes[i].thread);
    for (size_t i = 0; i < s->nest->reductions.count; i++) {
        const struct reduction *reduction = &s->nest->reductions.items[i];
        const char *name = reduction->name;
        const char *first = word_among(reduction->sign, "+ ^") ? "0"
                            : text_equal(reduction->sign, "*")
                                ? "1"
                                : arena_printf(s->arena, "*kf_cell_%s", name);
        const char *type = function_variable(s->program, s->entry, name)->type;
        node_insert(s->arena, block, 0,
                    program_statement(s->program, "%s %s = %s;", type, name, first));
        node_add(s->arena, block,
                 program_statement(s->program, "kf_shares_%s[%s] = %s;", name, place, name));
    }
}

/* A scalar needs none, as it is a reduction or the thread's own. CUDA adds to no narrow integer,
 * and to a 64-bit one only as unsigned. */
static bool make_atomic(struct spreading *s, struct node *statement)
{
    const struct program *program = s->program;
    const struct node *update = statement->kids[0];
    if (!word_among(update->text, "+= -= ++ --"))
        return false;
    omp_remove(s->arena, statement, OMP_ATOMIC);
    struct accesses all = effects_accesses(program, s->entry, update->kids[0]);
    if (!all.count)
        return true;
    const char *base = all.items[all.count - 1].base;
    const struct node *pointer = base ? function_variable(program, s->entry, base) : NULL;
    const char *type = pointer ? value_element_type(program, pointer) : NULL;
    type = pointer && pointer->count > 1 ? pointer->type : type;
    int size = type ? value_size_of_type(program, type) : 0;
    bool wide = size == 8 && value_is_integer_type(program, type);
    enum number kind =
        update->count > 1 ? value_kind(program, s->entry, update->kids[1]) : NUMBER_INT;
    bool real = size && !value_is_integer_type(program, type);
    /* C would cut the sum to an integer, and atomicAdd what is added. */
    if (!real && (kind == NUMBER_FLOAT || kind == NUMBER_DOUBLE))
        return false;
    const char *cast = wide                              ? "(long long)"
                       : real && kind == NUMBER_UNSIGNED ? arena_printf(s->arena, "(%s)", type)
                                                         : "";
    *statement = *program_statement(
        program, "atomicAdd(%s&%s, %s%s%s);", wide ? "(unsigned long long *)" : "",
        print_operand(s->arena, update->kids[0]), *update->text == '-' ? "-" : "", cast,
        update->count > 1 ? print_operand(s->arena, update->kids[1]) : "1");
    return size != 1 && size != 2;
}

static struct node *thread_body(struct spreading *s)
{
    struct node *block = nest_body(s->arena, s->nest);
    struct nodes all = node_find(s->arena, block, NODE_EXPRESSION);
    for (size_t i = 0; i < all.count; i++)
        if (omp_has(all.items[i], OMP_ATOMIC) && !make_atomic(s, all.items[i]))
            return NULL;
    if (omp_within(block, OMP_CRITICAL) || omp_within(block, OMP_ATOMIC))
        return NULL;
    if (effects_jumps(block)) {
        struct node *once = node_new(s->arena, NODE_DO, "", block, node_number(s->arena, 0));
        block = node_new(s->arena, NODE_BLOCK, "", once, NULL);
    }
    for (size_t i = 0; i < s->axis_count; i++)
        block = enter_axis(s, &s->axes[i], block);
    add_shares(s, block);
    return block;
}

static void describe_launch(struct spreading *s, struct spread *spread)
{
    struct strings grid = {0}, block = {0}, conditions = {0};
    int sizes[AXES] = {BLOCK, 1, 1};
    if (s->axis_count > 1) {
        const struct axis *rows = &s->axes[1];
        double height = at_most(rows, VALUES_TYPICAL, rows->shares ? (double)rows->shares : BLOCK);
        while (sizes[0] > WARP && 2 * sizes[1] <= height)
            sizes[0] /= 2, sizes[1] *= 2;
        while (sizes[0] >= 2 * at_most(s->axes, VALUES_TYPICAL, BLOCK))
            sizes[0] /= 2, sizes[1] *= 2;
    }
    for (size_t i = 0; i < s->axis_count; i++) {
        strings_add(s->arena, &block, arena_printf(s->arena, "%d", sizes[i]));
        strings_add(s->arena, &grid,
                    sizes[i] == 1 ? s->axes[i].threads
                                  : arena_printf(s->arena, "(%s + %d) / %d", s->axes[i].threads,
                                                 sizes[i] - 1, sizes[i]));
    }
    for (const struct level *level = s->nest->levels; level < s->nest->levels + s->nest->depth;
         level++)
        if (level->trips[VALUES_CERTAIN] < 1)
            strings_add(s->arena, &conditions,
                        arena_printf(s->arena, "%s < %s",
                                     print_operand(s->arena, level->counted.start),
                                     level_end(s->arena, level)));
    spread->grid = strings_join(s->arena, grid, ", ");
    spread->block = strings_join(s->arena, block, ", ");
    spread->condition = conditions.count ? strings_join(s->arena, conditions, " && ") : NULL;
}

bool spread_nest(const struct program *program, const struct function *entry,
                 const struct nest *nest, struct spread *spread)
{
    struct arena *arena = program->arena;
    struct spreading s = {.program = program, .arena = arena, .entry = entry, .nest = nest};
    size_t smoothest = nest_smoothest(program, entry, nest);
    add_level(&s, 0, &nest->levels[smoothest]);
    for (size_t i = nest->depth; i--;)
        if (i != smoothest)
            add_level(&s, s.axis_count < AXES ? s.axis_count : AXES - 1, &nest->levels[i]);
    spread->shares = limit_threads(&s);
    align_threads(&s, s.axes);
    describe_launch(&s, spread);

    struct strings tests = {0};
    spread->body = node_new(arena, NODE_BLOCK, "", NULL, NULL);
    for (size_t i = 0; i < s.axis_count; i++) {
        struct axis *axis = &s.axes[i];
        char letter = "xyz"[i];
        if (is_counter_itself(axis))
            axis->thread = axis->levels[0]->counted.counter;
        node_add(arena, spread->body,
                 program_statement(
                     program, "const %s %s = %sblockIdx.%c * blockDim.%c + threadIdx.%c;",
                     axis->type, axis->thread, text_equal(axis->type, "int") ? "" : "(long long)",
                     letter, letter, letter));
        if (axis->idle)
            strings_add(arena, &tests, arena_printf(arena, "%s >= %lld", axis->thread, axis->idle));
        strings_add(arena, &tests, arena_printf(arena, "%s < %s", axis->thread, axis->threads));
    }
    struct node *guard =
        program_statement(program, "if (%s) {}", strings_join(arena, tests, " && "));
    node_add(arena, spread->body, guard);
    return guard->kind == NODE_IF && (guard->kids[1] = thread_body(&s));
}
