#include "rewrite/reduction.h"

#include "rewrite/effects.h"
#include "rewrite/total.h"
#include "rewrite/value.h"

/* Without what hides a plain update: helpers such as `max`, and casts that only widen the name. */
static struct node *unwrapped(const struct program *program, const struct function *function,
                              const struct node *body, const char *name)
{
    struct node *copy = node_copy(program->arena, body);
    struct nodes calls = node_find(program->arena, copy, NODE_CALL);
    for (size_t i = calls.count; i--;) {
        struct node *call = calls.items[i], *value = value_of_call(program, function, call);
        for (size_t at = 0; at < call->count; at++)
            if (call->kids[at]->kind == NODE_CAST && text_equal(call->kids[at]->type, "double") &&
                node_is(call->kids[at]->kids[0], NODE_NAME, name))
                call->kids[at] = call->kids[at]->kids[0];
        if (value && node_uses(call, name))
            *call = *value;
    }
    return copy;
}

/* Whether every use is in a statement `s SIGN= a` or `s = s SIGN a`. */
static bool only_joins(const struct program *program, const struct node *body, const char *name,
                       const char *sign)
{
    size_t uses = 0;
    struct nodes statements = node_find(program->arena, body, NODE_EXPRESSION);
    for (size_t i = 0; i < statements.count; i++) {
        const struct node *update = statements.items[i]->kids[0];
        if (update->kind != NODE_ASSIGN || !node_is(update->kids[0], NODE_NAME, name) ||
            !effects_is_pure(program, update->kids[1]))
            continue;
        const struct node *value = update->kids[1];
        if (text_equal(update->text, arena_printf(program->arena, "%s=", sign)))
            uses += 1;
        else if (text_equal(update->text, "=") && node_is(value, NODE_BINARY, sign) &&
                 (node_is(value->kids[0], NODE_NAME, name) ||
                  node_is(value->kids[1], NODE_NAME, name)))
            uses += 2;
    }
    return uses == node_uses(body, name);
}

static const char *sign_of(const struct program *program, const struct function *function,
                           const struct node *body, const struct node *variable)
{
    static const char *const logical[] = {"&", "|", "^", "&&", "||"};
    struct node *totals = node_new(program->arena, NODE_LIST, "", NULL, NULL);
    if (value_size_of_type(program, variable->type) &&
        totals_add(program, function, unwrapped(program, function, body, variable->text), variable,
                   totals)) {
        const char *kind = totals->kids[0]->type;
        return !kind                         ? NULL
               : text_equal(kind, "sum")     ? "+"
               : text_equal(kind, "product") ? "*"
                                             : kind;
    }
    for (size_t i = 0; i < COUNT_OF(logical); i++)
        if (value_kind_of_type(program, variable->type) < NUMBER_FLOAT &&
            only_joins(program, body, variable->text, logical[i]))
            return logical[i];
    return NULL;
}

bool reductions_read(const struct program *program, const struct function *function,
                     const struct node *loop, struct reductions *found)
{
    struct arena *arena = program->arena;
    const struct node *body = loop->kids[FOR_BODY];
    struct names seen = {0};
    struct nodes locals = node_find(arena, loop, NODE_DECLARE);
    for (size_t i = 0; i < locals.count; i++)
        if (!word_within(locals.items[i]->type, "static"))
            names_add(arena, &seen, locals.items[i]->text);

    *found = (struct reductions){0};
    struct nodes names = node_find(arena, body, NODE_NAME);
    for (struct node **name = names.items; name < names.items + names.count; name++) {
        const char *text = (*name)->text;
        if (!names_add(arena, &seen, text) || !effects_changes(program, body, text))
            continue;
        const struct node *variable = function_variable(program, function, text);
        const char *sign = variable && !word_within(variable->type, "static")
                               ? sign_of(program, function, body, variable)
                               : NULL;
        if (!sign)
            return false;
        bool real = value_kind_of_type(program, variable->type) >= NUMBER_FLOAT;
        APPEND(arena, found->items, found->count,
               (struct reduction){text, sign, real && word_among(sign, "+ *")});
    }
    return true;
}
