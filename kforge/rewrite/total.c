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
    bool integer;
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
        if (!strings_has(names, member->text))
            strings_add(arena, &names, member->text);
    }
    for (size_t i = 0; i < names.count; i++) {
        search.name = names.items[i];
        if (effects_changes(program, flat, search.name) &&
            !add_total(search, flat, NUMBER_FLOAT, totals))
            return false;
    }
    return !node_uses(flat, variable->text);
}
