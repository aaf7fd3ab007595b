#include "rewrite/threads.h"

#include <string.h>

enum { DEEPEST = 8 }; /* calls within calls */

static bool is_collective(const char *call)
{
    static const char *const starts[] = {
        "__sync",        "__shfl",     "__ballot",     "__any",         "__all",
        "__match",       "__reduce",   "__activemask", "__uni_",        "__nanosleep",
        "__threadfence", "__pipeline", "__mbarr",      "__barrier_sync"};
    for (size_t i = 0; i < COUNT_OF(starts); i++)
        if (text_starts(call, starts[i]))
            return true;
    return (strstr(call, "::") && !text_starts(call, "std::") && !text_starts(call, "::")) ||
           (text_starts(call, "atomic") && text_ends(call, "_block"));
}

static bool cooperates(const struct program *program, const struct function *function, int depth)
{
    struct arena *arena = program->arena;
    if (!function->body || depth == DEEPEST)
        return true;
    struct nodes all =
        node_all(arena, node_new(arena, NODE_BLOCK, "", function->params, function->body));
    for (size_t i = 0; i < all.count; i++) {
        const struct node *node = all.items[i];
        const struct function *callee =
            node->kind == NODE_CALL ? program_function(program, node->text) : NULL;
        if (word_within(node->type, "__shared__ volatile") ||
            (word_within(node->type, "static") && !word_within(node->type, "const constexpr")) ||
            node->kind == NODE_LAUNCH || node->kind == NODE_TEXT ||
            (depth && node_is(node, NODE_NAME, "threadIdx blockIdx blockDim gridDim")) ||
            (callee ? cooperates(program, callee, depth + 1)
                    : node->kind == NODE_CALL && is_collective(node->text)))
            return true;
    }
    return false;
}

bool threads_cooperate(const struct program *program, const struct function *kernel)
{
    return cooperates(program, kernel, 0);
}
