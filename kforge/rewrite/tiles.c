/* A kernel gets two copies of its point. The interior's has no tests for the edges, and a thread
 * takes several points of it at once. The points that this leaves are numbered, and taken one by
 * one with the kernel's own code. */
#include "rewrite/tiles.h"

#include "base/embedded.h"
#include "rewrite/effects.h"
#include "rewrite/guess.h"
#include "rewrite/interior.h"
#include "rewrite/jam.h"
#include "rewrite/lanes.h"
#include "rewrite/loop.h"
#include "rewrite/print.h"
#include "rewrite/settle.h"
#include "rewrite/tally.h"

#include <string.h>

struct deal {
    struct program *program;
    struct space space;
    size_t number, count; /* among the program's kernels */
    const char *tiling;   /* the name of its type */
    struct interior interior;
    struct survey survey;
    struct freedoms freedoms;
    struct tallies tallies;
    struct tile_knobs knobs;
};

static void put_adjacent_first(struct space *space)
{
    struct survey survey = survey_take(space, &space->point);
    int best = 0;
    for (int axis = 1; axis < AXES; axis++)
        if (survey.adjacent[axis] > survey.adjacent[best] && space->typical[axis] > 1)
            best = axis;
    if (best)
        space_swap(space, 0, best);
}

/* A block's threads lie along the first two axes, which should not be the empty ones. */
static void put_empty_last(struct space *space)
{
    static const int pairs[] = {0, 1, 0};
    for (size_t i = 0; i < COUNT_OF(pairs); i++)
        if (space->typical[pairs[i]] == 1 && space->typical[pairs[i] + 1] > 1)
            space_swap(space, pairs[i], pairs[i] + 1);
}

static bool changes_a_param(const struct program *program, const struct function *point)
{
    for (size_t i = 0; i < point->params->count; i++)
        if (effects_changes(program, point->body, point->params->kids[i]->text))
            return true;
    return false;
}

/* The turns to take at a time, if it is an innermost long loop that walks through memory. */
static long long strip_width(const struct deal *deal, const struct function *point,
                             struct node *loop, struct range *range)
{
    const struct program *program = deal->program;
    long long width = guess_width(&deal->survey);
    if (node_find(program->arena, loop, NODE_FOR).count > 1 ||
        loop_is_short(program, point, loop, range) || !loop_range(program, point, loop, range) ||
        !survey_walks(program, point, loop, range->counter))
        return 1;
    while (range->trips % width)
        width /= 2;
    return width;
}

/* Makes room for vectors along the loops. */
static void strip_loops(const struct deal *deal, const struct function *point, struct lanes lanes)
{
    struct range range;
    for (size_t i = 1; lanes.paired && i < lanes.count; i++)
        if (strip_width(deal, point, lanes.loops[i].loop, &range) !=
            strip_width(deal, point, lanes.loops[0].loop, &range))
            return;
    struct nodes loops = node_find(deal->program->arena, point->body, NODE_FOR);
    for (size_t i = 0; i < loops.count; i++) {
        long long width = strip_width(deal, point, loops.items[i], &range);
        if (width > 1)
            loop_strip(deal->program, point, loops.items[i], range, width);
    }
}

static const char *knob_name(const struct deal *deal, const char *stem)
{
    return guess_name(deal->program->arena, stem, deal->number, deal->count);
}

static bool is_spread(const struct deal *deal)
{
    return deal->freedoms.items_x && !deal->freedoms.vectors && !deal->freedoms.items_y;
}

/* Points at the border branch apart, so there a point's lanes are always neighbours. */
static struct sharing sharing_of(const struct deal *deal, bool border)
{
    struct arena *arena = deal->program->arena;
    const char *count = !deal->freedoms.lanes            ? "1"
                        : border && deal->freedoms.apart ? "32"
                                                         : knob_name(deal, "KF_LANES");
    if (border || !deal->freedoms.apart)
        return (struct sharing){count, arena_printf(arena, "kforge_merge<%s", count), NULL};
    return (struct sharing){count,
                            arena_printf(arena, "kforge_merge_apart<%s::threads, %s::groups",
                                         deal->tiling, deal->tiling),
                            "kf_inside"};
}

