/* The lines of an annotation, however they are typed, and the messages for their mistakes. */
#include "tree.h"

#define GATHER                                                                                     \
    "void gather(const float *x, const int *at, float *y, int n, int m, float scale) {}\n"
#define BUFFERS "// @kforge\n// in x[m], at[n] range 0..m-1\n// out y[n]\n"
#define SHAPE "// shape n=8 m=16 scale=0.5\n"

static const char *contract_of(struct tree *tree, const char *text)
{
    return kernel_contract(tree->arena, tree_kernel(tree, "a.c", text));
}

static void every_line_reaches_the_contract(void **state)
{
    struct tree *tree = *state;
    const struct kernel *kernel = tree_kernel(tree, "a.c",
                                              "#define WIDTH (2 * 4)\n"
                                              "enum { FIRST, SECOND, TENTH = 10, ELEVENTH };\n"
                                              "static const int depth = ELEVENTH - SECOND;\n"
                                              "void fill(float *x, long *k, double *y, float *t, "
                                              "int n, int r, float a, int s, unsigned seed) {}\n"
                                              "// @kforge blend\n"
                                              "//   in x[n][WIDTH] range -1..2.5e0f, k[nnz]\n"
                                              "//   inout y[cdiv(n, 2)]\n"
                                              "//   scratch t[depth * sizeof(double)]\n"
                                              "//   shape n=64 r=2 a=1e-5f s=3 nnz=n*3\n"
                                              "//   shape s=3 a=-2 r=1 n=4*WIDTH nnz=5\n"
                                              "//   vary n=1..r*100 a=-1..1\n"
                                              "//   fixed r\n"
                                              "//   require n % WIDTH == 0\n"
                                              "//   precision bf16\n"
                                              "//   tolerance 1e-3\n"
                                              "//   deterministic\n"
                                              "//   inputs fill\n"
                                              "//   hint see https://example.org // really\n"
                                              "//     and read on\n"
                                              "//   hint two\n"
                                              "static void f(const float *x, const long *k, double "
                                              "*y, float *t, int n, int r, float a, int s) {}\n");
    assert_string_equal(kernel_contract(tree->arena, kernel),
                        "in x[n][8] range -1..2.5\nin k[nnz]\ninout y[cdiv(n, 2)]\nscratch t[80]\n"
                        "shape n=64 r=2 a=1e-05 s=3 nnz=192\nshape n=32 r=1 a=-2 s=3 nnz=5\n"
                        "vary n=1..r * 100\nfixed r\nvary a=-1..1\nrequire n % 8 == 0\n"
                        "precision bf16\ntolerance 0.001\ndeterministic\ninputs fill\n");
    assert_string_equal(kernel->name, "blend");
    assert_int_equal(kernel->where.line, 5);
    assert_int_equal(kernel_param(kernel, "s")->freedom, FREEDOM_FREE);
    assert_string_equal(strings_join(tree->arena, kernel->hints, "|"),
                        "see https://example.org // really and read on|two");
    assert_int_equal(shape_traffic(kernel, kernel->shapes), 64 * 8 * 4 + 192 * 8 + 2 * 32 * 8);
}

static void every_way_of_typing_it_gives_one_key(void **state)
{
    static const char *const forms[] = {
        "\xef\xbb\xbf// @kforge\r\n// in x[m], at[n] range 0..m-1\r\n// out y[n]\r\n// shape n=8 "
        "m=16 scale=0.5\r\n" GATHER,
        "// @kforge\r// in x[m], at[n] range 0..m-1\r// out y[n]\r// shape n=8 m=16 "
        "scale=0.5\r" GATHER,
        "//@kforge\tgather  \n//\tin\tx [ m ] at[n]\trange 0 .. m - 1\n//out y[n],\n//shape scale "
        "= .5f , m = 2*n,n=0x8\n\n\n" GATHER,
        "/**\n * Caf\xe9, \xe6\xbc\xa2.\n *\n * @kforge\n * in x[m]\n * in at[n] range 0..m-1\n * "
        "out y[n]\n * shape n=8 m=16 scale=0.5\n *\n * @param x in\n */\n" GATHER,
        "/*! @kforge gather in x[m], at[n] range 0..m-1 out y[n] shape n=8 m=16 scale=0.5 "
        "**/" GATHER,
        "/// Gathers. @kforge\n/// out y[n] in x[m],\n/// at[n] range\n/// 0..m-1 shape n=8\n/// "
        "m=16 scale=0.5\n/// -------\n/// Prose.\n" GATHER,
        "/* @kforge */\n/* in x[m], at[n] range 0..m-1 */\n/* out y[n] */\n/* shape n=8 m=16 "
        "scale=0.5 */\n// Prose.\n" GATHER,
        "// @kforge\n//\xc2\xa0in x[m] // the table\n// in at[n] range 0..m-1\n// out y[n]\n" SHAPE
            GATHER,
        BUFFERS
        "// hint short\n//  shape n=8 m=16 scale=0.5\n// hint in\n//      out of line\n" GATHER,
        BUFFERS SHAPE "// precision same\n// fixed n\n// hint not in the key\n" GATHER,
        BUFFERS "// hint This is so long that a formatter has had to wrap it, as it did just\n// "
                "here.\n" SHAPE GATHER,
        BUFFERS SHAPE
        "void gather(const float *x, const int *at, float *y, int n, int m, float scale) {}",
    };
    struct tree *tree = *state;
    const char *clean = tree_kernel(tree, "a.c", BUFFERS SHAPE GATHER)->material;
    for (size_t i = 0; i < COUNT_OF(forms); i++)
        assert_string_equal(tree_kernel(tree, "a.c", forms[i])->material, clean);
}

