/* tree.h: a project in a temporary folder, for tests that scan. */
#ifndef KFORGE_TESTS_TREE_H
#define KFORGE_TESTS_TREE_H

#include "unit.h"

#include "base/file.h"
#include "scan/scan.h"

#include <stdlib.h>

struct tree {
    struct arena *arena;
    const char *top; /* holds the root, and what lies outside it */
    struct scan_options options;
    struct strings warnings;
    struct kernel *kernels;
    size_t count;
    struct error err;
};

static inline void tree_note(void *context, enum note_level level, const char *text)
{
    struct tree *tree = context;
    if (level == NOTE_WARNING)
        strings_add(tree->arena, &tree->warnings, arena_strdup(tree->arena, text));
}

static inline int tree_setup(void **state)
{
    struct arena *arena = arena_new();
    struct tree *tree = *state = arena_alloc(arena, 1, sizeof *tree);
    const char *temporary = getenv("TMPDIR");
    tree->arena = arena;
    tree->top = path_real(
        arena, mkdtemp(path_join(arena, temporary ? temporary : "/tmp", "kforge-test-XXXXXX")));
    tree->options.root = path_join(arena, tree->top, "root");
    tree->options.out = path_join(arena, tree->options.root, "build/kforge");
    tree->options.notes = (struct notes){tree_note, tree};
    return !file_make_folders(tree->options.root, &tree->err);
}

static inline int tree_teardown(void **state)
{
    struct tree *tree = *state;
    file_remove_tree(tree->top);
    arena_free(tree->arena);
    return 0;
}

/* A test whose `*state` is an empty tree. */
#define TREE_TEST(function) cmocka_unit_test_setup_teardown(function, tree_setup, tree_teardown)

static inline const char *tree_path(struct tree *tree, const char *name)
{
    return path_join(tree->arena, tree->options.root, name);
}

static inline void tree_write(struct tree *tree, const char *name, const char *text)
{
    assert_true(file_write(tree_path(tree, name), text, strlen(text), &tree->err));
}

static inline void tree_flags(struct tree *tree, const char *flags)
{
    tree->options.flags = text_split(tree->arena, flags, " ");
}

static inline bool tree_try(struct tree *tree)
{
    tree->warnings = (struct strings){0};
    return scan_project(tree->arena, &tree->options, &tree->kernels, &tree->count, &tree->err);
}

static inline void tree_scan(struct tree *tree)
{
    if (!tree_try(tree))
        fail_msg("%s: %s\n%s", tree->err.place, tree->err.message, tree->err.quote);
}

/* Makes `text` the file, and returns the only kernel of the tree. */
static inline const struct kernel *tree_kernel(struct tree *tree, const char *name,
                                               const char *text)
{
    tree_write(tree, name, text);
    tree_scan(tree);
    if (tree->count != 1)
        fail_msg("%zu kernels in:\n%s", tree->count, text);
    return tree->kernels;
}

/* The text with its first `old` replaced. */
static inline char *replaced(struct arena *arena, const char *text, const char *old,
                             const char *new)
{
    const char *at = strstr(text, old);
    assert_non_null(at);
    return arena_printf(arena, "%.*s%s%s", (int)(at - text), text, new, at + strlen(old));
}

#endif
