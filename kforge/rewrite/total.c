#include "rewrite/total.h"

#include "rewrite/effects.h"
#include "rewrite/print.h"
#include "rewrite/value.h"

static bool is_added(const struct node *value, const char *name)
{
    if (node_is(value, NODE_CALL, "fma fmaf __fmaf_rn") && value->count == 3)
        return is_added(value->kids[2], name);
    if (node_is(value, NODE_BINARY, "+ -"))
        return is_added(value->kids[0], name) ||
               (*value->text == '+' && is_added(value->kids[1], name));
    return node_is(value, NODE_NAME, name);
}

/* For a test under which the variable becomes `value`, or with `keeps` stays as it is. */
static const char *extreme_of(const struct node *test, const struct node *value, const char *name,
                              bool keeps)
{
    for (int side = 0; side < 2 && node_is(test, NODE_BINARY, "< <= > >="); side++)
        if (node_is(test->kids[side], NODE_NAME, name) && node_equal(test->kids[!side], value) &&
            !node_uses(value, name))
            return ((*test->text == '<') == !side) != keeps ? "max" : "min";
    return NULL;
}

static const char *kind_of_value(const struct node *value, const char *name)
{
    for (int side = 1; side < 3 && value->kind == NODE_CHOICE; side++)
        if (node_is(value->kids[side], NODE_NAME, name))
            return extreme_of(value->kids[0], value->kids[3 - side], name, side == 1);
    if (node_uses(value, name) != 1)
        return NULL;
    if (is_added(value, name))
        return "sum";
    if (value->count != 2 ||
        (!node_is(value->kids[0], NODE_NAME, name) && !node_is(value->kids[1], NODE_NAME, name)))
        return NULL;
    if (value->kind == NODE_CALL && word_within(value->text, "max fmax fmaxf min fmin fminf"))
        return word_within(value->text, "max fmax fmaxf") ? "max" : "min";
    return node_is(value, NODE_BINARY, "*") ? "product" : NULL;
}

static const struct node *update_in(const struct node *statement, const char *name)
{
    const struct node *update = statement->kind == NODE_EXPRESSION ? statement->kids[0] : NULL;
    return update && update->count && node_is(update->kids[0], NODE_NAME, name) ? update : NULL;
}

struct search {
    const struct program *program;
    const struct function *function;
    const char *name, *kind;
    bool integer, is_unsigned;
};

static const char *kind_of_statement(const struct search *search, const struct node *node)
{
    const char *name = search->name;
    bool tested = node->kind == NODE_IF && node->kids[1]->count == 1 && !node->kids[2]->count;
    const struct node *update = update_in(tested ? node->kids[1]->kids[0] : node, name);
    if (!update)
        return NULL;
    if (update->kind != NODE_ASSIGN)
        return !tested && word_among(update->text, "++ --") ? "sum" : NULL;
    const struct node *value = update->kids[1];
    if (!effects_is_pure(search->program, value) ||
        (search->integer && value_kind(search->program, search->function, value) >= NUMBER_FLOAT))
        return NULL;
    /* Beside an unsigned value, a signed variable is not compared as the number that it is. */
    bool mixed = search->integer && !search->is_unsigned &&
                 value_kind(search->program, search->function, value) == NUMBER_UNSIGNED;
    if (mixed && text_equal(update->text, "=") && !is_added(value, name))
        return NULL;
    if (text_equal(update->text, "="))
        return tested ? extreme_of(node->kids[0], value, name, false) : kind_of_value(value, name);
    if (tested || node_uses(value, name))
        return NULL;
    return word_among(update->text, "+= -=") ? "sum" : *update->text == '*' ? "product" : NULL;
}

static bool only_updates(struct search *search, const struct node *node)
{
    const char *kind = kind_of_statement(search, node);
    if (kind) {
        search->kind = search->kind ? search->kind : kind;
        return text_equal(kind, search->kind);
    }
    for (size_t i = 0; i < node->count; i++)
        if (!only_updates(search, node->kids[i]))
            return false;
    return !node_is(node, NODE_NAME, search->name);
}

