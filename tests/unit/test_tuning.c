/* An annotation's `tune` lines: the open form of a kernel, and the messages for mistakes. */
#include "tree.h"

#define HEAD "// @kforge\n// out y[n]\n// shape n=96\n"
#define FILL "void fill(float *y, int n) { for (int i = 0; i < n; i += STEP) y[i] = i; }\n"

static void assert_holds(const char *text, const char *part)
{
    if (!strstr(text, part))
        fail_msg("no '%s' in:\n%s", part, text);
}

static void a_macro_is_left_undefined_and_its_own_value_comes_first(void **state)
{
    const struct kernel *kernel =
        tree_kernel(*state, "a.c",
                    "#define STEP 4\n" HEAD "// tune STEP=1,2,4\n// require n % STEP == 0\n" FILL);
    assert_holds(kernel->slice, "#define STEP 4");
    assert_null(strstr(kernel->open->slice, "#define STEP"));
    assert_string_equal(kernel->open->tuning, "// tune STEP=4,1,2\n// require n % STEP == 0\n");
    assert_int_equal(kernel->requirement_count, 0);
}

static void a_macro_from_the_flags_or_from_nowhere_is_a_knob(void **state)
{
    struct tree *tree = *state;
    const struct kernel *kernel = tree_kernel(tree, "a.c", HEAD "// tune STEP=[2, 1]\n" FILL);
    assert_true(strings_has(kernel->flags, "-DSTEP=2"));
    assert_int_equal(kernel->open->flags.count, 0);

    tree_flags(tree, "-DSTEP=1 -DSTEPS=5");
    kernel = tree_kernel(tree, "a.c", HEAD "// tune STEP=2,1\n" FILL);
    assert_string_equal(strings_join(tree->arena, kernel->open->flags, " "), "-DSTEPS=5");
    assert_string_equal(kernel->open->tuning, "// tune STEP=1,2\n");
}

static void a_constant_of_any_kind_takes_its_value_from_a_macro(void **state)
{
    static const char *const forms[][2] = {
        {"static const int STEP = 2 * (1 + 1);\n", "STEP = tuned_STEP;"},
        {"enum { STEP = 4, OTHER };\n", "STEP = tuned_STEP, OTHER"},
        {"enum sizes { OTHER, STEP = 4 };\n", "STEP = tuned_STEP }"},
    };
    struct tree *tree = *state;
    for (size_t i = 0; i < COUNT_OF(forms); i++) {
        const struct kernel *kernel = tree_kernel(
            tree, "a.c",
            arena_printf(tree->arena, "%s" HEAD "// tune STEP=1,4\n" FILL, forms[i][0]));
        assert_holds(kernel->open->slice, forms[i][1]);
        assert_string_equal(kernel->open->tuning, "// tune tuned_STEP=4,1\n");
    }
}

static void a_parameter_is_fixed_and_then_ignored(void **state)
{
    const struct kernel *kernel =
        tree_kernel(*state, "a.c",
                    HEAD "// tune step=8,16\nvoid fill(float *y, int n, const int step)\n"
                         "{ for (int i = 0; i < n; i += step) y[i] = i; }\n");
    assert_int_equal(kernel_param(kernel, "step")->freedom, FREEDOM_FIXED);
    assert_int_equal(kernel->shapes->values[2].integer, 8);
    assert_holds(kernel->open->slice, "ignored_step)\n{\n    int step = tuned_step;");
}

static void a_launch_follows_the_knobs_and_bounds_them(void **state)
{
    const struct kernel *kernel =
        tree_kernel(*state, "a.cu",
                    "#define Y 2\n" HEAD
                    "// launch grid=(cdiv(n, X * Y)) block=(X, Y)\n// tune X=32,1024 Y=1,2\n"
                    "__global__ void fill(float *y, int n) { y[threadIdx.x] = 1; }\n");
    assert_holds(kernel->open->tuning, "// require X * Y <= 1024\n");
    assert_holds(strstr(kernel->open->slice, "kf_block ="), "X");
    assert_holds(kernel->slice, "#define Y 2");
}

static void the_values_are_part_of_the_key(void **state)
{
    struct hash first = tree_kernel(*state, "a.c", HEAD "// tune STEP=1,2\n" FILL)->key;
    assert_string_equal(tree_kernel(*state, "a.c", HEAD "// tune STEP = [1, 1+1]\n" FILL)->key.hex,
                        first.hex);
    assert_string_not_equal(tree_kernel(*state, "a.c", HEAD "// tune STEP=1,3\n" FILL)->key.hex,
                            first.hex);
}

static void each_mistake_is_named_at_its_place(void **state)
{
    static const char *const cases[][3] = {
        {HEAD "// tune STEP=1 STOP=1,2\n", "4:16", "uses no macro, constant or parameter 'STOP'"},
        {HEAD "// tune STEP=1 y=1,2\n", "4:16", "no integer, so it cannot be a knob"},
        {HEAD "// tune STEP=0.5\n", "4:14", "are integers"},
        {HEAD "// tune STEP=1,n\n", "4:16", "must be a constant"},
        {HEAD "// tune STEP=1<<40\n", "4:15", "fits an int"},
        {HEAD "// tune STEP=1 STEP=2\n", "4:16", "twice"},
        {HEAD "// tune STEP=1 n=96,48\n", "2:10", "'n' changes with the knobs"},
        {HEAD "// tune STEP=5,7\n// require n % STEP == 0\n", "3:4", "no setting of the knobs"},
        {HEAD "// tune STEP=1,2\n// require STEP < m\n", "5:19", "'m' is no knob"},
        {HEAD "// tune STEP=1,2\n// vary n=1..99\n// require STEP < n\n", "6:19", "cannot vary"},
        {"#define STEP 1\n#define WIDE (2 * STEP)\n" HEAD "// tune STEP=1,2\n// require WIDE < 4\n",
         "7:12", "is made of knobs"},
    };
    struct tree *tree = *state;
    for (size_t i = 0; i < COUNT_OF(cases); i++) {
        tree_write(tree, "a.c", arena_printf(tree->arena, "%s%s", cases[i][0], FILL));
        if (tree_try(tree) || !strstr(tree->err.message, cases[i][2]) ||
            !text_ends(tree->err.place, cases[i][1]))
            fail_msg("%s%s: %s", cases[i][0], tree->err.place, tree->err.message);
        assert_int_equal(tree->err.status, STATUS_USAGE);
    }
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        TREE_TEST(a_macro_is_left_undefined_and_its_own_value_comes_first),
        TREE_TEST(a_macro_from_the_flags_or_from_nowhere_is_a_knob),
        TREE_TEST(a_constant_of_any_kind_takes_its_value_from_a_macro),
        TREE_TEST(a_parameter_is_fixed_and_then_ignored),
        TREE_TEST(a_launch_follows_the_knobs_and_bounds_them),
        TREE_TEST(the_values_are_part_of_the_key),
        TREE_TEST(each_mistake_is_named_at_its_place),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
