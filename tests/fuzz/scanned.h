/* scanned.h: an input as a project's one file, whose words choose its language. */
#ifndef KFORGE_TESTS_SCANNED_H
#define KFORGE_TESTS_SCANNED_H

#include "fuzz.h"

#include "scan/scan.h"
#include "source/lexer.h"

/* An #include or a `context` line with a folder in it could name any file of this machine. */
static inline bool names_a_folder(struct arena *arena, const char *text)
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

/* Returns how many kernels it has: none if it is refused, which must be with a place. */
static inline size_t fuzz_scan(struct arena *arena, const char *input, size_t length,
                               struct kernel **kernels)
{
    if (names_a_folder(arena, input))
        return 0;
    const char *name = strstr(input, "__global__") ? "input.cu"
                       : strstr(input, "def ")     ? "input.py"
                       : strstr(input, "::")       ? "input.cpp"
                                                   : "input.c";
    fuzz_write(arena, name, input, length);

    struct scan_options options = {.root = fuzz_folder(), .sources = {&name, 1}};
    size_t count;
    struct error err;
    if (scan_project(arena, &options, kernels, &count, &err))
        return count;
    fuzz_check_refusal(&err);
    return 0;
}

#endif