static bool add_total(struct search search, const struct node *body, enum number kind,
                      struct node *totals)
{
    search.integer = kind < NUMBER_FLOAT;
    search.is_unsigned = kind == NUMBER_UNSIGNED;
    if (kind == NUMBER_OTHER || !only_updates(&search, body))
        return false;
    struct node *total = node_new(search.program->arena, NODE_DECLARE, search.name, NULL, NULL);
    total->type = search.kind;
    node_add(search.program->arena, totals, total);
    return true;
}

bool totals_add(const struct program *program, const struct function *function,
                const struct node *body, const struct node *variable, struct node *totals)
{
    struct arena *arena = program->arena;
    struct search search = {.program = program, .function = function, .name = variable->text};
    if (variable->count > 1)
        return false;
    if (value_size_of_type(program, variable->type))
        return value_size_of_type(program, variable->type) >= 4 &&
               add_total(search, body, value_kind_of_type(program, variable->type), totals);

    /* A floating member is taken for a variable with a dot in its name. */
    struct node *flat = node_copy(arena, body);
    struct nodes members = node_find(arena, flat, NODE_MEMBER);
    struct strings names = {0};
    for (size_t i = 0; i < members.count; i++) {
        struct node *member = members.items[i];
        if (!node_is(member->kids[0], NODE_NAME, variable->text))
            continue;
        enum number kind = value_kind(program, function, member);
        if (kind != NUMBER_FLOAT && kind != NUMBER_DOUBLE)
            return false;
        *member = *node_name(arena, print_expression(arena, member));
        strings_add_once(arena, &names, member->text);
    }
    for (size_t i = 0; i < names.count; i++) {
        search.name = names.items[i];
        if (effects_changes(program, flat, search.name) &&
            !add_total(search, flat, NUMBER_FLOAT, totals))
            return false;
    }
    return !node_uses(flat, variable->text);
}

static bool is_plain_int(const struct program *program, const struct function *function,
                         const char *name)
{
    const struct node *variable = function_variable(program, function, name);
    return variable && variable->count == 1 &&
           text_equal(value_plain_type(program, variable->type), "int");
}

struct node *totals_take_places(const struct program *program, const struct function *function,
                                const struct node *body, const char *counter, struct node *places)
{
    struct arena *arena = program->arena;
    struct node *copy = node_copy(arena, body);
    struct nodes tests = node_find(arena, copy, NODE_IF);
    for (struct node **test = tests.items; test < tests.items + tests.count; test++) {
        struct node *then = (*test)->kids[1];
        for (size_t at = 0; at < 2 && then->count == 2 && !(*test)->kids[2]->count; at++) {
            const struct node *place = then->kids[at], *extreme = then->kids[!at];
            if (place->kind != NODE_EXPRESSION || extreme->kind != NODE_EXPRESSION ||
                !node_is(place->kids[0], NODE_ASSIGN, "=") ||
                !node_is(extreme->kids[0], NODE_ASSIGN, "="))
                continue;
            struct node *const *noted = place->kids[0]->kids, *const *kept = extreme->kids[0]->kids;
            const char *kind = extreme_of((*test)->kids[0], kept[1], kept[0]->text, false);
            if (!kind || (*test)->kids[0]->text[1] || noted[0]->kind != NODE_NAME ||
                kept[0]->kind != NODE_NAME || !node_is(noted[1], NODE_NAME, counter) ||
                !is_plain_int(program, function, noted[0]->text) ||
                node_uses(body, noted[0]->text) != 1 || node_uses(body, kept[0]->text) != 2 ||
                value_kind(program, function, kept[0]) != value_kind(program, function, kept[1]))
                continue;
            struct node *found = node_new(arena, NODE_DECLARE, noted[0]->text, kept[0], NULL);
            found->type = kind;
            node_add(arena, places, found);
            node_remove(arena, then, at);
        }
    }
    return copy;
}
