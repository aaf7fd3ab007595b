#include "rewrite/unroll.h"

#include "rewrite/launch.h"
#include "rewrite/loop.h"

/* Says whether the node has a loop that is not unrolled in full. */
static bool unroll(const struct program *program, const struct function *kernel, struct node *node)
{
    bool inner = false;
    for (size_t i = 0; i < node->count; i++)
        inner |= unroll(program, kernel, node->kids[i]);
    if (node->kind != NODE_FOR || node->above.count)
        return inner || node->kind == NODE_DO ||
               (node->kind == NODE_FOR && !strings_has(node->above, "#pragma unroll"));
    bool full = loop_is_short(program, kernel, node, &(struct range){0});
    if (full || (!inner && counted_read(program, kernel, node, &(struct counted){0})))
        strings_add(program->arena, &node->above,
                    full ? "#pragma unroll" : "#pragma unroll kf_unroll");
    return !full;
}

void unroll_kernels(struct program *program)
{
    struct launches all = launches_find(program);
    for (size_t i = 0; i < all.count; i++) {
        const struct function *kernel = all.items[i].kernel;
        unroll(program, kernel, kernel->body);
        if (!node_mentions(kernel->body, "kf_unroll"))
            continue;
        program_knob(program, "KF_UNROLL", "4,8,2,16,1");
        struct node *constant = program_statement(program, "constexpr int kf_unroll = KF_UNROLL;");
        strings_add(program->arena, &constant->above, "// A pragma expands no macro.");
        node_insert(program->arena, kernel->body, 0, constant);
    }
}
