#include "rewrite/window.h"

#include "rewrite/effects.h"
#include "rewrite/loop.h"
#include "rewrite/print.h"
#include "rewrite/promise.h"

#include <stdlib.h>
#include <string.h>

enum { MOST_DIMENSIONS = 6, WIDEST_RECORD = 16, MOST_ELEMENTS = 128 };

/* The variables that move an address by one factor. Together they cover 0 to span, and as many more
 * as the thread has further points. */
struct dimension {
    long long factor, span;
    const char *counts[2];
    struct strings index; /* to be added up */
};

/* An access's, or a window's. The first dimension has the factor 1. */
struct layout {
    const char *root;
    struct linear base; /* without the pointer; its constant is the first element's offset */
    struct dimension dimensions[MOST_DIMENSIONS];
    size_t rank;
};

struct place {
    struct access access;
    struct layout layout;
    bool linear;
    struct window *window;
};

struct window {
    struct layout layout;
    bool reads, writes;
    const char *name;
};

struct opening {
    const struct space *space;
    const struct program *program;
    const struct function *point;
    struct items items;
    struct node *statements;
    struct place *places;
    size_t count;
};

static struct dimension *dimension_for(struct layout *layout, long long factor)
{
    size_t at = 0;
    while (at < layout->rank && layout->dimensions[at].factor < factor)
        at++;
    if (at < layout->rank && layout->dimensions[at].factor == factor)
        return &layout->dimensions[at];
    if (layout->rank == MOST_DIMENSIONS)
        return NULL;
    memmove(&layout->dimensions[at + 1], &layout->dimensions[at],
            (layout->rank++ - at) * sizeof *layout->dimensions);
    layout->dimensions[at] = (struct dimension){.factor = factor};
    return &layout->dimensions[at];
}

static bool add_counters(const struct opening *opening, struct layout *layout)
{
    struct arena *arena = opening->program->arena;
    struct nodes loops = node_find(arena, opening->statements, NODE_FOR);
    for (size_t i = 0; i < loops.count; i++) {
        struct range range;
        long long factor = linear_factor(layout->base, loops.items[i]->kids[FOR_START]->text);
        if (!factor || !loop_is_short(opening->program, opening->point, loops.items[i], &range))
            continue;
        struct dimension *dimension = dimension_for(layout, llabs(factor));
        if (!dimension)
            return false;
        long long lowest = factor > 0 ? range.first : range.first + range.trips - 1;
        layout->base = linear_with(arena, layout->base, range.counter, linear_number(lowest));
        dimension->span += range.trips - 1;
        strings_add(arena, &dimension->index,
                    factor < 0 ? arena_printf(arena, "(%lld - %s)", lowest, range.counter)
                    : lowest   ? arena_printf(arena, "(%s %c %lld)", range.counter,
                                            lowest < 0 ? '+' : '-', llabs(lowest))
                               : range.counter);
    }
    return true;
}

/* Points that walk memory backwards are counted from the one after their last. */
static bool add_points(struct arena *arena, struct layout *layout, int axis, const char *count)
{
    long long factor = linear_factor(layout->base, space_axes[axis]);
    struct dimension *dimension = dimension_for(layout, llabs(factor));
    if (!dimension)
        return false;
    const char *point = axis ? "kf_j" : "kf_i";
    dimension->counts[axis] = count;
    strings_add(arena, &dimension->index,
                factor > 0 ? point : arena_printf(arena, "(%s - 1 - %s)", count, point));
    layout->base.constant -= factor < 0 ? factor : 0;
    return true;
}

