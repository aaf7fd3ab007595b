/* The whole scan of one file, whose words choose its language. It is refused with a place, or gives
 * kernels whose shapes can be worked out. */
#include "fuzz.h"

#include "scan/scan.h"
#include "source/lexer.h"

/* An #include or a `context` line with a folder in it could name any file of this machine. */
static bool names_a_folder(struct arena *arena, const char *text)
{
    for (const char *at = text; (at = strstr(at, "context")); at++)
        if (memchr(at, '/', strcspn(at, "\n")))
            return true;
    for (const struct token *token = lexer_split_code(arena, text).items; token->text; token++)
        if ((token->kind == TOKEN_STRING || token->kind == TOKEN_HEADER) &&
            strchr(token->text, '/'))
            return true;
    return false;
}

static void check_kernel(struct arena *arena, const struct kernel *kernel)
{
    REQUIRE(*kernel->name && *kernel->slice && kernel->shape_count);
    REQUIRE(hash_equal(kernel->key, hash_text(kernel->material)));
    REQUIRE(kernel_contract(arena, kernel));
    for (size_t i = 0; i < kernel->shape_count; i++)
        REQUIRE(shape_is_allowed(kernel, &kernel->shapes[i]));
}

static void fuzz(struct arena *arena, const char *input, size_t length)
{
    if (names_a_folder(arena, input))
        return;
    const char *name = strstr(input, "__global__") ? "input.cu"
                       : strstr(input, "::")       ? "input.cpp"
                                                   : "input.c";
    fuzz_write(arena, name, input, length);

    struct scan_options options = {.root = fuzz_folder(), .sources = {&name, 1}};
    struct kernel *kernels;
    size_t count;
    struct error err;
    if (!scan_project(arena, &options, &kernels, &count, &err)) {
        fuzz_check_refusal(&err);
        return;
    }
    for (size_t i = 0; i < count; i++)
        check_kernel(arena, &kernels[i]);
}
