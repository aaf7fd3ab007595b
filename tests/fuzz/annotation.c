/* The whole scan of one file. It is refused, or gives kernels whose shapes can be worked out. */
#include "scanned.h"

static void check_kernel(struct arena *arena, const struct kernel *kernel)
{
    REQUIRE(*kernel->name && *kernel->slice && kernel->shape_count);
    REQUIRE(kernel->module ? text_ends(kernel->material, KERNEL_MATERIAL_END)
                           : hash_equal(kernel->key, hash_text(kernel->material)));
    REQUIRE(kernel_contract(arena, kernel));
    for (size_t i = 0; i < kernel->shape_count; i++)
        REQUIRE(shape_is_allowed(kernel, &kernel->shapes[i]));
}

static void fuzz(struct arena *arena, const char *input, size_t length)
{
    struct kernel *kernels;
    for (size_t i = 0, count = fuzz_scan(arena, input, length, &kernels); i < count; i++)
        check_kernel(arena, &kernels[i]);
}
