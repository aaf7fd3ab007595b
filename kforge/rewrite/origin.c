#include "rewrite/origin.h"

#include "rewrite/effects.h"

const struct node *origin_allocation(const struct node *declaration)
{
    if (declaration->kind != NODE_DECLARE)
        return NULL;
    const struct node *value = declaration->kids[0];
    value = value->kind == NODE_CAST ? value->kids[0] : value;
    bool allocates = node_is(value, NODE_CALL, "malloc calloc aligned_alloc") &&
                     value->count == (text_equal(value->text, "malloc") ? 1 : 2);
    return allocates ? value : NULL;
}

/* The parameter, array or allocation that the pointer starts in; NULL if that is unknown. */
static const char *origin_of(const struct program *program, const struct function *entry,
                             const char *name)
{
    const struct node *variable = function_variable(program, entry, name);
    if (!variable || variable->count > 1 || function_param(entry, name) ||
        origin_allocation(variable))
        return name;
    const char *from = effects_base(program, entry, variable->kids[0]);
    return from && !text_equal(from, name) && !effects_changes(program, entry->body, from)
               ? origin_of(program, entry, from)
               : NULL;
}

static bool is_copy(const struct node *statement, const char *to, const char *from)
{
    const struct node *copy = statement->kind == NODE_EXPRESSION ? statement->kids[0] : statement;
    return node_is(copy, NODE_ASSIGN, "=") && node_is(copy->kids[0], NODE_NAME, to) &&
           node_is(copy->kids[1], NODE_NAME, from);
}

/* Of `T *t = a; a = b; b = t;` from `at` on, the one that is not `name`. NULL for anything else. */
static const char *swapped_with(struct node *const *at, const char *name)
{
    const struct node *second = at[1]->kind == NODE_EXPRESSION ? at[1]->kids[0] : at[1];
    if (at[0]->kind != NODE_DECLARE || at[0]->kids[0]->kind != NODE_NAME ||
        second->kind != NODE_ASSIGN)
        return NULL;
    const char *a = at[0]->kids[0]->text, *b = second->kids[1]->text;
    if (!is_copy(at[1], a, b) || !is_copy(at[2], b, at[0]->text))
        return NULL;
    return text_equal(name, a) ? b : text_equal(name, b) ? a : NULL;
}

/* The name itself if it never changes, or the one name that it only changes places with. */
static const char *partner_of(const struct program *program, const struct function *entry,
                              const char *name)
{
    const char *partner = name;
    size_t swaps = 0;
    struct nodes blocks = node_find(program->arena, entry->body, NODE_BLOCK);
    for (struct node **block = blocks.items; block < blocks.items + blocks.count; block++) {
        for (size_t i = 0; i + 2 < (*block)->count; i++) {
            const char *other = swapped_with(&(*block)->kids[i], name);
            if (other && swaps++ && !text_equal(other, partner))
                return NULL;
            partner = other ? other : partner;
        }
    }
    return effects_changes(program, entry->body, name) == swaps &&
                   effects_changes(program, entry->body, partner) == swaps
               ? partner
               : NULL;
}

static enum kinship compare_starts(const struct program *program, const struct function *entry,
                                   const char *a, const char *b)
{
    const char *first = origin_of(program, entry, a), *second = origin_of(program, entry, b);
    if (!first || !second || text_equal(first, second))
        return KIN_UNKNOWN;
    const struct kernel *kernel = program->kernel;
    const struct param *one = NULL, *other = NULL;
    for (size_t i = 0; i < kernel->param_count; i++) {
        one = text_equal(entry->params->kids[i]->text, first) ? &kernel->params[i] : one;
        other = text_equal(entry->params->kids[i]->text, second) ? &kernel->params[i] : other;
    }
    if (!one || !other ||
        !((one->aliases | param_bit((size_t)(one - kernel->params))) &
          (other->aliases | param_bit((size_t)(other - kernel->params)))))
        return KIN_APART;
    return first == a && second == b ? KIN_ALIGNED : KIN_UNKNOWN;
}

enum kinship origin_compare(const struct program *program, const struct function *entry,
                            const char *a, const char *b)
{
    if (text_equal(a, b))
        return KIN_ALIGNED;
    const char *as[] = {a, partner_of(program, entry, a)},
               *bs[] = {b, partner_of(program, entry, b)};
    if (!as[1] || !bs[1])
        return KIN_UNKNOWN;
    if (text_equal(as[1], b) || (as[1] == a && bs[1] == b))
        return compare_starts(program, entry, a, b);
    for (size_t i = 0; i < 4; i++)
        if (compare_starts(program, entry, as[i / 2], bs[i % 2]) != KIN_APART)
            return KIN_UNKNOWN;
    return KIN_APART;
}