static struct function share_loops(const struct deal *deal, bool border)
{
    struct function point = border ? deal->space.point : deal->interior.point;
    point.body = node_copy(deal->program->arena, point.body);
    struct lanes lanes =
        deal->freedoms.lanes ? lanes_find(&deal->space, &point) : (struct lanes){0};
    if (!border && deal->freedoms.vectors)
        strip_loops(deal, &point, lanes);
    lanes_share(deal->program, &point, lanes, sharing_of(deal, border));
    return point;
}

static struct jammed jam_interior(const struct deal *deal)
{
    struct items items = {
        {deal->freedoms.items_x ? knob_name(deal, "KF_ITEMS_X") : NULL,
         deal->freedoms.items_y ? knob_name(deal, "KF_ITEMS_Y") : NULL},
        is_spread(deal) ? arena_printf(deal->program->arena, "%s::step", deal->tiling) : NULL,
        deal->freedoms.vectors};
    struct function point = share_loops(deal, false);
    return jam_points(&deal->space, &point, items);
}

static void choose_freedoms(struct deal *deal)
{
    const struct program *program = deal->program;
    const struct space *space = &deal->space;
    struct freedoms *freedoms = &deal->freedoms;
    /* A thread can go on to another point only if this one ends at its end, and changes nothing. */
    bool repeats = !effects_jumps(space->point.body) && !changes_a_param(program, &space->point);
    freedoms->items_x = repeats && program_wants(program, "items");
    freedoms->items_y = freedoms->items_x && space->typical[1] > 1;
    deal->interior =
        freedoms->items_x ? interior_find(space) : (struct interior){.point = space->point};
    const struct function *point = &deal->interior.point;
    deal->survey = survey_take(space, point);
    if (repeats && program_wants(program, "tally"))
        deal->tallies = tallies_find(space);
    freedoms->tallies = deal->tallies.count;
    freedoms->lanes = program_wants(program, "lanes") && guess_wants_lanes(space, &deal->survey) &&
                      lanes_find(space, point).count && lanes_find(space, &space->point).count;
    freedoms->apart = freedoms->lanes && freedoms->items_x && !guess_walks_rows(&deal->survey) &&
                      lanes_find(space, point).level;
    freedoms->vectors = freedoms->items_x && program_wants(program, "vectors");
    freedoms->vectors = freedoms->vectors && jam_interior(deal).windows;
}

static const char *point_text(const struct deal *deal, const struct linear *parts)
{
    struct arena *arena = deal->program->arena;
    struct strings texts = {0};
    for (int axis = 0; axis < AXES; axis++)
        strings_add(arena, &texts, linear_text(arena, parts[axis], parts[axis].count));
    return arena_printf(arena, "kforge_at(%s)", strings_join(arena, texts, ", "));
}

static void add(const struct deal *deal, struct node *block, const char *statement)
{
    node_add(deal->program->arena, block, program_statement(deal->program, "%s", statement));
}

/* Declares the axes that the code does not, and adds the code. */
static void add_point(const struct deal *deal, struct node *block, const char *from, int first_axis,
                      const struct node *code)
{
    struct arena *arena = deal->program->arena;
    for (int axis = first_axis; axis < AXES; axis++)
        add(deal, block,
            arena_printf(arena, "const int %s = %s.%c;", space_axes[axis], from, "xyz"[axis]));
    node_add_kids(arena, block, node_block(arena, code, jam_constants(code), code->count));
}

/* With lanes apart, every thread must get to the barriers. One that has no points goes along on the
 * interior's first. */
