#include "rewrite/cheap.h"

#include "base/embedded.h"
#include "rewrite/effects.h"
#include "rewrite/exact.h"
#include "rewrite/print.h"
#include "rewrite/settle.h"
#include "rewrite/value.h"

#include <float.h>
#include <math.h>
#include <string.h>

enum { HIGHEST_POWER = 4 };

struct place {
    struct program *program;
    const struct function *function;
    struct names *inverses; /* the square roots that something is divided by */
    struct nodes exact;     /* these stay as they are */
};

static enum number kind_of(struct place place, const struct node *node)
{
    return value_kind(place.program, place.function, node);
}

/* Whether it calls the library's function, or its form for float, on what may be made floats. */
static bool calls(struct place place, const struct node *node, const char *name, size_t count)
{
    const char *own = node->text + (text_starts(node->text, "std::") ? strlen("std::") : 0);
    if (node->kind != NODE_CALL || node->count != count || !text_starts(own, name) ||
        program_function(place.program, node->text))
        return false;
    own += strlen(name);
    return text_equal(own, "f") || (!*own && kind_of(place, node->kids[0]) == NUMBER_FLOAT);
}

static bool is_double_constant(struct place place, const struct node *node)
{
    double value = 1;
    bool leaf =
        node->kind == NODE_LITERAL ||
        (node->kind == NODE_NAME && !function_variable(place.program, place.function, node->text));
    if (!leaf || kind_of(place, node) != NUMBER_DOUBLE)
        return false;
    (void)value_of_real(place.program, node, (struct bindings){0}, &value);
    return value == 0 || (fabs(value) >= FLT_MIN && fabs(value) <= FLT_MAX);
}

static void narrow(struct place place, struct node *node)
{
    struct arena *arena = place.program->arena;
    for (size_t i = 0; i < node->count; i++)
        narrow(place, node->kids[i]);
    if (!is_double_constant(place, node) || nodes_has(place.exact, node))
        return;
    if (node->kind == NODE_LITERAL && !strpbrk(node->text, "lL"))
        node->text = arena_printf(arena, "%sf", node->text);
    else
        *node = *node_cast(arena, "float", node_copy(arena, node));
}

/* Only where the result is kept as a float, and nothing in the function asks for a double. */
static void narrow_constants(struct place place)
{
    const struct function *function = place.function;
    if (node_mentions(function->body, "double") || node_mentions(function->params, "double"))
        return;
    struct nodes all = node_all(place.program->arena, function->body);
    for (size_t i = 0; i < all.count; i++) {
        struct node *node = all.items[i];
        if (node->kind == NODE_ASSIGN && kind_of(place, node) == NUMBER_FLOAT)
            narrow(place, node->kids[1]);
        else if ((node->kind == NODE_DECLARE &&
                  value_kind_of_type(place.program, node->type) == NUMBER_FLOAT) ||
                 (node_is(node, NODE_JUMP, "return") && text_ends(function->head, " float")))
            narrow(place, node->kids[0]);
    }
}

static struct node *cheaper_power(struct place place, const struct node *call)
{
    const struct program *program = place.program;
    double power;
    if (kind_of(place, call->kids[0]) != NUMBER_FLOAT || !effects_is_pure(program, call->kids[0]) ||
        !value_of_real(program, call->kids[1], (struct bindings){0}, &power))
        return NULL;
    const char *base = print_operand(program->arena, call->kids[0]), *text = NULL;
    if (power != floor(power) && 2 * power == floor(2 * power))
        text = arena_printf(program->arena, "sqrtf(%s)", base);
    for (int i = 1; i <= fabs(power) && i <= HIGHEST_POWER; i++)
        text = text ? arena_printf(program->arena, "%s * %s", text, base) : base;
    if (!text || fabs(power) > HIGHEST_POWER || 2 * power != floor(2 * power))
        return NULL;
    return program_expression(program, power < 0 ? "1.0f / (%s)" : "%s", text);
}

static const struct node *root_in(struct place place, const struct node *factor)
{
    const struct program *program = place.program;
    const struct node *local =
        factor->kind == NODE_NAME ? function_variable(program, place.function, factor->text) : NULL;
    size_t declarations = 0;
    struct nodes locals = node_find(program->arena, place.function->body, NODE_DECLARE);
    for (size_t i = 0; local && i < locals.count; i++)
        declarations += text_equal(locals.items[i]->text, local->text);
    if (declarations != 1 || effects_changes(program, place.function->body, local->text) ||
        !node_is(local->kids[0], NODE_CALL, "kforge_sqrtf") || !effects_is_pure(program, local) ||
        kind_of(place, factor) != NUMBER_FLOAT)
        return NULL;
    return local;
}

