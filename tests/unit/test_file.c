#include "tree.h"

#include <errno.h>
#include <sys/stat.h>
#include <unistd.h>

static void a_file_is_written_whole_and_read_within_a_limit(void **state)
{
    struct tree *tree = *state;
    const char *path = tree_path(tree, "new/folder/file");
    struct buffer contents = {0};
    assert_false(file_read(path, 3, &contents, &tree->err));
    assert_int_equal(errno, ENOENT);
    assert_contains(tree->err.message, path);

    assert_true(file_write(path, "a\0b", 3, &tree->err));
    assert_true(file_read(path, 3, &contents, &tree->err));
    assert_memory_equal(contents.data, "a\0b", 3);
    assert_false(file_read(path, 2, &contents, &tree->err));
    assert_int_equal(errno, EFBIG);
    buffer_free(&contents);
}

static void a_failed_write_leaves_no_temporary(void **state)
{
    struct tree *tree = *state;
    tree_write(tree, "folder/file", "");
    assert_false(file_write(tree_path(tree, "folder"), "a", 1, &tree->err));
    struct strings names;
    assert_true(file_list(tree->arena, tree->options.root, &names, &tree->err));
    assert_string_equal(strings_join(tree->arena, names, " "), "folder");
}

static void an_update_writes_only_a_change(void **state)
{
    static const struct {
        const char *text;
        bool changes;
    } steps[] = {{"", true}, {"", false}, {"ab", true}, {"ab", false}, {"ac", true}, {"a", true}};
    struct tree *tree = *state;
    struct stat before = {0}, after;
    for (size_t i = 0; i < COUNT_OF(steps); i++, before = after) {
        bool changed;
        assert_true(file_update(tree_path(tree, "file"), steps[i].text, strlen(steps[i].text),
                                &changed, &tree->err));
        assert_int_equal(stat(tree_path(tree, "file"), &after), 0);
        assert_int_equal(changed, steps[i].changes);
        assert_int_equal(after.st_ino != before.st_ino, steps[i].changes);
    }
}

static void removing_a_tree_follows_no_link(void **state)
{
    struct tree *tree = *state;
    tree_write(tree, "kept/file", "");
    tree_write(tree, "gone/deep/file", "");
    assert_int_equal(symlink("../kept", tree_path(tree, "gone/link")), 0);
    file_remove_tree(tree_path(tree, "gone"));
    assert_false(file_exists(tree_path(tree, "gone")));
    assert_true(file_exists(tree_path(tree, "kept/file")));
}

static void a_lock_has_one_holder(void **state)
{
    struct tree *tree = *state;
    const char *path = tree_path(tree, "lock");
    int holder = file_lock(path, false, &tree->err);
    assert_true(holder >= 0);
    assert_int_equal(file_lock(path, false, &tree->err), -1);
    assert_int_equal(errno, EWOULDBLOCK);
    close(holder);
    assert_int_equal(close(file_lock(path, false, &tree->err)), 0);
}

static void paths_join_and_part(void **state)
{
    assert_string_equal(path_join(*state, "a/", "b"), "a/b");
    assert_string_equal(path_join(*state, "a", "/b"), "/b");
    assert_string_equal(path_folder(*state, "/a"), "/");
    assert_string_equal(path_folder(*state, "a"), ".");
    assert_string_equal(path_name("a/b.c"), "b.c");
    assert_true(text_ends(path_find_program(*state, "sh"), "/sh"));
    assert_null(path_find_program(*state, "/"));
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        TREE_TEST(a_file_is_written_whole_and_read_within_a_limit),
        TREE_TEST(a_failed_write_leaves_no_temporary),
        TREE_TEST(an_update_writes_only_a_change),
        TREE_TEST(removing_a_tree_follows_no_link),
        TREE_TEST(a_lock_has_one_holder),
        UNIT_TEST(paths_join_and_part),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
