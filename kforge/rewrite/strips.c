#include "rewrite/strips.h"

#include "rewrite/effects.h"
#include "rewrite/nest.h"
#include "rewrite/omp.h"
#include "rewrite/print.h"
#include "rewrite/settle.h"
#include "rewrite/subscript.h"

#include <string.h>

enum { NARROWEST = 16, WIDEST = 1024, MOST_ARRAYS = 32 };

struct strip {
    struct program *program;
    struct arena *arena;
    const struct function *entry;
    const struct level *level;
    const char *first;     /* the counter's value in the strip's first round */
    const char *width;     /* of this copy of the code */
    struct strings varied; /* the names whose value may differ between its rounds */
    size_t sunk, arrays;
    bool failed;
};

/* Whether every round of the strip takes the same turns in the loop. */
static bool runs_in_step(const struct strip *strip, struct node *loop)
{
    struct counted counted;
    if (!counted_read(strip->program, strip->entry, loop, &counted) || !counted.declares ||
        effects_jumps(counted.body) || !effects_is_pure(strip->program, counted.start) ||
        nest_is_unrolled(strip->program, strip->entry, loop))
        return false;
    struct node *head = node_block(strip->arena, loop, 0, FOR_BODY);
    for (size_t i = 0; i < strip->varied.count; i++)
        if (node_uses(head, strip->varied.items[i]))
            return false;
    return true;
}

/* A local that later statements use becomes an array, with an element for each round. */
static void widen(struct strip *strip, struct node *block, size_t at, struct node *out)
{
    struct node *local = block->kids[at];
    const char *name = local->text;
    strip->failed |= local->count > 1 || local->kids[0]->kind == NODE_LIST ||
                     word_within(local->type, "static typedef") || ++strip->arrays > MOST_ARRAYS;
    const char *type = value_writable_type(strip->program, local->type);
    node_add(strip->arena, out, program_statement(strip->program, "%s %s[KF_STRIP];", type, name));
    struct node *element = program_expression(strip->program, "%s[kf_lane]", name);
    for (size_t i = at + 1; i < block->count; i++)
        block->kids[i] = node_with(strip->arena, block->kids[i], name, element);
    struct node *value = local->kids[0];
    *local = value->kind == NODE_EMPTY
                 ? *node_new(strip->arena, NODE_BLOCK, "", NULL, NULL)
                 : *node_new(strip->arena, NODE_EXPRESSION, "",
                             node_new(strip->arena, NODE_ASSIGN, "=", element, value), NULL);
}

/* Whether its address is taken, or it is an array that is used other than by an index. */
static bool is_pointed_to(const struct strip *strip, const struct node *block,
                          const struct node *local)
{
    size_t indexed = 0;
    struct nodes all = node_all(strip->arena, block);
    for (struct node **at = all.items; at < all.items + all.count; at++) {
        if (node_is(*at, NODE_PREFIX, "&") && node_is((*at)->kids[0], NODE_NAME, local->text))
            return true;
        indexed += (*at)->kind == NODE_INDEX && node_is((*at)->kids[0], NODE_NAME, local->text);
    }
    return local->count > 1 && indexed < node_uses(block, local->text);
}

/* The statements from `first` to before `end`, for each round in turn. */
static void add_lanes(struct strip *strip, struct node *block, size_t first, size_t end,
                      struct node *out)
{
    struct arena *arena = strip->arena;
    /* A local ends with these statements, though a pointer may lead to it later. */
    for (size_t i = first; i < end && end < block->count; i++)
        strip->failed |=
            block->kids[i]->kind == NODE_DECLARE && is_pointed_to(strip, block, block->kids[i]);
    for (size_t i = first; i < end; i++)
        if (block->kids[i]->kind == NODE_DECLARE &&
            node_uses(node_block(arena, block, end, block->count), block->kids[i]->text))
            widen(strip, block, i, out);
    struct node *body = node_block(arena, block, first, end);
    node_insert(arena, body, 0,
                program_statement(strip->program, "const %s %s = %s + kf_lane;", strip->level->type,
                                  strip->level->counted.counter, strip->first));
    settle_drop_unused(strip->program, body);
    if (!body->count)
        return;
    struct node *lanes = program_statement(
        strip->program, "for (int kf_lane = 0; kf_lane < %s; kf_lane++) {}", strip->width);
    lanes->kids[FOR_BODY] = body;
    omp_add(arena, lanes, OMP_VECTORS);
    node_add(arena, out, lanes);
}

