#include "rewrite/lowered.h"

/* As in kforge_lower.py. The prefix keeps a module's names from meeting those of C or the loops. */
#define FUNCTION "forward"
#define INPUT_PREFIX "in_"

const struct kernel *lowered_kernel(struct arena *arena, const struct kernel *kernel)
{
    if (!kernel->module)
        return kernel;
    if (!kernel->lowered)
        return NULL;
    struct kernel *plain = arena_alloc(arena, 1, sizeof *plain);
    *plain = *kernel;
    plain->function = FUNCTION;
    plain->slice = kernel->lowered;
    plain->flags = (struct strings){0};
    plain->params = arena_alloc(arena, kernel->param_count, sizeof *plain->params);
    for (size_t i = 0; i < kernel->param_count; i++) {
        plain->params[i] = kernel->params[i];
        if (kernel->params[i].role == ROLE_IN)
            plain->params[i].name = arena_printf(arena, INPUT_PREFIX "%s", kernel->params[i].name);
    }
    return plain;
}
