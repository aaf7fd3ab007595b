#include "rewrite/accumulate.h"

#include "rewrite/counted.h"
#include "rewrite/effects.h"
#include "rewrite/omp.h"
#include "rewrite/print.h"
#include "rewrite/promise.h"
#include "rewrite/value.h"

/* The statements of one block, from the first to the last that use a buffer. */
struct stretch {
    const struct program *program;
    struct function *function;
    const char *root;
    struct node *statements;
    struct node *element; /* as all of them spell it, once locals are inlined */
    struct nodes uses;
    bool threaded; /* a marked loop is around them */
};

static bool touches(const struct stretch *stretch, const struct node *piece)
{
    struct accesses all = effects_accesses(stretch->program, stretch->function, piece);
    for (size_t i = 0; i < all.count; i++)
        if (!all.items[i].root || text_equal(all.items[i].root, stretch->root))
            return true;
    return false;
}

/* The register has the parameter's type, so the element must not be seen as another. */
static bool keeps_type(const struct stretch *stretch, const struct access *access,
                       const struct node *element)
{
    const struct program *program = stretch->program;
    const char *type =
        value_plain_type(program, function_param(stretch->function, stretch->root)->type);
    struct nodes casts = node_find(program->arena, element, NODE_CAST);
    for (size_t i = 0; i < casts.count; i++)
        if (effects_is_pointer(program, casts.items[i]) &&
            !text_equal(value_plain_type(program, casts.items[i]->type), type))
            return false;
    return text_equal(
        value_plain_type(program,
                         function_variable(program, stretch->function, access->base)->type),
        type);
}

static bool find_element(struct stretch *stretch)
{
    const struct program *program = stretch->program;
    struct accesses all = effects_accesses(program, stretch->function, stretch->statements);
    for (const struct access *at = all.items; at < all.items + all.count; at++) {
        if (at->root && !text_equal(at->root, stretch->root))
            continue;
        struct node *element = value_inline(program, stretch->function, at->node);
        if (!at->root || at->escapes || at->atomic || !keeps_type(stretch, at, element) ||
            (stretch->element && !node_equal(element, stretch->element)))
            return false;
        stretch->element = element;
        APPEND(program->arena, stretch->uses.items, stretch->uses.count, at->node);
    }
    return stretch->element;
}

static bool stays_put(const struct stretch *stretch)
{
    const struct program *program = stretch->program;
    struct nodes all = node_all(program->arena, stretch->statements);
    for (size_t i = 0; i < all.count; i++) {
        const struct node *node = all.items[i];
        if ((node->kind == NODE_CALL && !effects_is_pure_call(program, node)) ||
            (node->kind == NODE_DECLARE && node_uses(stretch->element, node->text)))
            return false;
    }
    struct nodes names = node_find(program->arena, stretch->element, NODE_NAME);
    for (size_t i = 0; i < names.count; i++)
        if (effects_changes(program, stretch->statements, names.items[i]->text))
            return false;
    for (size_t i = 0; i < stretch->element->count; i++)
        if (!effects_is_arithmetic(program, stretch->element->kids[i]))
            return false;
    return !effects_jumps(stretch->statements);
}

static bool is_update(const struct stretch *stretch, const struct node *node)
{
    return node->kind == NODE_EXPRESSION && node->kids[0]->count &&
           (node->kids[0]->kind == NODE_ASSIGN || node->kids[0]->kind == NODE_POSTFIX) &&
           nodes_has(stretch->uses, node->kids[0]->kids[0]);
}

static bool surely_writes(const struct stretch *stretch, const struct node *block)
{
    for (size_t i = 0; i < block->count && !effects_jumps(block->kids[i]); i++) {
        struct counted loop;
        long long trips;
        if (is_update(stretch, block->kids[i]) ||
            (counted_read(stretch->program, stretch->function, block->kids[i], &loop) &&
             counted_trips(stretch->program, stretch->function, &loop, (struct bindings){0},
                           &trips) &&
             trips && surely_writes(stretch, loop.body)))
            return true;
    }
    return false;
}

static bool loops_over_it(const struct stretch *stretch)
{
    struct nodes loops = node_find(stretch->program->arena, stretch->statements, NODE_FOR);
    for (size_t i = 0; i < loops.count; i++)
        if (touches(stretch, loops.items[i]))
            return true;
    return false;
}

