#include "rewrite/order.h"

#include "base/embedded.h"
#include "rewrite/effects.h"
#include "rewrite/nest.h"
#include "rewrite/omp.h"
#include "rewrite/print.h"
#include "rewrite/subscript.h"

#include <stdlib.h>

enum { LARGEST_TILE = 128, SCATTERED = 2, MOST_STAGED = 2 };

static const char keep_order[] = "kforge/rewrite/glue/keep_order.h";

/* The declarations between the levels move into the innermost. */
static void close_up(struct arena *arena, struct nest *nest)
{
    struct node *body = nest_body(arena, nest);
    for (size_t i = nest->depth; i--;) {
        struct node *loop = nest->levels[i].counted.loop;
        loop->kids[FOR_BODY] = nest->levels[i].counted.body = body;
        body = node_new(arena, NODE_BLOCK, "", loop, NULL);
    }
}

/* Only the heads move, so the marks keep their depth. */
static void reorder(struct program *program, const struct function *entry, struct nest *nest)
{
    size_t smoothest = nest_smoothest(program, entry, nest);
    if (smoothest + 1 == nest->depth)
        return;
    program_prelude(program, embedded_text(keep_order));
    close_up(program->arena, nest);
    for (size_t i = smoothest; i + 1 < nest->depth; i++) {
        struct node **outer = nest->levels[i].counted.loop->kids;
        struct node **inner = nest->levels[i + 1].counted.loop->kids;
        for (size_t part = 0; part < FOR_BODY; part++) {
            struct node *own = outer[part];
            outer[part] = inner[part];
            inner[part] = own;
        }
    }
}

void order_loops(struct program *program)
{
    nest_visit(program, reorder);
}

/* Leaves the level's loop with one tile, and returns a loop over the tiles. */
static struct node *cut(struct program *program, const struct level *level, const char *size)
{
    struct arena *arena = program->arena;
    const char *counter = level->counted.counter, *end = level_end(arena, level);
    const char *first = arena_printf(arena, "kf_first_%s", counter);
    const char *stop = arena_printf(arena, "%s + %s", first, size);
    if (!level_is_multiple(level, LARGEST_TILE))
        stop = arena_printf(arena, "(%s - %s < %s ? %s : %s)", end, first, size, end, stop);
    struct node *tiles =
        program_statement(program, "for (%s %s = %s; %s < %s; %s += %s) {}", level->type, first,
                          print_operand(arena, level->counted.start), first, end, first, size);
    struct node *loop = level->counted.loop;
    loop->kids[FOR_START]->kids[0] = node_name(arena, first);
    loop->kids[FOR_TEST] = program_expression(program, "%s < %s", counter, stop);
    return tiles;
}

static long long stride_along(const struct program *program, const struct node *index,
                              const struct level *level)
{
    const struct node *stride = value_stride(program, index, level->counted.counter);
    long long value;
    return stride && value_of(program, stride, value_scalars(program, VALUES_TYPICAL), &value)
               ? llabs(value)
               : 0;
}

static bool is_conditional(const struct node *node)
{
    bool found =
        node->kind == NODE_CHOICE || node_is(node, NODE_BINARY, "&& ||") ||
        (node->kind >= NODE_BLOCK && node->kind != NODE_DECLARE && node->kind != NODE_EXPRESSION);
    for (size_t i = 0; !found && i < node->count; i++)
        found = is_conditional(node->kids[i]);
    return found;
}

/* The element in terms of the two counters, if it is in a buffer that the tile only reads, and its
 * neighbour belongs to the next row of the tile. */
