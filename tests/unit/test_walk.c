/* Which files a scan reads. */
#include "tree.h"

#include "scan/index.h"

#include <unistd.h>

static void put_kernel(struct tree *tree, const char *path, const char *name)
{
    tree_write(tree, path,
               arena_printf(tree->arena, "// @kforge %s out y[1]\nvoid f(float *y) {}\n", name));
}

static const char *found(struct tree *tree)
{
    struct strings names = {0};
    tree_scan(tree);
    for (size_t i = 0; i < tree->count; i++)
        strings_add(tree->arena, &names, tree->kernels[i].name);
    return strings_join(tree->arena, names, " ");
}

static void some_folders_are_passed_over_unless_named(void **state)
{
    struct tree *tree = *state;
    put_kernel(tree, "z.c", "a");
    put_kernel(tree, "deep/er/a.hpp", "b");
    put_kernel(tree, "notes.txt", "text");
    put_kernel(tree, ".git/a.c", "hidden");
    put_kernel(tree, "build/kforge/a.c", "emitted");
    put_kernel(tree, "old/a.c", "emitted_before");
    tree_write(tree, "old/kforge.mk", "");
    tree_write(tree, "old/kforge_kernels.h", "");
    put_kernel(tree, "other/src/a.c", "foreign");
    tree_write(tree, "other/kforge.conf", "");
    tree_write(tree, "kforge.conf", "");
    assert_string_equal(found(tree), "a b");

    tree->options.sources = text_split(tree->arena, "other .git/a.c z.c ./z.c", " ");
    assert_string_equal(found(tree), "a foreign hidden");
}

static void exclusions_are_paths_or_patterns(void **state)
{
    struct tree *tree = *state;
    put_kernel(tree, "vendor/x/a.c", "a");
    put_kernel(tree, "vendored/b.c", "b");
    put_kernel(tree, "src/c.gen.c", "c");
    put_kernel(tree, "src/[d].c", "d");
    tree->options.exclude = text_split(tree->arena, "./vendor/ *.gen.c", " ");
    assert_string_equal(found(tree), "b d");
    strings_add(tree->arena, &tree->options.exclude, tree_path(tree, "src/[d].c"));
    assert_string_equal(found(tree), "b");
}

static void a_source_that_is_missing_or_no_code_is_an_error(void **state)
{
    struct tree *tree = *state;
    tree->options.sources = text_split(tree->arena, "notes.txt", " ");
    assert_false(tree_try(tree));
    assert_contains(tree->err.message, "No such file");
    tree_write(tree, "notes.txt", "");
    assert_false(tree_try(tree));
    assert_contains(tree->err.message, "no C, C++, CUDA or Python file");
}

static void links_are_followed_once(void **state)
{
    static const char *const links[][2] = {
        {".", "src/self"},  {"../..", "src/up"}, {"loop", "loop"},       {"nowhere.c", "broken.c"},
        {"src/a.c", "a.c"}, {"src", "alias"},    {"../shared", "shared"}};
    struct tree *tree = *state;
    put_kernel(tree, "src/a.c", "a");
    put_kernel(tree, "../shared/b.c", "b");
    put_kernel(tree, "../beside/c.c", "c");
    for (size_t i = 0; i < COUNT_OF(links); i++)
        assert_int_equal(symlink(links[i][0], tree_path(tree, links[i][1])), 0);
    assert_string_equal(found(tree), "a b");
    assert_string_equal(tree->kernels->where.file, "src/a.c");
}

static void huge_binary_and_special_files_do_no_harm(void **state)
{
    static const char binary[] = "\177ELF\0// @kforge\n";
    struct tree *tree = *state;
    put_kernel(tree, "a.c", "a");
    assert_true(file_write(tree_path(tree, "binary.c"), binary, sizeof binary, &tree->err));
    tree_write(tree, "huge.c", "");
    assert_int_equal(truncate(tree_path(tree, "huge.c"), 1LL << 36), 0);
    assert_int_equal(mkfifo(tree_path(tree, "pipe.c"), 0600), 0);
    assert_string_equal(found(tree), "a");
    assert_int_equal(tree->warnings.count, 1);
    assert_contains(strings_join(tree->arena, tree->warnings, ""), "binary.c and its '@kforge'");
}

static void a_marker_is_found_across_the_pieces_of_a_long_file(void **state)
{
    struct tree *tree = *state;
    for (int length = 65520; length < 65536; length += 3)
        tree_kernel(
            tree, "a.c",
            arena_printf(tree->arena, "%*s\n// @kforge out y[1]\nvoid f(float *y) {}", length, ""));
}

