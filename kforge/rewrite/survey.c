#include "rewrite/survey.h"

#include "rewrite/counted.h"
#include "rewrite/effects.h"

#include <stdlib.h>

enum { USUAL_TRIPS = 32, LONG_TRIPS = 32, NEAR = 4 };

struct walk {
    const struct space *space;
    const struct function *point;
    struct survey found;
};

/* Interleaved fields, as in p[3 * i + 1], count as neighbours. */
static bool steps_with(struct arena *arena, struct linear address, const char *name)
{
    long long factor = llabs(linear_factor(address, name));
    return factor && factor <= NEAR &&
           !linear_uses(linear_with(arena, address, name, linear_number(0)), name);
}

static void count_access(struct walk *walk, const struct access *access, double times,
                         const char *counter)
{
    const struct program *program = walk->space->program;
    const struct node *param = access->root ? function_param(walk->point, access->root) : NULL;
    if (!param || access->escapes || access->atomic)
        return;
    struct linear address = linear_of_address(program, walk->point, access->node);
    bool moves = false, adjacent = false;
    for (int axis = 0; axis < AXES; axis++) {
        bool steps = steps_with(program->arena, address, space_axes[axis]);
        walk->found.adjacent[axis] += steps ? times * (access->writes ? 1.5 : 1) : 0;
        walk->found.shared[axis] += linear_uses(address, space_axes[axis]) ? 0 : times;
        moves |= linear_uses(address, space_axes[axis]);
        adjacent |= steps;
    }
    bool along = counter && steps_with(program->arena, address, counter);
    walk->found.along_loop += along && moves && !adjacent ? times : 0;
    walk->found.all += times;
    const char *type = value_element_type(program, param);
    int bytes = type && (adjacent || along) ? value_size_of_type(program, type) : 0;
    walk->found.element_bytes =
        bytes > walk->found.element_bytes ? bytes : walk->found.element_bytes;
}

static void visit(struct walk *walk, struct node *node, double times, const char *counter)
{
    const struct program *program = walk->space->program;
    if (node->kind == NODE_FOR || node->kind == NODE_DO) {
        struct counted loop;
        long long trips = USUAL_TRIPS;
        bool counts = counted_read(program, walk->point, node, &loop);
        if (counts)
            (void)counted_trips(program, walk->point, &loop, walk->space->values, &trips);
        walk->found.longest = trips > walk->found.longest ? trips : walk->found.longest;
        visit(walk, node->kids[node->kind == NODE_FOR ? FOR_BODY : 0], times * (double)trips,
              counts && trips >= LONG_TRIPS ? loop.counter : counter);
    } else if (node->kind == NODE_BLOCK || node->kind == NODE_IF) {
        for (size_t i = 0; i < node->count; i++)
            visit(walk, node->kids[i], times, counter);
    } else {
        struct accesses all = effects_accesses(program, walk->point, node);
        for (size_t i = 0; i < all.count; i++)
            count_access(walk, &all.items[i], times, counter);
    }
}

struct survey survey_take(const struct space *space, const struct function *point)
{
    struct walk walk = {.space = space, .point = point};
    visit(&walk, point->body, 1, NULL);
    return walk.found;
}

bool survey_walks(const struct program *program, const struct function *point,
                  const struct node *loop, const char *counter)
{
    struct accesses all = effects_accesses(program, point, loop);
    for (const struct access *at = all.items; at < all.items + all.count; at++)
        if (at->root && function_param(point, at->root) && !at->escapes && !at->atomic &&
            steps_with(program->arena, linear_of_address(program, point, at->node), counter))
            return true;
    return false;
}