static struct node *read_across(const struct program *program, const struct function *entry,
                                const struct level *rows, const struct access *access)
{
    const struct node *outer = rows->counted.loop;
    if (access->node->kind != NODE_INDEX || access->node->kids[0]->kind != NODE_NAME ||
        !function_param(entry, access->base) ||
        !word_within(function_param(entry, access->base)->type, "__restrict__") ||
        effects_write_to(effects_accesses(program, entry, outer), access->root))
        return NULL;
    struct node *element = value_inline(program, entry, access->node);
    struct nodes locals = node_find(program->arena, rows->counted.body, NODE_DECLARE);
    for (size_t i = 0; i < locals.count; i++)
        if (!text_equal(locals.items[i]->text, rows[1].counted.counter) &&
            node_uses(element, locals.items[i]->text))
            return NULL;
    return effects_is_arithmetic(program, element->kids[1]) &&
                   stride_along(program, element->kids[1], rows) == 1 &&
                   stride_along(program, element->kids[1], rows + 1) >= SCATTER_WORST
               ? element
               : NULL;
}

/* Such reads are first copied to a local array in their own order. Otherwise a pitch that is a
 * power of two would put all their lines into one set of the cache. */
static void stage_reads(struct program *program, const struct function *entry,
                        const struct level *rows, struct node *tile)
{
    struct arena *arena = program->arena;
    const char *row = rows->counted.counter, *column = rows[1].counted.counter;
    const struct node *body = rows[1].counted.body;
    for (size_t i = 0, staged = 0; i < body->count && !effects_jumps(body); i++) {
        struct accesses all = effects_accesses(program, entry, body->kids[i]);
        for (size_t at = 0;
             at < all.count && staged < MOST_STAGED && !is_conditional(body->kids[i]); at++) {
            const struct access *access = &all.items[at];
            const struct node *element = read_across(program, entry, rows, access);
            const char *type =
                element ? value_element_type(program, function_param(entry, access->base)) : NULL;
            if (!type || !value_size_of_type(program, type))
                continue;
            const char *name = arena_printf(arena, "kf_staged_%zu", ++staged);
            *access->node = *program_expression(program, "%s[%s - kf_first_%s][%s - kf_first_%s]",
                                                name, column, column, row, row);
            struct node *copy =
                program_statement(program, "%s = %s;", print_expression(arena, access->node),
                                  print_expression(arena, element));
            for (const struct level *level = rows; level <= rows + 1; level++) {
                struct node *loop = node_copy(arena, level->counted.loop);
                loop->above = (struct strings){0};
                loop->kids[FOR_BODY] = node_new(arena, NODE_BLOCK, "", copy, NULL);
                copy = loop;
            }
            node_add(
                arena, tile,
                program_statement(program, "%s %s[KF_TILE_COLUMNS][KF_TILE_ROWS];", type, name));
            node_add(arena, tile, copy);
            program_require(program, "KF_TILE_ROWS * KF_TILE_COLUMNS <= 4096");
        }
    }
}

static void tile(struct program *program, const struct function *entry, struct nest *nest)
{
    struct arena *arena = program->arena;
    if (nest->depth < 2)
        return;
    const struct level *rows = &nest->levels[nest->depth - 2], *columns = rows + 1;
    struct node *outer = rows->counted.loop, *inner = columns->counted.loop;
    if (rows->step != 1 || columns->step != 1 || level_is_short(rows, LARGEST_TILE / 2) ||
        level_is_short(columns, LARGEST_TILE / 2) ||
        (subscripts_scatter(program, entry, outer, inner) < SCATTERED &&
         !nest_has_long_loop(program, entry, columns->counted.body)))
        return;
    program_prelude(program, embedded_text(keep_order));
    program_knob(program, "KF_TILE_ROWS", "64,32,16,8,128");
    program_knob(program, "KF_TILE_COLUMNS", "64,32,16,8,128");
    struct node *down = cut(program, rows, "KF_TILE_ROWS");
    struct node *across = cut(program, columns, "KF_TILE_COLUMNS");
    if (omp_within(outer, OMP_THREADS))
        omp_add(arena, down, OMP_THREADS);
    omp_remove_within(arena, outer, OMP_THREADS);
    node_add(arena, down->kids[FOR_BODY], across);
    stage_reads(program, entry, rows, across->kids[FOR_BODY]);
    node_add(arena, across->kids[FOR_BODY], node_copy(arena, outer));
    *outer = *down;
}

void order_tiles(struct program *program)
{
    nest_visit(program, tile);
}
