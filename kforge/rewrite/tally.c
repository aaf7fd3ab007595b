#include "rewrite/tally.h"

#include "rewrite/effects.h"
#include "rewrite/print.h"
#include "rewrite/promise.h"

enum { MOST_SHARED_BYTES = 40 << 10 };

static bool is_statement(const struct node *node, const struct node *call)
{
    bool found = node->kind == NODE_EXPRESSION && node->kids[0] == call;
    for (size_t i = 0; !found && i < node->count; i++)
        found = is_statement(node->kids[i], call);
    return found;
}

static struct linear offset_of(const struct space *space, const struct access *access)
{
    const struct node *address = access->node;
    struct linear sum = node_is(address, NODE_PREFIX, "&")
                            ? linear_of_address(space->program, &space->point, address->kids[0])
                            : linear_of(space->program, &space->point, address);
    return linear_with(space->program->arena, sum, access->root, linear_number(0));
}

/* The elements of the contract's buffer, if no call has more than the tuned shape. */
static long long count_of(const struct program *program, const struct param *buffer)
{

    struct bindings certain = value_scalars(program, VALUES_CERTAIN);
    long long count = buffer->lanes, extent;
    for (size_t i = 0; i < buffer->rank; i++) {
        if (!expr_eval(buffer->extents[i], certain, &extent, &(struct error){0}))
            return 0;
        count *= extent;
    }
    return count;
}

static bool read_tally(const struct space *space, const struct node *param, struct tally *tally)
{
    const struct program *program = space->program;
    *tally = (struct tally){.root = param->text, .type = value_element_type(program, param)};
    if (!tally->type || value_size_of_type(program, tally->type) < 4 ||
        !promise_is_restricted(&space->point, param->text))
        return false;
    struct accesses all = effects_accesses(program, &space->point, space->point.body);
    size_t uses = 0;
    bool single = true;
    for (const struct access *at = all.items; at < all.items + all.count; at++) {
        if (at->root && !text_equal(at->root, param->text))
            continue;
        if (!at->root || !at->atomic || !text_equal(at->atomic->text, "atomicAdd") ||
            !is_statement(space->point.body, at->atomic) || at->atomic->count != 2 ||
            !text_equal(at->base, param->text) || at->node->kind == NODE_CAST)
            return false;
        struct linear offset = offset_of(space, at);
        const char *address =
            arena_printf(program->arena, "%s + %lld", param->text, offset.constant);
        single = single && !offset.count && (!uses || text_equal(address, tally->address));
        tally->address = address;
        uses++;
    }
    const struct param *buffer = launched_pointer(space->launched, param->text).buffer;
    bool whole =
        buffer && (int)scalar_info[buffer->type].size == value_size_of_type(program, tally->type);
    tally->count = single || !whole ? 0 : count_of(program, buffer);
    return uses && uses == node_uses(space->point.body, param->text) && (single || tally->count);
}

struct tallies tallies_find(const struct space *space)
{
    struct tallies tallies = {0};
    long long room = MOST_SHARED_BYTES;
    for (size_t i = 0; i < space->point.params->count; i++) {
        struct tally tally;
        if (!read_tally(space, space->point.params->kids[i], &tally) ||
            tally.count * value_size_of_type(space->program, tally.type) > room)
            continue;
        room -= tally.count * value_size_of_type(space->program, tally.type);
        APPEND(space->program->arena, tallies.items, tallies.count, tally);
    }
    return tallies;
}

static void keep(const struct program *program, const struct tally *tally, struct node *body)
{
    struct arena *arena = program->arena;
    const char *copy = arena_printf(arena, "kf_own_%s", tally->root);
    struct nodes calls = node_find(arena, body, NODE_CALL);
    for (size_t i = 0; !tally->count && i < calls.count; i++) {
        struct node *call = calls.items[i];
        if (text_equal(call->text, "atomicAdd") && node_uses(call->kids[0], tally->root))
            *call = *node_new(arena, NODE_ASSIGN, "+=", node_name(arena, copy),
                              node_cast(arena, tally->type, call->kids[1]));
    }
    node_rename(body, 0, tally->root, copy);
    if (!tally->count) {
        node_insert(arena, body, 0, program_statement(program, "%s %s = 0;", tally->type, copy));
        node_add(arena, body,
                 program_statement(program, "kforge_add_up(%s, %s);", tally->address, copy));
        return;
    }
    node_insert(arena, body, 0, program_statement(program, "kforge_clear(%s);", copy));
    node_insert(
        arena, body, 0,
        program_statement(program, "__shared__ %s %s[%lld];", tally->type, copy, tally->count));
    node_add(arena, body, program_statement(program, "kforge_add_all(%s, %s);", tally->root, copy));
}

void tallies_keep(const struct program *program, struct tallies tallies, struct node *body)
{
    for (size_t i = 0; i < tallies.count; i++)
        keep(program, &tallies.items[i], body);
}
