#include "rewrite/plain.h"

#include "rewrite/effects.h"
#include "rewrite/flatten.h"
#include "rewrite/inlining.h"
#include "rewrite/omp.h"
#include "rewrite/settle.h"
#include "rewrite/value.h"

#include <string.h>

enum { MOST_NODES = 3000 }; /* the analyses take time that grows with its cube */

static bool simplify_pragmas(struct program *program)
{
    if (word_within(program_code(program), "threadprivate _Thread_local thread_local __thread"))
        return false;
    for (size_t i = 0; i < program->function_count; i++) {
        struct function *function = program->functions[i];
        if (function->body
                ? !omp_simplify(program, function)
                : word_within(function->source, "omp") || strstr(function->source, "omp_get"))
            return false;
    }
    return true;
}

/* The public function casts a buffer to the type that the entry now takes, as C++ would insist. */
static void retype_buffers(struct program *program, const struct function *entry)
{
    struct kernel *kernel = arena_alloc(program->arena, 1, sizeof *kernel);
    *kernel = *program->kernel;
    kernel->params = arena_alloc(program->arena, kernel->param_count, sizeof *kernel->params);
    for (size_t i = 0; i < kernel->param_count; i++) {
        kernel->params[i] = program->kernel->params[i];
        if (kernel->params[i].own_type)
            kernel->params[i].own_type = value_plain_type(program, entry->params->kids[i]->type);
    }
    program->kernel = kernel;
}

void plain_prepare(struct program *program)
{
    /* What the entry does not reach, such as the function that fills inputs, has no say. */
    program_load(program, program_code(program), program->language, program->entry, -1);
    struct function *entry = program_function(program, program->entry);
    if (!entry || !entry->body || node_size(entry->body) > MOST_NODES ||
        !text_equal(entry->name, program->entry) ||
        entry->params->count != program->kernel->param_count || !simplify_pragmas(program) ||
        !flatten_arrays(program)) {
        program->entry = NULL;
        return;
    }
    retype_buffers(program, entry);
    inlining_expand(program, entry, MOST_NODES);
    settle_function(program, entry);
    settle_drop_unused(program, entry->body);
}

void plain_restrict(struct program *program)
{
    const struct function *entry = program_function(program, program->entry);
    struct node **params = entry->params->kids;
    for (size_t i = 0; i < entry->params->count; i++) {
        bool alone = text_ends(params[i]->type, "*") &&
                     !effects_changes(program, entry->body, params[i]->text);
        for (size_t at = 0; alone && at < program->kernel->param_count; at++) {
            uint64_t aliases = program->kernel->params[at].aliases;
            alone = at == i ? !aliases : !(aliases & param_bit(i));
        }
        if (alone)
            params[i]->type = arena_printf(program->arena, "%s__restrict__", params[i]->type);
    }
}