static struct node *sink(struct strip *strip, struct node *block)
{
    struct node *out = node_new(strip->arena, NODE_BLOCK, "", NULL, NULL);
    size_t first = 0;
    for (size_t i = 0; i < block->count; i++) {
        if (block->kids[i]->kind == NODE_DECLARE)
            strings_add(strip->arena, &strip->varied, block->kids[i]->text);
        if (!runs_in_step(strip, block->kids[i]))
            continue;
        add_lanes(strip, block, first, i, out);
        first = i + 1;
        strip->sunk++;
        struct node *loop = block->kids[i];
        loop->kids[FOR_BODY] = sink(strip, loop->kids[FOR_BODY]);
        loop->above = (struct strings){0};
        node_add(strip->arena, out, loop);
    }
    add_lanes(strip, block, first, block->count, out);
    return out;
}

/* Indices and pointers are worked out again where they are used, which keeps their strides plain.
 */
static struct node *copy_body(const struct strip *strip)
{
    const struct program *program = strip->program;
    struct node *body = node_copy(strip->arena, strip->level->counted.body);
    struct nodes locals = node_find(strip->arena, body, NODE_DECLARE);
    for (size_t i = 0; i < locals.count; i++) {
        const struct node *local = locals.items[i];
        struct node *name = node_name(strip->arena, local->text);
        if (local->count > 1 ||
            (value_kind(program, strip->entry, name) >= NUMBER_FLOAT && !strchr(local->type, '*')))
            continue;
        struct node *value = value_inline(program, strip->entry, name);
        if (!node_equal(value, name))
            body = node_with(strip->arena, body, local->text, value);
    }
    omp_remove_within(strip->arena, body, OMP_THREADS);
    settle_drop_unused(program, body);
    return body;
}

static struct node *strip_of_width(struct strip *strip, const char *width)
{
    strip->width = width;
    strip->arrays = 0;
    strip->varied = (struct strings){0};
    strings_add(strip->arena, &strip->varied, strip->level->counted.counter);
    return sink(strip, copy_body(strip));
}

/* Sums that fit the registers suit rounds that share their data. Rounds that each walk a column
 * need a long stretch of every row. */
static void declare_knob(const struct strip *strip)
{
    struct program *program = strip->program;
    struct node *loop = strip->level->counted.loop;
    struct nodes inner = node_find(strip->arena, loop->kids[FOR_BODY], NODE_FOR);
    bool columns = subscripts_scatter(program, strip->entry, loop, inner.items[inner.count - 1]) >
                   SCATTER_WORST * 0.75;
    static const int widths[][6] = {{64, 32, 128, NARROWEST, 256, WIDEST},
                                    {WIDEST, 256, 128, 64, 32, NARROWEST}};
    struct strings values = {0};
    for (size_t i = 0; i < COUNT_OF(widths[0]); i++)
        if (!level_is_short(strip->level, widths[columns][i]))
            strings_add(strip->arena, &values,
                        arena_printf(strip->arena, "%d", widths[columns][i]));
    program_knob(program, "KF_STRIP", strings_join(strip->arena, values, ","));
}

static void make(struct program *program, const struct function *entry, struct nest *nest)
{
    struct arena *arena = program->arena;
    const struct level *level = &nest->levels[nest_smoothest(program, entry, nest)];
    struct node *loop = level->counted.loop;
    struct strip strip = {.program = program,
                          .arena = arena,
                          .entry = entry,
                          .level = level,
                          .first = arena_printf(arena, "kf_first_%s", level->counted.counter)};
    if (level->step != 1 || level_is_short(level, NARROWEST) || !nest_is_simple(program, loop) ||
        effects_jumps(level->counted.body))
        return;
    struct node *body = strip_of_width(&strip, "KF_STRIP");
    if (strip.failed || !strip.sunk)
        return;
    declare_knob(&strip);

    const char *end = level_end(arena, level), *first = strip.first;
    if (!level_is_multiple(level, WIDEST)) {
        const char *rest = arena_printf(arena, "%s - %s", end, first);
        struct node *choice = program_statement(program, "if (%s >= KF_STRIP) {}", rest);
        choice->kids[1] = body;
        choice->kids[2] = strip_of_width(&strip, rest);
        body = node_new(arena, NODE_BLOCK, "", choice, NULL);
    }
    struct node *strips =
        program_statement(program, "for (%s %s = %s; %s < %s; %s += KF_STRIP) {}", level->type,
                          first, print_operand(arena, level->counted.start), first, end, first);
    strips->kids[FOR_BODY] = body;
    if (omp_within(loop, OMP_THREADS))
        omp_add(arena, strips, OMP_THREADS);
    *loop = *strips;
}

void strips_make(struct program *program)
{
    nest_visit(program, make);
}