/* The user's spelling, unless it needs a local that the stretch declares. */
static struct node *spelling(const struct stretch *stretch)
{
    struct arena *arena = stretch->program->arena;
    struct nodes locals = node_find(arena, stretch->statements, NODE_DECLARE);
    for (size_t i = 0; i < locals.count; i++)
        if (node_uses(stretch->uses.items[0], locals.items[i]->text))
            return stretch->element;
    return node_copy(arena, stretch->uses.items[0]);
}

static void promote(struct stretch *stretch, struct node *block, size_t first, const char *type)
{
    const struct program *program = stretch->program;
    struct arena *arena = program->arena;
    const char *name = function_fresh_name(program, stretch->function,
                                           arena_printf(arena, "%s_value", stretch->root));
    const char *element = print_expression(arena, spelling(stretch));
    struct node *opening = block->kids[first];
    bool starts = is_update(stretch, opening) && node_is(opening->kids[0], NODE_ASSIGN, "=") &&
                  !touches(stretch, opening->kids[0]->kids[1]);
    for (size_t i = 0; i < stretch->uses.count; i++)
        *stretch->uses.items[i] = *node_name(arena, name);

    node_insert(arena, block, first + stretch->statements->count,
                program_statement(program, "%s = %s;", element, name));
    struct node *local = program_statement(program, "%s %s = %s;", type, name, element);
    if (starts) {
        local->kids[0] = opening->kids[0]->kids[1];
        node_remove(arena, block, first);
    }
    node_insert(arena, block, first, local);
}

/* A loop that may have no turns is put under its own first test. */
static bool promote_under_test(struct stretch *stretch, struct node *block, size_t at,
                               const char *type)
{
    const struct program *program = stretch->program;
    struct arena *arena = program->arena;
    struct counted loop;
    if (stretch->statements->count != 1 ||
        !counted_read(program, stretch->function, block->kids[at], &loop) || !loop.declares ||
        !effects_is_pure(program, loop.start) || !surely_writes(stretch, loop.body))
        return false;
    struct node *start =
        node_cast(arena, value_plain_type(program, loop.loop->kids[FOR_START]->type), loop.start);
    struct node *guard = program_statement(program, "if (0) {}");
    guard->kids[0] = node_with(arena, loop.loop->kids[FOR_TEST], loop.counter, start);
    node_add(arena, guard->kids[1], loop.loop);
    block->kids[at] = guard;
    promote(stretch, guard->kids[1], 0, type);
    return true;
}

/* Other threads update such an element meanwhile. */
static bool is_guarded(const struct stretch *stretch)
{
    return stretch->threaded && (omp_within(stretch->statements, OMP_ATOMIC) ||
                                 omp_within(stretch->statements, OMP_CRITICAL));
}

static void visit(struct stretch start, struct node *node, const char *type)
{
    size_t first = 0, end = node->kind == NODE_BLOCK ? node->count : 0;
    while (first < end && !touches(&start, node->kids[first]))
        first++;
    while (first < end && !touches(&start, node->kids[end - 1]))
        end--;
    struct stretch stretch = start;
    stretch.statements = node_block(start.program->arena, node, first, end);
    bool single = loops_over_it(&stretch) && find_element(&stretch) && stays_put(&stretch) &&
                  !is_guarded(&stretch);
    if (single && surely_writes(&stretch, stretch.statements)) {
        promote(&stretch, node, first, type);
        return;
    }
    if (single && promote_under_test(&stretch, node, first, type))
        return;
    start.threaded |= omp_has(node, OMP_THREADS);
    for (size_t i = 0; i < node->count; i++)
        if (node->kids[i]->kind >= NODE_BLOCK)
            visit(start, node->kids[i], type);
}

void accumulate_function(const struct program *program, struct function *function)
{
    for (size_t i = 0; i < function->params->count; i++) {
        const struct node *param = function->params->kids[i];
        const char *type = value_element_type(program, param);
        if (type && value_size_of_type(program, type) &&
            !node_mentions(function->body, "volatile") &&
            promise_is_restricted(function, param->text))
            visit((struct stretch){.program = program, .function = function, .root = param->text},
                  function->body, type);
    }
}