static bool read_layout(const struct opening *opening, struct place *place, struct strings outer)
{
    const struct program *program = opening->program;
    struct arena *arena = program->arena;
    const struct access *access = &place->access;
    if (!promise_is_restricted(opening->point, access->root) || access->escapes || access->atomic ||
        !launched_pointer(opening->space->launched, access->root).aligned)
        return false;
    const char *type = value_element_type(program, function_param(opening->point, access->root));
    struct linear address = linear_of_address(program, opening->point, access->node);
    if (!type || !value_size_of_type(program, type) || linear_factor(address, access->root) != 1 ||
        effects_changes(program, opening->point->body, access->root))
        return false;
    struct layout *layout = &place->layout;
    *layout = (struct layout){.root = access->root,
                              .base = linear_with(arena, address, access->root, linear_number(0)),
                              .dimensions[0].factor = 1,
                              .rank = 1};
    if (!add_counters(opening, layout))
        return false;
    struct linear rest = layout->base;
    for (int axis = 0; axis < 2; axis++) {
        if (!linear_factor(rest, space_axes[axis]) || !opening->items.counts[axis])
            continue;
        if (!add_points(arena, layout, axis, opening->items.counts[axis]))
            return false;
        rest = linear_with(arena, rest, space_axes[axis], linear_number(0));
    }
    return space_is_uniform(opening->space, opening->point, rest, outer);
}

/* Whether the two differ at most in where their rows start and end. */
static bool are_parallel(struct arena *arena, const struct layout *a, const struct layout *b)
{
    if (!text_equal(a->root, b->root) || a->rank != b->rank ||
        linear_add(arena, a->base, -1, b->base).count)
        return false;
    for (size_t i = 1; i < a->rank; i++)
        if (a->dimensions[i].factor != b->dimensions[i].factor ||
            a->dimensions[i].span != b->dimensions[i].span)
            return false;
    return true;
}

static long long last_of(const struct layout *layout)
{
    return layout->base.constant + layout->dimensions->span;
}

static bool covers(struct arena *arena, const struct layout *a, const struct layout *b)
{
    return are_parallel(arena, a, b) && a->base.constant <= b->base.constant &&
           last_of(a) >= last_of(b);
}

/* Whether running the node always makes an access that covers the place's. */
static bool surely_makes(const struct opening *opening, struct node *node,
                         const struct place *place, bool writes)
{
    for (const struct place *at = opening->places; at < opening->places + opening->count; at++)
        if (at->access.node == node && at->linear && (at->access.writes || !writes) &&
            covers(opening->program->arena, &at->layout, &place->layout))
            return true;
    if (node->kind == NODE_IF || node->kind == NODE_CHOICE)
        return surely_makes(opening, node->kids[0], place, writes) ||
               (surely_makes(opening, node->kids[1], place, writes) &&
                surely_makes(opening, node->kids[2], place, writes));
    if (node->kind == NODE_FOR)
        return loop_is_short(opening->program, opening->point, node, &(struct range){0}) &&
               surely_makes(opening, node->kids[FOR_BODY], place, writes);
    size_t count = node->kind == NODE_DO                 ? 0
                   : node_is(node, NODE_BINARY, "&& ||") ? 1
                                                         : node->count;
    for (size_t i = 0; i < count && !effects_jumps(node->kids[i]); i++)
        if (surely_makes(opening, node->kids[i], place, writes))
            return true;
    return false;
}

static bool is_written(const struct opening *opening, const char *root)
{
    for (const struct place *at = opening->places; at < opening->places + opening->count; at++)
        if (at->access.writes && (!at->access.root || text_equal(at->access.root, root)))
            return true;
    return false;
}

/* Widens the window by each sure access whose rows touch its own. */
static void grow(const struct opening *opening, struct window *window, const bool *sure)
{
    struct layout *layout = &window->layout;
    for (size_t i = 0; i < opening->count; i++) {
        struct place *place = &opening->places[i];
        const struct layout *other = &place->layout;
        if (place->window || !place->linear ||
            !are_parallel(opening->program->arena, layout, other) ||
            other->base.constant > last_of(layout) + 1 ||
            last_of(other) + 1 < layout->base.constant ||
            (!sure[i] && !covers(opening->program->arena, layout, other)))
            continue;
        long long last = last_of(other) > last_of(layout) ? last_of(other) : last_of(layout);
        if (other->base.constant < layout->base.constant)
            layout->base.constant = other->base.constant;
        layout->dimensions->span = last - layout->base.constant;
        place->window = window;
        window->reads |= place->access.reads;
        window->writes |= place->access.writes;
        i = (size_t)-1;
    }
}

static bool has_points(const struct dimension *dimension)
{
    return dimension->counts[0] || dimension->counts[1];
}