static void add_tile(const struct deal *deal, struct node *block, const char *tile)
{
    const struct program *program = deal->program;
    struct arena *arena = program->arena;
    bool apart = deal->freedoms.apart;
    add(deal, block,
        arena_printf(arena, "const kforge_point %s = %s::first(kf_end, %s, threadIdx.x);",
                     apart ? "kf_own" : "kf_first", deal->tiling, tile));
    struct node *test = program_statement(program, "if (kforge_holds(kf_inner, %s)) {}",
                                          apart ? "kf_inner.low" : "kf_first");
    struct node *inside = test->kids[1];
    if (apart) {
        add(deal, inside, "const bool kf_inside = kforge_holds(kf_inner, kf_own);");
        add(deal, inside, "const kforge_point kf_first = kf_inside ? kf_own : kf_inner.low;");
        add(deal, inside,
            arena_printf(arena, "const int kf_lane = threadIdx.x %% %s::threads / %s::groups;",
                         deal->tiling, deal->tiling));
    } else {
        add(deal, inside,
            arena_printf(arena, "const int kf_lane = threadIdx.x %% %s;", deal->knobs.lanes));
    }
    add_point(deal, inside, "kf_first", deal->freedoms.items_x + deal->freedoms.items_y,
              deal->freedoms.items_x ? jam_interior(deal).body : share_loops(deal, false).body);
    node_add(arena, block, test);
}

static struct node *serial_loop(const struct deal *deal, const char *comment, const char *head)
{
    struct node *loop = program_statement(deal->program, "for (%s) {}", head);
    strings_add(deal->program->arena, &loop->above, comment);
    strings_add(deal->program->arena, &loop->above, "#pragma unroll 1");
    return loop;
}

static void add_border(const struct deal *deal, struct node *body)
{
    struct arena *arena = deal->program->arena;
    const char *lanes = sharing_of(deal, true).count;
    const char *each = deal->freedoms.lanes ? arena_printf(arena, " / %s", lanes) : "";
    add(deal, body,
        arena_printf(
            arena,
            "const long long kf_group = ((long long)blockIdx.x * %s::threads + threadIdx.x)%s;",
            deal->tiling, each));
    struct node *loop = serial_loop(
        deal, "// The points at the edges, one by one.",
        arena_printf(arena,
                     "long long kf_n = kf_group; kf_n < kforge_border_size(kf_end, kf_inner); "
                     "kf_n += (long long)gridDim.x * %s::threads%s",
                     deal->tiling, each));
    struct node *inside = loop->kids[FOR_BODY];
    add(deal, inside, "const kforge_point kf_edge = kforge_border_point(kf_end, kf_inner, kf_n);");
    add(deal, inside, arena_printf(arena, "const int kf_lane = threadIdx.x %% %s;", lanes));
    add_point(deal, inside, "kf_edge", 0, share_loops(deal, true).body);
    node_add(arena, body, loop);
}

static struct node *new_body(const struct deal *deal)
{
    const struct program *program = deal->program;
    struct arena *arena = program->arena;
    const struct node *old = deal->space.point.body;
    struct node *body = node_block(arena, old, 0, 0);
    add(deal, body,
        arena_printf(arena, "const kforge_point kf_end = %s;",
                     point_text(deal, deal->space.extents)));
    add(deal, body,
        deal->freedoms.items_x
            ? arena_printf(arena, "const kforge_box kf_inner = %s::whole(kf_end, %s, %s);",
                           deal->tiling, point_text(deal, deal->interior.low),
                           point_text(deal, deal->interior.high))
            : "const kforge_box kf_inner = {{0, 0, 0}, kf_end};");
    if (deal->freedoms.tallies) {
        struct node *loop = serial_loop(
            deal, "// Few blocks take all the tiles, since each has its own totals to add.",
            arena_printf(
                arena,
                "unsigned kf_tile = blockIdx.x; kf_tile < %s::tiles(kf_end); kf_tile += gridDim.x",
                deal->tiling));
        add_tile(deal, loop->kids[FOR_BODY], "kf_tile");
        node_add(arena, body, loop);
    } else {
        add_tile(deal, body, "blockIdx.x");
    }
    if (deal->freedoms.items_x)
        add_border(deal, body);
    tallies_keep(program, deal->tallies, body);
    for (size_t i = jam_constants(old); i--;)
        node_insert(arena, body, 0, old->kids[i]);
    settle_drop_unused(program, body);
    return body;
}

