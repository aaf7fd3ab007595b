#include "rewrite/indices.h"

#include "rewrite/print.h"

#include <string.h>

static const char built_in[] = "threadIdx blockIdx blockDim gridDim";

/* One axis of the launch. A size is 0 if it is not the same in every call. */
struct axis {
    struct space *space;
    const char *letter, *name;
    long long threads, blocks;
};

struct bindings indices_values(const struct program *program, const struct launched *launched,
                               enum certainty certainty)
{
    struct bindings all = launched->values[certainty], values = {0};
    for (const struct binding *at = all.items; at < all.items + all.count; at++) {
        const char *dot = strchr(at->name, '.'), *name = at->name;
        if (text_starts(name, "gridDim.") || text_starts(name, "blockDim."))
            name = arena_printf(program->arena, "kf_%s%s", *name == 'g' ? "grid" : "block", dot);
        bindings_add(program->arena, &values, name, at->value);
    }
    return values;
}

/* In the order of C's conversions, in which a long beside an unsigned int stays signed. */
enum rank { RANK_INT, RANK_UNSIGNED, RANK_LONG, RANK_SIZE };

static enum rank rank_of(const struct program *program, const struct function *function,
                         const struct node *node)
{
    if (node_is(node, NODE_BINARY, "+ - * / %")) {
        enum rank a = rank_of(program, function, node->kids[0]),
                  b = rank_of(program, function, node->kids[1]);
        return a > b ? a : b;
    }
    const struct node *constant =
        node->kind == NODE_NAME ? names_get(&program->constants, node->text) : NULL;
    if (constant && constant->kind == NODE_CAST)
        node = constant;
    enum number kind = value_kind(program, function, node);
    if (kind != NUMBER_UNSIGNED)
        return kind == NUMBER_INT ? RANK_INT : kind == NUMBER_LONG ? RANK_LONG : RANK_UNSIGNED;
    if (node->kind == NODE_CAST)
        return value_size_of_type(program, node->type) > 4 ? RANK_SIZE : RANK_UNSIGNED;
    bool wide = node->kind == NODE_LITERAL && strpbrk(node->text, "lL");
    for (size_t i = 0; i < node->count; i++)
        wide |= rank_of(program, function, node->kids[i]) == RANK_SIZE;
    return wide ? RANK_SIZE : RANK_UNSIGNED;
}

struct node *indices_typed(const struct program *program, const struct function *function,
                           const struct node *old, struct node *value)
{
    static const char *const types[] = {"int", "unsigned", "long long", "size_t"};
    enum rank rank = rank_of(program, function, value_inline(program, function, old));
    return rank == RANK_INT ? value : node_cast(program->arena, types[rank], value);
}

static const struct node *bare(const struct axis *axis, const struct node *node)
{
    while (node->kind == NODE_CAST && value_is_integer_type(axis->space->program, node->type))
        node = node->kids[0];
    return node;
}

static bool is(const struct axis *axis, const struct node *node, const char *name)
{
    long long value;
    node = bare(axis, node);
    if (node_is(node, NODE_MEMBER, axis->letter))
        return node_is(node->kids[0], NODE_NAME, name);
    return text_equal(name, "blockDim") && axis->threads &&
           value_of(axis->space->program, node, (struct bindings){0}, &value) &&
           value == axis->threads;
}

static bool is_product(const struct axis *axis, const struct node *node, const char *other)
{
    node = bare(axis, node);
    if (!node_is(node, NODE_BINARY, "*") && !node_is(node, NODE_CALL, "__mul24 __umul24"))
        return false;
    return node->count == 2 &&
           ((is(axis, node->kids[0], other) && is(axis, node->kids[1], "blockDim")) ||
            (is(axis, node->kids[1], other) && is(axis, node->kids[0], "blockDim")));
}

static bool is_global_index(const struct axis *axis, const struct node *node)
{
    for (int side = 0; side < 2 && node_is(node, NODE_BINARY, "+"); side++)
        if (is(axis, node->kids[side], "threadIdx") &&
            is_product(axis, node->kids[!side], "blockIdx"))
            return true;
    return false;
}