static void buffers_may_be_named_like_lines(void **state)
{
    assert_string_equal(
        contract_of(*state, "// @kforge shape\n// in in[n] range[n]\n// out out[n]\n// shape n=4\n"
                            "void f(const float *in, const float *range, float *out, int n) {}"),
        "in in[n]\nin range[n]\nout out[n]\nshape n=4\nprecision same\n");
}

static void a_kernel_without_scalars_needs_no_shape(void **state)
{
    assert_string_equal(
        contract_of(*state,
                    "// @kforge\n// in on[4]\n// out y[4]\nvoid f(const _Bool *on, float *y) {}"),
        "in on[4] range 0..1\nout y[4]\nprecision same\n");
}

static void some_markers_are_no_annotations(void **state)
{
    struct tree *tree = *state;
    tree_write(tree, "a.c",
               "const char *a = \"// @kforge\";\nconst char *b = R\"(\n// @kforge\n)\";\n"
               "// Put @kforge above a function, or write to me@kforge.example.\n// @kforged\n"
               "#if 0 // old\n#ifdef X\n#else\n// @kforge\n#endif\n// @kforge\n#endif\n");
    tree_scan(tree);
    assert_int_equal(tree->count, 0);
    assert_int_equal(tree->warnings.count, 0);
}

static void flags_select_among_annotations(void **state)
{
    struct tree *tree = *state;
    tree_flags(tree, "-D LARGE=2");
    const char *text = "#if LARGE > 1\n// @kforge\n// out y[99]\nvoid f(float *y) {}\n"
                       "#else\n// @kforge\n// out y[1]\nvoid f(float *y) {}\n#endif\n";
    assert_contains(contract_of(tree, text), "y[99]");
    assert_contains(strings_join(tree->arena, tree->warnings, ""),
                    "a.c:6: a conditional leaves this kernel out");
}

static void a_line_after_the_end_gets_a_warning(void **state)
{
    struct tree *tree = *state;
    tree_kernel(tree, "a.c", BUFFERS SHAPE "//\n// Sets y[i] from x.\n// in other words\n" GATHER);
    assert_int_equal(tree->warnings.count, 0);
    tree_kernel(tree, "a.c", BUFFERS SHAPE "//\n// vary n=1..64\n" GATHER);
    assert_contains(strings_join(tree->arena, tree->warnings, ""),
                    "a.c:6: this 'vary' line is not read");
}

#define LONG_HINT                                                                                  \
    "// hint This advice is so long that a formatter has had to wrap it, precisely\n// "

static void lines_that_a_formatter_joined_or_wrapped_are_read(void **state)
{
    /* As typed, and as formatted. */
    static const char *const cases[][2] = {
        {"// vary n=1..9\n", LONG_HINT "here vary n=1..9\n"},
        {"// deterministic\n", LONG_HINT "here. deterministic\n"},
        {"// optional x\n", LONG_HINT "here optional  x\n"},
        {"// precision tf32\n// require n > 1\n", "// precision tf32 hint short require n > 1\n"},
        {"", LONG_HINT "in the middle, at whatever shape fits\n"},
        {"", "// hint tuned for shape n=4\n"},
        {"// optional x, at\n",
         "// optional                                                                  x\n// at\n"},
    };
    struct tree *tree = *state;
    for (size_t i = 0; i < COUNT_OF(cases); i++) {
        const char *typed =
            contract_of(tree, arena_printf(tree->arena, BUFFERS SHAPE "%s" GATHER, cases[i][0]));
        assert_string_equal(
            contract_of(tree, arena_printf(tree->arena, BUFFERS SHAPE "%s" GATHER, cases[i][1])),
            typed);
        assert_int_equal(tree->warnings.count, 0);
    }
    assert_false(tree_kernel(tree, "a.c", BUFFERS SHAPE LONG_HINT "here deterministic\n" GATHER)
                     ->deterministic);
    assert_contains(strings_join(tree->arena, tree->warnings, ""),
                    "a.c:6: this 'deterministic' is read as part of the hint");
}