/* Whether the rows are whole records that lie end to end, as in p[3 * i + 1]. */
static bool has_records(const struct layout *layout)
{
    const struct dimension *row = layout->dimensions;
    return layout->rank > 1 && !has_points(row) && row[1].factor == row->span + 1 &&
           row[1].factor <= WIDEST_RECORD;
}

/* Its lowest set bit divides the offset of each row, but for the constant. NULL if that is 1. */
static const char *alignment(const struct opening *opening, const struct layout *layout)
{
    struct arena *arena = opening->program->arena;
    struct strings parts = {0};
    long long bits = KERNEL_ALIGNMENT;
    for (size_t i = 1 + has_records(layout); i < layout->rank; i++)
        bits |= layout->dimensions[i].factor;
    for (size_t i = 0; i < layout->base.count; i++) {
        struct term term = layout->base.terms[i];
        const char *count = NULL;
        for (int axis = 0; axis < 2; axis++)
            count = text_equal(term.text, space_axes[axis]) ? opening->items.counts[axis] : count;
        if (!count)
            bits |= term.factor;
        else if (term.factor % KERNEL_ALIGNMENT)
            strings_add(arena, &parts,
                        term.factor == 1 ? count
                                         : arena_printf(arena, "%lld * %s", term.factor, count));
    }
    if (!parts.count || bits % KERNEL_ALIGNMENT)
        strings_add(arena, &parts, arena_printf(arena, "%lld", bits & -bits));
    return bits % 2 ? NULL : strings_join(arena, parts, " | ");
}

/* An element that is written must have one register, and nothing else may reach it. */
static bool is_sound(const struct opening *opening, const struct window *window)
{
    const struct layout *layout = &window->layout;
    if (!is_written(opening, layout->root))
        return true;
    for (const struct place *at = opening->places; at < opening->places + opening->count; at++)
        if (at->window != window && (!at->access.root || text_equal(at->access.root, layout->root)))
            return false;
    long long reach = 0;
    for (size_t i = 0; i < layout->rank; i++) {
        if (layout->dimensions[i].factor <= reach)
            return false;
        reach += layout->dimensions[i].factor * layout->dimensions[i].span;
    }
    return true;
}

static bool is_useful(const struct opening *opening, const struct layout *layout)
{
    long long elements = 1;
    for (size_t i = 0; i < layout->rank; i++)
        elements *= layout->dimensions[i].span + 1;
    return (layout->dimensions->span || has_points(layout->dimensions)) &&
           elements <= MOST_ELEMENTS && alignment(opening, layout);
}

static const char *length_of(struct arena *arena, const struct dimension *dimension)
{
    struct strings parts = {0};
    for (int axis = 0; axis < 2; axis++)
        if (dimension->counts[axis])
            strings_add(arena, &parts, dimension->counts[axis]);
    long long more = dimension->span + 1 - (long long)parts.count;
    if (more)
        strings_add(arena, &parts, arena_printf(arena, "%lld", more));
    return strings_join(arena, parts, " + ");
}

static struct node *transfer(const struct opening *opening, const struct window *window,
                             const char *helper)
{
    const struct program *program = opening->program;
    struct arena *arena = program->arena;
    const struct layout *layout = &window->layout;
    const char *loops = "", *row = window->name, *offsets = "";
    for (size_t i = layout->rank; i-- > 1U + has_records(layout);) {
        loops = arena_printf(arena,
                             "%s#pragma unroll\nfor (int kf_r%zu = 0; kf_r%zu < %s; kf_r%zu++)\n",
                             loops, i, i, length_of(arena, &layout->dimensions[i]), i);
        row = arena_printf(arena, "%s[kf_r%zu]", row, i);
        offsets =
            arena_printf(arena, "%s + %lldLL * kf_r%zu", offsets, layout->dimensions[i].factor, i);
    }
    struct linear base = layout->base;
    base.constant = 0;
    struct node *start = program_expression(program, "%s", linear_text(arena, base, true));
    for (int axis = 0; axis < 2; axis++) {
        const char *count = opening->items.counts[axis];
        bool backwards = count && linear_factor(base, space_axes[axis]) < 0;
        start = node_with(arena, start, space_axes[axis],
                          backwards
                              ? program_expression(program, "(kf_first.%c + %s)", "xy"[axis], count)
                              : program_expression(program, "kf_first.%c", "xy"[axis]));
    }
    struct node *statement = program_statement(program, "%s%s(%s, %s + %s%s);", loops, helper, row,
                                               layout->root, print_operand(arena, start), offsets);
    node_find(arena, statement, NODE_CALL).items[0]->text = arena_printf(
        arena, "%s<%s, %lld>", helper, alignment(opening, layout), layout->base.constant);
    return statement;
}