/* The reciprocal of a product of locals that are square roots. Each gets its own beside it. */
static struct node *inverse_of(struct place place, const struct node *product, bool declare)
{
    struct arena *arena = place.program->arena;
    if (node_is(product, NODE_BINARY, "*")) {
        struct node *a = inverse_of(place, product->kids[0], declare),
                    *b = inverse_of(place, product->kids[1], declare);
        return a && b ? node_new(arena, NODE_BINARY, "*", a, b) : NULL;
    }
    const struct node *root = root_in(place, product);
    if (!root)
        return NULL;
    const char *name = arena_printf(arena, "kf_inverse_%s", root->text);
    if (declare)
        names_add(arena, place.inverses, root->text);
    return node_name(arena, name);
}

static void declare_inverses(struct place place, struct node *node)
{
    struct arena *arena = place.program->arena;
    for (size_t i = node->count; i--;) {
        const struct node *local = node->kids[i];
        declare_inverses(place, node->kids[i]);
        if (local->kind == NODE_DECLARE && names_has(place.inverses, local->text))
            node_insert(arena, node, i + 1,
                        program_statement(place.program, "const float kf_inverse_%s = rsqrtf(%s);",
                                          local->text,
                                          print_expression(arena, local->kids[0]->kids[0])));
    }
}

static void cheapen_division(struct place place, struct node *node)
{
    struct arena *arena = place.program->arena;
    struct node *top = node->kids[0], *bottom = node->kids[1];
    if (kind_of(place, node) != NUMBER_FLOAT || kind_of(place, bottom) > NUMBER_FLOAT)
        return;
    if (node->kind == NODE_ASSIGN) {
        if (!effects_is_pure(place.program, top))
            return;
        *node = *node_new(arena, NODE_ASSIGN, "=", top,
                          node_new(arena, NODE_BINARY, "/", node_copy(arena, top), bottom));
        cheapen_division(place, node->kids[1]);
    } else if (calls(place, bottom, "sqrt", 1) || node_is(bottom, NODE_CALL, "kforge_sqrtf")) {
        *node = *node_new(arena, NODE_BINARY, "*", top,
                          node_new(arena, NODE_CALL, "rsqrtf", bottom->kids[0], NULL));
    } else if (inverse_of(place, bottom, false)) {
        *node = *node_new(arena, NODE_BINARY, "*", top, inverse_of(place, bottom, true));
    } else {
        *node = *node_new(arena, NODE_CALL, "__fdividef", top, bottom);
    }
}

static void cheapen(struct place place, struct node *node)
{
    if (nodes_has(place.exact, node))
        return;
    struct node *power = calls(place, node, "pow", 2) ? cheaper_power(place, node) : NULL;
    if (power)
        *node = *power;
    if (word_within(node->type, "constexpr static"))
        return;
    for (size_t i = 0; i < node->count; i++)
        cheapen(place, node->kids[i]);
    if (node_is(node, NODE_BINARY, "/") || node_is(node, NODE_ASSIGN, "/="))
        cheapen_division(place, node);
    else if (calls(place, node, "exp", 1))
        node->text = "__expf";
    else if (calls(place, node, "sqrt", 1))
        node->text = "kforge_sqrtf";
}

static bool is_on_device(const struct function *function)
{
    return function->body && word_within(function->head, "__global__ __device__") &&
           !word_within(function->head, "__host__ constexpr");
}

void cheap_arithmetic(struct program *program)
{
    struct nodes exact = exact_find(program);
    for (size_t i = 0; i < program->function_count; i++) {
        struct place place = {program, program->functions[i], &(struct names){0}, exact};
        if (!is_on_device(place.function))
            continue;
        narrow_constants(place);
        cheapen(place, place.function->body);
        declare_inverses(place, place.function->body);
        if (place.inverses->count)
            settle_drop_unused(program, place.function->body);
        if (node_mentions(place.function->body, "kforge_sqrtf"))
            program_prelude(program, embedded_text("kforge/rewrite/glue/root.cuh"));
    }
}

void cheap_functions(struct program *program)
{
    static const char *const names[] = {"sin", "cos", "tan", "log", "log2", "log10", "pow"};
    struct nodes exact = exact_find(program);
    for (size_t i = 0; i < program->function_count; i++) {
        struct place place = {program, program->functions[i], NULL, exact};
        struct nodes all = is_on_device(place.function)
                               ? node_find(program->arena, place.function->body, NODE_CALL)
                               : (struct nodes){0};
        for (size_t at = 0; at < all.count; at++)
            for (size_t name = 0; name < COUNT_OF(names); name++)
                if (!nodes_has(exact, all.items[at]) &&
                    calls(place, all.items[at], names[name],
                          text_equal(names[name], "pow") ? 2 : 1))
                    all.items[at]->text = arena_printf(program->arena, "__%sf", names[name]);
    }
}