static void a_context_is_one_word_or_quoted(void **state)
{
    struct tree *tree = *state;
    tree_write(tree, "main.c", "#include \"a.h\"\n");
    tree_write(tree, "my main.c", "#include \"a.h\"\n");
    assert_string_equal(
        tree_kernel(tree, "a.h", BUFFERS "// context main.c shape n=8 m=16 scale=1\n" GATHER)->path,
        tree_path(tree, "main.c"));
    assert_string_equal(
        tree_kernel(tree, "a.h", BUFFERS "// context \"my main.c\"\n" SHAPE GATHER)->path,
        tree_path(tree, "my main.c"));
}

static void mistakes_name_their_place_and_a_way_out(void **state)
{
    static const char *const cases[][3] = {
        {BUFFERS "// shpae n=8\n", "4:4", "did you mean 'shape'?"},
        {BUFFERS SHAPE "// hint short\n// determinstic\n", "6:4", "did you mean 'deterministic'?"},
        {"// @kforge\n// Gathers things.\n", "2:4", "put prose before '@kforge'"},
        {"// @kforge\n// output y[n]\n", "2:4", "did you mean 'out'?"},
        {"// @kforge my-kernel\n", "1:14", "letters, digits and '_'"},
        {"// @kforge\n// in x\n// out y[n]\n", "2:8", "the extents of 'x'"},
        {"// @kforge\n// in x[m\n", "2:10", "expected ']'"},
        {"// @kforge\n// in x[m] rnage 0..1\n", "2:12", "did you mean 'range'?"},
        {"// @kforge\n// in x[m] range 0...1\n", "2:19", "two dots"},
        {"// @kforge\n// in x[m], att[n]\n", "2:13", "did you mean 'at'?"},
        {"// @kforge\n// in x[m]\n// out x[m]\n", "3:8", "'x' is given twice"},
        {"// @kforge\n// out x[m]\n", "2:8", "can only be 'in'"},
        {"// @kforge\n// in x[m]\n", "3:40", "does not describe 'at'"},
        {"// @kforge\n// in x[m], at[n]\n// out y[n]\n", "2:13", "'range LO..HI'"},
        {"// @kforge\n// in x[m], at[n] range 0..1, y[n]\n", "1:4", "needs an 'out' or 'inout'"},
        {"// @kforge\n// in x[mm], at[n] range 0..1\n// out y[n]\n" SHAPE, "2:9",
         "did you mean 'm'?"},
        {"// @kforge\n// in x[scale], at[n] range 0..1\n// out y[n]\n" SHAPE, "2:9",
         "no integer parameter"},
        {"// @kforge\n// in x[m], at[n] range 0..1.5\n// out y[n]\n" SHAPE, "2:28",
         "takes integers"},
        {"// @kforge\n// in x[m], at[n] range 9..1\n// out y[n]\n" SHAPE, "2:25",
         "lower end comes first"},
        {"// @kforge\n// in x[m], at[n] range 0..1<<40\n// out y[n]\n" SHAPE, "2:25",
         "does not fit"},
        {"// @kforge\n// in x[n-m], at[n] range 0..1\n// out y[n]\n" SHAPE, "2:10",
         "cannot be negative"},
        {"// @kforge\n// in x[1<<62], at[n] range 0..1\n// out y[n]\n" SHAPE, "2:7", "overflows"},
        {"// @kforge\n// in x[m\n//  / (n - 8)], at[n] range 0..1\n// out y[n]\n" SHAPE, "3:5",
         "divides by zero"},
        {BUFFERS "// in n[1]\n", "4:7", "is no pointer"},
        {BUFFERS, "1:4", "'n' needs a value on a 'shape' line"},
        {BUFFERS "// shape n=8 m=16\n", "4:4", "'scale' needs a value"},
        {BUFFERS "// shape n=8 m=16 scael=1\n", "4:19", "did you mean 'scale'?"},
        {BUFFERS "// shape n=1<<31 m=16 scale=1\n", "4:12", "does not fit"},
        {BUFFERS "// shape n=8 m=16 scale=1e39\n", "4:25", "does not fit"},
        {BUFFERS "// shape n=8 m=16 scale=1.0/8\n", "4:25", "single literal"},
        {BUFFERS "// shape n=8 m=16 scale=1/8\n", "4:26", "single literal"},
        {BUFFERS "// shape n=m m=n scale=1\n", "4:16", "has no value"},
        {BUFFERS "// shape n=\n// deterministic\n", "4:12", "expected a value"},
        {BUFFERS SHAPE SHAPE, "5:4", "given twice"},
        {BUFFERS SHAPE "// require n > m\n", "4:4", "breaks 'require n > m'"},
        {BUFFERS SHAPE "// fixed y\n", "5:10", "no scalar parameter"},
        {BUFFERS SHAPE "// fixed n\n// vary n=1..9\n", "6:9", "both fixed and varied"},
        {BUFFERS SHAPE "// precision fp32\n", "5:14", "same, tf32, fp16, bf16"},
        {BUFFERS SHAPE "// tolerance 5\n", "5:14", "from 0 to below 1"},
        {BUFFERS SHAPE "// tolerance 0.1\n// tolerance 0.2\n", "6:4", "given twice"},
        {BUFFERS SHAPE "// inputs make\n", "5:11", "no function 'make'"},
        {BUFFERS SHAPE "// inputs gather\n", "5:11", "'unsigned seed'"},
        {BUFFERS SHAPE "// private n\n", "5:12", "no mutable global"},
        {BUFFERS SHAPE "// template T=float\n", "5:4", "is no template"},
        {BUFFERS SHAPE "// launch grid=1 block=1\n", "5:4", "only a __global__ kernel"},
        {BUFFERS SHAPE "// context main.c\n", "5:12", "no C, C++ or CUDA file"},
        {BUFFERS SHAPE "// optional att\n", "5:13", "did you mean 'at'?"},
        {BUFFERS SHAPE "// optional x, x\n", "5:16", "given twice"},
        {BUFFERS SHAPE "// alias y=n\n", "5:12", "no buffer parameter"},
        {BUFFERS SHAPE "// alias y\n", "5:11", "expected '='"},
        {BUFFERS SHAPE "// alias x=y\n", "5:10", "write 'alias y=x'"},
        {BUFFERS SHAPE "// alias x=at\n", "5:10", "need no alias"},
        {BUFFERS SHAPE "// alias y=y\n", "5:10", "joins an 'out' or 'inout' buffer to an 'in'"},
        {BUFFERS SHAPE "// alias y=at\n", "5:10", "'at' holds int"},
        {BUFFERS SHAPE "// alias y=x\n", "5:10", "differ in size"},
        {BUFFERS SHAPE "void other(float *y);\n", "1:4", "directly above the definition"},
        {BUFFERS SHAPE BUFFERS SHAPE, "5:4", "clashes with the kernel 'gather' at a.c:1"},
    };
    struct tree *tree = *state;
    for (size_t i = 0; i < COUNT_OF(cases); i++) {
        tree_write(tree, "a.c", arena_printf(tree->arena, "%s" GATHER, cases[i][0]));
        if (tree_try(tree) || !strstr(tree->err.message, cases[i][2]) ||
            !text_ends(tree->err.place, cases[i][1]))
            fail_msg("%s%s: %s", cases[i][0], tree->err.place, tree->err.message);
        assert_int_equal(tree->err.status, STATUS_USAGE);
        assert_true(tree->err.caret >= 0);
    }
}