static void declare(const struct opening *opening, struct window *window, struct windows *windows,
                    size_t number)
{
    const struct program *program = opening->program;
    struct arena *arena = program->arena;
    const struct layout *layout = &window->layout;
    const struct dimension *row = layout->dimensions;
    window->name = arena_printf(arena, "kf_%s_%zu", layout->root, number + ++windows->count);
    const char *lengths = "";
    for (size_t i = layout->rank; i-- > 1U + has_records(layout);)
        lengths = arena_printf(arena, "%s[%s]", lengths, length_of(arena, &row[i]));
    const char *length = has_records(layout) ? arena_printf(arena, "%lld * (%s)", row[1].factor,
                                                            length_of(arena, &row[1]))
                                             : length_of(arena, row);
    node_add(
        arena, windows->loads,
        program_statement(program, "%s %s%s[%s];",
                          value_element_type(program, function_param(opening->point, layout->root)),
                          window->name, lengths, length));
    if (window->reads)
        node_add(arena, windows->loads, transfer(opening, window, "kforge_load"));
    if (window->writes)
        node_add(arena, windows->stores, transfer(opening, window, "kforge_store"));
}

static void redirect(const struct opening *opening, const struct place *place)
{
    struct arena *arena = opening->program->arena;
    const struct layout *layout = &place->window->layout;
    const struct dimension *own = place->layout.dimensions;
    const char *text = place->window->name;
    for (size_t i = layout->rank; i-- > 1U + has_records(layout);)
        text = arena_printf(arena, "%s[%s]", text, strings_join(arena, own[i].index, " + "));
    struct strings column = {0};
    if (has_records(layout))
        strings_add(arena, &column,
                    arena_printf(arena, "%lld * (%s)", own[1].factor,
                                 strings_join(arena, own[1].index, " + ")));
    strings_add_all(arena, &column, own->index);
    long long offset = place->layout.base.constant - layout->base.constant;
    if (offset || !column.count)
        strings_add(arena, &column, arena_printf(arena, "%lld", offset));
    *place->access.node =
        *program_expression(opening->program, "%s[%s]", text, strings_join(arena, column, " + "));
}

struct windows windows_open(const struct space *space, const struct function *point,
                            struct items items, struct node *statements, struct strings outer,
                            size_t number)
{
    struct arena *arena = space->program->arena;
    struct windows windows = {node_block(arena, statements, 0, 0),
                              node_block(arena, statements, 0, 0), 0};
    struct accesses all = effects_accesses(space->program, point, statements);
    struct opening opening = {space,      space->program,
                              point,      items,
                              statements, arena_alloc(arena, all.count + 1, sizeof *opening.places),
                              all.count};
    struct place *places = opening.places;
    for (size_t i = 0; i < all.count; i++) {
        places[i].access = all.items[i];
        places[i].linear = read_layout(&opening, &places[i], outer);
    }
    bool *sure = arena_alloc(arena, all.count + 1, sizeof *sure);
    for (size_t i = 0; i < all.count; i++)
        sure[i] = places[i].linear && surely_makes(&opening, statements, &places[i],
                                                   is_written(&opening, places[i].access.root));
    for (size_t i = 0; i < all.count; i++) {
        if (!sure[i] || places[i].window)
            continue;
        struct window *window = arena_alloc(arena, 1, sizeof *window);
        window->layout = places[i].layout;
        grow(&opening, window, sure);
        if (is_sound(&opening, window) && is_useful(&opening, &window->layout))
            declare(&opening, window, &windows, number);
    }
    for (size_t i = 0; i < all.count; i++)
        if (places[i].window && places[i].window->name)
            redirect(&opening, &places[i]);
    return windows;
}
