/* The rewrites, on the first kernel of a file. The input's length chooses among them. Whatever its
 * code holds, they end, and give the same program or none on a second go. */
#include "scanned.h"

#include "rewrite/rewrite.h"

static void check_rewrites(struct arena *arena, const struct kernel *kernel, const char *arch,
                           size_t choice)
{
    struct history history = {
        .kernel = kernel, .shape = kernel->shapes, .baseline.device.units = 4};
    struct error err;
    REQUIRE(arch_parse(arena, arch, &history.arch, &err));

    struct rewrites all = rewrites_for(history.arch);
    struct strings plan = {0};
    for (size_t i = 0; i < all.count; i++)
        if (choice % 2 || i == choice / 2 % all.count)
            plan = rewrite_extend(arena, history.arch, plan, &all.items[i]);
    const char *source = rewrite_source(arena, &history, plan);
    const char *again = rewrite_source(arena, &history, plan);
    REQUIRE(source ? again && text_equal(source, again) : !again);
}

static void fuzz(struct arena *arena, const char *input, size_t length)
{
    struct kernel *kernels;
    if (!fuzz_scan(arena, input, length, &kernels) || kernels->module)
        return;
    check_rewrites(arena, kernels, "sm_90", length);
    if (kernels->language != LANGUAGE_CUDA)
        check_rewrites(arena, kernels, "x86-64-v3", length);
}