static void an_error_quotes_the_line_as_it_was_written(void **state)
{
    struct tree *tree = *state;
    tree_write(tree, "src/a.c", "/*\r\n * @kforge\r\n *\tin x[m], att[n]\r\n */\r\n" GATHER);
    assert_false(tree_try(tree));
    assert_string_equal(tree->err.place, "src/a.c:3:13");
    assert_string_equal(tree->err.quote, " *\tin x[m], att[n]");
    assert_int_equal(tree->err.caret, 12);
}

static void a_name_cannot_take_the_cpu_form_of_another(void **state)
{
    struct tree *tree = *state;
    tree_write(tree, "a.c",
               "// @kforge f_cpu out y[1]\n// @kforge f out y[1]\nvoid f(float *y) {}");
    assert_false(tree_try(tree));
    assert_contains(tree->err.message, "clashes");
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        TREE_TEST(every_line_reaches_the_contract),
        TREE_TEST(every_way_of_typing_it_gives_one_key),
        TREE_TEST(buffers_may_be_named_like_lines),
        TREE_TEST(a_kernel_without_scalars_needs_no_shape),
        TREE_TEST(some_markers_are_no_annotations),
        TREE_TEST(flags_select_among_annotations),
        TREE_TEST(a_line_after_the_end_gets_a_warning),
        TREE_TEST(lines_that_a_formatter_joined_or_wrapped_are_read),
        TREE_TEST(a_context_is_one_word_or_quoted),
        TREE_TEST(mistakes_name_their_place_and_a_way_out),
        TREE_TEST(an_error_quotes_the_line_as_it_was_written),
        TREE_TEST(a_name_cannot_take_the_cpu_form_of_another),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