static const char *size_text(const struct axis *axis, bool of_grid)
{
    long long size = of_grid ? axis->blocks : axis->threads;
    struct arena *arena = axis->space->program->arena;
    return size ? arena_printf(arena, "%lldu", size)
                : arena_printf(arena, "kf_%s.%s", of_grid ? "grid" : "block", axis->letter);
}

static struct node *extent_of(const struct axis *axis)
{
    return program_expression(axis->space->program, "(long long)%s * %s", size_text(axis, true),
                              size_text(axis, false));
}

static void replace(const struct axis *axis, struct node *node, const struct node *parent)
{
    const struct program *program = axis->space->program;
    const struct function *point = &axis->space->point;
    bool index = is_global_index(axis, node);
    if (index || (node->kind != NODE_CAST && is_product(axis, node, "gridDim"))) {
        struct node *value = index ? node_name(program->arena, axis->name) : extent_of(axis);
        bool declared =
            parent->kind == NODE_DECLARE && value_is_integer_type(program, parent->type);
        *node = declared && index ? *value : *indices_typed(program, point, node, value);
    } else if (node_is(node, NODE_MEMBER, axis->letter) &&
               node_is(node->kids[0], NODE_NAME, built_in)) {
        const char *name = node->kids[0]->text;
        *node = text_ends(name, "Dim")
                    ? *program_expression(program, "%s", size_text(axis, *name == 'g'))
                    : *program_expression(program, "kf_%s_%s", *name == 't' ? "thread" : "block",
                                          axis->letter);
    } else {
        for (size_t i = 0; i < node->count; i++)
            replace(axis, node->kids[i], node);
    }
}

/* Written so that the quotient cancels wherever the kernel puts the two together again. */
static void declare_indices(const struct axis *axis)
{
    const struct program *program = axis->space->program;
    struct node *body = axis->space->point.body;
    const char *threads = size_text(axis, false), *letter = axis->letter;
    const char *block = axis->blocks == 1 ? "0"
                        : axis->threads == 1
                            ? axis->name
                            : arena_printf(program->arena, "%s / %s", axis->name, threads);
    size_t at = 0;
    while (at < body->count && word_within(body->kids[at]->type, "constexpr"))
        at++;
    node_insert(program->arena, body, at,
                program_statement(program, "const unsigned kf_thread_%s = %s - kf_block_%s * %s;",
                                  letter, axis->name, letter, threads));
    node_insert(program->arena, body, at,
                program_statement(program, "const unsigned kf_block_%s = %s;", letter, block));
}

static long long certain(const struct space *space, const char *name, const char *letter)
{
    const struct binding *known =
        bindings_find(space->launched->values[VALUES_CERTAIN],
                      arena_printf(space->program->arena, "%s.%s", name, letter));
    return known ? known->value : 0;
}

bool indices_replace(struct space *space)
{
    const struct program *program = space->program;
    struct function *point = &space->point;
    static const char *const letters[AXES] = {"x", "y", "z"};
    struct axis axes[AXES];
    bool known = true;
    for (int i = 0; i < AXES; i++) {
        axes[i] =
            (struct axis){space, letters[i], space_axes[i], certain(space, "blockDim", letters[i]),
                          certain(space, "gridDim", letters[i])};
        known = known && axes[i].threads && axes[i].blocks;
    }
    if (!known)
        node_add_kids(program->arena, point->params,
                      program_statement(program, "dim3 kf_grid; dim3 kf_block;"));
    node_add_kids(program->arena, point->params,
                  program_statement(program, "int kf_x, kf_y, kf_z;"));
    for (int i = 0; i < AXES; i++) {
        replace(&axes[i], point->body, point->body);
        declare_indices(&axes[i]);
        space->extents[i] = linear_of(program, point, extent_of(&axes[i]));
    }
    return !node_mentions(point->body, built_in);
}
