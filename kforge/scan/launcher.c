#include "scan/launcher.h"

#include "kernel/unit.h"

enum { DEFAULT_SHARED_LIMIT = 48 * 1024 };

static const char *values_text(struct arena *arena, const struct mention *dimensions)
{
    struct strings values = {0};
    for (size_t i = 0; i < dimensions->rank; i++)
        strings_add(arena, &values, expr_c_text(arena, dimensions->extents[i], ""));
    return values.count ? strings_join(arena, values, ", ") : "0";
}

/* The parameters keep their names, so another name is qualified if one of them hides it. */
static const char *unhidden(struct arena *arena, const struct kernel *kernel, const char *name)
{
    return kernel_param(kernel, name) ? arena_printf(arena, "::%s", name) : name;
}

void launcher_add(struct arena *arena, const struct launch *launch, struct kernel *kernel,
                  struct buffer *out)
{
    const char *function = unhidden(arena, kernel, kernel->function);
    const char *dim3 = unhidden(arena, kernel, "dim3");
    const char *shared = values_text(arena, &launch->shared);
    struct strings params = {0}, arguments = {0};
    for (const struct param *param = kernel->params; param < kernel->params + kernel->param_count;
         param++) {
        strings_add(arena, &params,
                    arena_printf(arena, "%s%s%s", param->spelling,
                                 param_is_buffer(param) ? "" : " ", param->name));
        strings_add(arena, &arguments,
                    param->own_type ? arena_printf(arena, "(%s)%s", param->own_type, param->name)
                                    : param->name);
    }

    buffer_printf(out, "\n%sstatic void " KERNEL_LAUNCHER "(%s, cudaStream_t kf_stream)\n{\n",
                  unit_includes(arena, kernel, false), strings_join(arena, params, ", "));
    if (launch->most_shared > DEFAULT_SHARED_LIMIT)
        buffer_printf(
            out, "    cudaFuncSetAttribute(%s, cudaFuncAttributeMaxDynamicSharedMemorySize, %s);\n",
            function, shared);
    buffer_printf(out,
                  "    %s kf_grid = %s(%s);\n    %s kf_block = %s(%s);\n    %s<<<kf_grid, "
                  "kf_block, %s, kf_stream>>>(%s);\n}\n",
                  dim3, dim3, values_text(arena, &launch->grid), dim3, dim3,
                  values_text(arena, &launch->block), function, shared,
                  strings_join(arena, arguments, ", "));
    kernel->function = KERNEL_LAUNCHER;
    kernel->stream_position = (int)kernel->param_count;
}