static void change_site(const struct deal *deal, struct node *site, const struct node *params)
{
    const struct program *program = deal->program;
    struct arena *arena = program->arena;
    for (int part = LAUNCH_GRID; site->count < LAUNCH_ARGUMENTS + params->count; part++)
        node_add(arena, site, site->kids[part]);
    const char *tiles =
        arena_printf(arena, "%s::tiles(%s)", deal->tiling, point_text(deal, deal->space.extents));
    int units = program->device.units ? program->device.units : 1;
    struct node *grid =
        deal->freedoms.tallies
            ? program_expression(program, "min(%s, %dU * %s)", tiles, units, deal->knobs.blocks)
            : program_expression(program, "%s", tiles);
    struct nodes names = node_find(arena, grid, NODE_NAME);
    for (size_t i = 0; i < names.count; i++)
        for (size_t at = 0; at < params->count; at++)
            if (node_is(names.items[i], NODE_NAME, params->kids[at]->text))
                *names.items[i] =
                    *node_cast(arena, value_plain_type(program, params->kids[at]->type),
                               node_copy(arena, site->kids[LAUNCH_ARGUMENTS + at]));
    site->kids[LAUNCH_GRID] = grid;
    site->kids[LAUNCH_BLOCK] = program_expression(program, "%s::threads", deal->tiling);
    site->kids[LAUNCH_SHARED] = node_number(arena, 0);
}

static void add_glue(const struct deal *deal)
{
    struct program *program = deal->program;
    const struct tile_knobs *knobs = &deal->knobs;
    program_prelude(program, embedded_text("kforge/rewrite/glue/tiling.cuh"));
    if (deal->freedoms.vectors)
        program_prelude(program, embedded_text("kforge/rewrite/glue/vectors.cuh"));
    if (deal->freedoms.lanes || deal->freedoms.tallies)
        program_prelude(program, embedded_text("kforge/rewrite/glue/merge.cuh"));
    if (deal->freedoms.tallies)
        program_prelude(program, embedded_text("kforge/rewrite/glue/tally.cuh"));
    program_prelude(program, arena_printf(program->arena,
                                          "typedef kforge_tiling<%s, %s, %s, %s, %s, %d, %d> %s;",
                                          knobs->threads, knobs->across, knobs->lanes,
                                          knobs->items[0], knobs->items[1], is_spread(deal),
                                          deal->freedoms.apart, deal->tiling));
}

static const char *without_bounds(struct arena *arena, const char *head)
{
    const char *start = strstr(head, "__launch_bounds__"), *end = start ? strchr(start, '(') : NULL;
    if (!end)
        return head;
    for (int depth = 1; *++end && depth;)
        depth += (*end == '(') - (*end == ')');
    return text_trim(arena,
                     arena_printf(arena, "%.*s%s", (int)(start - head), head, end + (*end == ' ')));
}

static void deal_kernel(struct deal *deal, const struct launched *launched)
{
    struct program *program = deal->program;
    struct arena *arena = program->arena;
    struct function *kernel = launched->kernel;
    if (word_within(kernel->head, "__maxnreg__ __cluster_dims__") ||
        !space_open(program, launched, &deal->space))
        return;
    put_empty_last(&deal->space);
    space_split(&deal->space);
    if (program_wants(program, "swap"))
        put_adjacent_first(&deal->space);
    deal->tiling = arena_printf(arena, "kforge_%s_tiles", kernel->name);
    choose_freedoms(deal);
    deal->knobs =
        guess_knobs(&deal->space, &deal->survey, deal->freedoms, deal->number, deal->count);
    add_glue(deal);

    const struct node *params = deal->space.point.params;
    kernel->body = new_body(deal);
    kernel->params = node_block(arena, params, 0, params->count - AXES);
    kernel->params->kind = NODE_LIST;
    kernel->head = arena_printf(arena, "%s __launch_bounds__(%s::threads)",
                                without_bounds(arena, kernel->head), deal->tiling);
    for (size_t i = 0; i < launched->sites.count; i++)
        change_site(deal, launched->sites.items[i], kernel->params);
    for (size_t i = 0; i < program->function_count; i++) {
        struct node *host = program->functions[i]->body;
        if (host && node_find(arena, host, NODE_LAUNCH).count)
            settle_drop_unused(program, host);
    }
}

void tiles_deal(struct program *program)
{
    struct launches all = launches_find(program);
    for (size_t i = 0; i < all.count; i++)
        deal_kernel(&(struct deal){.program = program, .number = i, .count = all.count},
                    &all.items[i]);
}
