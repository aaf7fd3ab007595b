/* annotated.h: a kernel from a few lines of text, through the real scan. */
#ifndef KFORGE_TESTS_ANNOTATED_H
#define KFORGE_TESTS_ANNOTATED_H

#include "base/file.h"
#include "scan/scan.h"
#include "unit.h"

#include <stdlib.h>

/* `lines` are the annotation's, separated by ";". The function is named f, and is a bare CUDA
 * kernel if there is a `launch` line. */
static const struct kernel *annotated(struct arena *arena, const char *lines, const char *params,
                                      const char *body)
{
    bool cuda = strstr(lines, "launch ") != NULL;
    const char *text = arena_printf(arena, "// @kforge\n// %s\n%svoid f(%s) { %s }\n",
                                    strings_join(arena, text_split(arena, lines, ";"), "\n// "),
                                    cuda ? "__global__ " : "", params, body);
    char root[] = "/tmp/kforge-test-XXXXXX";
    assert_non_null(mkdtemp(root));

    struct scan_options options = {.root = root, .out = path_join(arena, root, "out")};
    struct kernel *kernels = NULL;
    size_t count = 0;
    struct error err;
    bool scanned =
        file_write(path_join(arena, root, cuda ? "f.cu" : "f.c"), text, strlen(text), &err) &&
        scan_project(arena, &options, &kernels, &count, &err);
    file_remove_tree(root);
    if (!scanned)
        fail_msg("%s", err.message);
    assert_int_equal(count, 1);
    return kernels;
}

#endif