static void an_annotation_in_utf16_is_not_lost_in_silence(void **state)
{
    static const char wide[] = "\xff\xfe/\0/\0@\0k\0f\0o\0r\0g\0e";
    struct tree *tree = *state;
    assert_true(file_write(tree_path(tree, "a.c"), wide, sizeof wide, &tree->err));
    assert_false(tree_try(tree));
    assert_string_equal(tree->err.place, "a.c");
    assert_contains(tree->err.message, "save it as UTF-8");
}

static void an_unreadable_folder_is_a_warning(void **state)
{
    struct tree *tree = *state;
    enum { NOBODY = 65534 };
    uid_t user = geteuid();
    assert_int_equal(chmod(tree->top, 0755), 0);
    assert_int_equal(chmod(tree->options.root, 0755), 0);
    assert_int_equal(mkdir(tree_path(tree, "locked"), 0), 0);
    if (user == 0 && seteuid(NOBODY) != 0)
        skip(); /* root reads everything */
    bool reachable = file_exists(tree->options.root), scanned = tree_try(tree);
    assert_int_equal(seteuid(user), 0);
    assert_int_equal(rmdir(tree_path(tree, "locked")), 0);
    if (!reachable)
        skip();
    assert_true(scanned);
    assert_contains(strings_join(tree->arena, tree->warnings, ""), "cannot scan locked");
}

static struct stat stat_of(struct tree *tree, const char *name)
{
    struct stat info;
    assert_int_equal(stat(tree_path(tree, name), &info), 0);
    return info;
}

/* Writes the index as a scan would that found no annotation in the file, `delay` seconds on. */
static void index_as_empty(struct tree *tree, const struct stat *info, time_t delay)
{
    tree->options.index = path_join(tree->arena, tree->top, "cache/index");
    struct index *index =
        index_open(tree->arena, tree->options.index, info->st_ctim.tv_sec + delay);
    index_add(index, info);
    assert_true(index_save(index, &tree->err));
}

static void the_index_spares_reading_a_settled_file(void **state)
{
    struct tree *tree = *state;
    put_kernel(tree, "a.c", "a");
    struct stat info = stat_of(tree, "a.c");
    index_as_empty(tree, &info, 60);
    struct stat before = stat_of(tree, tree->options.index);
    assert_string_equal(found(tree), "");
    assert_int_equal(stat_of(tree, tree->options.index).st_ino, before.st_ino);

    assert_int_equal(truncate(tree->options.index, before.st_size - 1), 0);
    assert_string_equal(found(tree), "a");
}

static void only_a_large_tree_gets_an_index(void **state)
{
    struct tree *tree = *state;
    tree->options.index = path_join(tree->arena, tree->top, "cache/index");
    /* Unlike files that a test writes, these have settled. */
    tree->options.sources = text_split(tree->arena, "/usr/include/stdio.h", " ");
    tree_scan(tree);
    assert_false(file_exists(tree->options.index));
    tree->options.sources = text_split(tree->arena, "/usr/include/linux", " ");
    tree_scan(tree);
    struct stat first = stat_of(tree, tree->options.index);
    tree_scan(tree);
    assert_int_equal(stat_of(tree, tree->options.index).st_ino, first.st_ino);
}

static void an_edit_within_one_tick_is_seen(void **state)
{
    struct tree *tree = *state;
    put_kernel(tree, "a.c", "a");
    struct stat info = stat_of(tree, "a.c");
    for (time_t delay = -3600; delay <= 2; delay += delay < 0 ? 3600 : 1) {
        index_as_empty(tree, &info, delay);
        assert_string_equal(found(tree), "a");
    }
}

static void an_edit_that_keeps_size_and_date_is_seen(void **state)
{
    struct tree *tree = *state;
    put_kernel(tree, "a.c", "a");
    struct stat before = stat_of(tree, "a.c");
    before.st_ctim.tv_sec -= 100;
    index_as_empty(tree, &before, 60);
    assert_string_equal(found(tree), "a");
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        TREE_TEST(some_folders_are_passed_over_unless_named),
        TREE_TEST(exclusions_are_paths_or_patterns),
        TREE_TEST(a_source_that_is_missing_or_no_code_is_an_error),
        TREE_TEST(links_are_followed_once),
        TREE_TEST(huge_binary_and_special_files_do_no_harm),
        TREE_TEST(a_marker_is_found_across_the_pieces_of_a_long_file),
        TREE_TEST(an_annotation_in_utf16_is_not_lost_in_silence),
        TREE_TEST(an_unreadable_folder_is_a_warning),
        TREE_TEST(the_index_spares_reading_a_settled_file),
        TREE_TEST(only_a_large_tree_gets_an_index),
        TREE_TEST(an_edit_within_one_tick_is_seen),
        TREE_TEST(an_edit_that_keeps_size_and_date_is_seen),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
