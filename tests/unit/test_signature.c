/* The functions that can be references, and the types of their parameters. */
#include "tree.h"

#include "kernel/unit.h"

static void types_are_resolved(void **state)
{
    /* What stands before, the parameter, its `as`, and what it comes to. */
    static const char *const cases[][4] = {
        {"", "float *__restrict__ y", "", "float * f32 1 -"},
        {"", "long unsigned int y[]", "", "unsigned long * u64 1 -"},
        {"", "std::int64_t *const y = nullptr", "", "int64_t * i64 1 -"},
        {"", "half2 *y", "", "__half2 * f16 2 -"},
        {"", "uchar4 *y", "", "uchar4 * u8 4 -"},
        {"typedef nv_bfloat16 real; typedef real *row, other;", "const row y", "",
         "__nv_bfloat16 * bf16 1 -"},
        {"typedef short *row, other;", "other *y", "", "short * i16 1 -"},
        {"#ifdef WIDE\nusing real = double;\n#else\nusing real = float;\n#endif", "real *y", "",
         "float * f32 1 -"},
        {"#if defined(__CUDACC__) && !WIDE\n#define REAL signed char\n#endif", "REAL *y", "",
         "signed char * i8 1 -"},
        {"namespace a { using real = float; } namespace b { using real = double; }", "b::real *y",
         "", "double * f64 1 -"},
        {"namespace a { using real = int; } using namespace a;", "real *y", "", "int * i32 1 -"},
        {"constexpr int N{4};", "float y[][N][2 * N]", "", "float * f32 1 float (*)[4][8]"},
        {"typedef float row[3];", "row (*y)[2]", "", "float * f32 1 float (*)[2][3]"},
        {"#define JOIN(a, b) a##b\n#define GRID(t, v, ...) JOIN(t, 2) v __VA_ARGS__",
         "GRID(float, y, [1][2])", "", "float2 * f32 2 float2 (*)[2]"},
        {"", "void *y", "as unsigned char", "void * u8 1 -"},
        {"typedef struct { float x, v[2]; float2 w; } body;", "body *y", "as float",
         "void * f32 5 body *"},
        {"struct __align__(8) p { double x; double n() const { return x; } static const int k = 1; "
         "}; struct q { p a, b; };",
         "struct q *y", "as double", "void * f64 2 q *"},
    };
    struct tree *tree = *state;
    for (size_t i = 0; i < COUNT_OF(cases); i++) {
        const char *text =
            arena_printf(tree->arena, "%s\n// @kforge\n// out y[1] %s\nvoid f(%s) {}", cases[i][0],
                         cases[i][2], cases[i][1]);
        const struct param *param = tree_kernel(tree, "a.cu", text)->params;
        assert_string_equal(arena_printf(tree->arena, "%s %s %d %s", param->spelling,
                                         scalar_info[param->type].name, param->lanes,
                                         param->own_type ? param->own_type : "-"),
                            cases[i][3]);
    }
}

static void the_stream_is_no_parameter(void **state)
{
    struct tree *tree = *state;
    const struct kernel *kernel = tree_kernel(
        tree, "a.cuh",
        "#define API extern \"C\" __attribute__((visibility(\"default\")))\nnamespace a::b {\n"
        "// @kforge\n// in x[stream]\n// out y[stream]\n// shape stream=4\n"
        "API cudaError_t f(float const *x, const cudaStream_t s, float *y, const size_t stream) "
        "noexcept { return run(&y[0]); }\n}");
    assert_string_equal(kernel->function, "a::b::f");
    assert_int_equal(kernel->stream_position, 1);
    assert_true(kernel->returns_status);
    assert_string_equal(unit_declaration(tree->arena, kernel, "g", true),
                        "int g(const float *x, float *y, size_t stream, cudaStream_t stream_)");
    assert_string_equal(unit_arguments(tree->arena, kernel, true), "x, y, stream, stream_");
}

static void each_instance_of_a_template_is_a_kernel(void **state)
{
    struct tree *tree = *state;
    tree_write(tree, "a.cpp",
               "typedef double wide;\n"
               "// @kforge one\n// template T=float N=2\n// out y[N][sizeof(T)]\n"
               "// @kforge two\n// template N=1+2, T=wide\n// out y[N][sizeof(T)]\n"
               "template <typename T, int N = 1> void f(T *y) {}");
    tree_scan(tree);
    assert_int_equal(tree->count, 2);
    assert_string_equal(tree->kernels[0].function, "f<float, 2>");
    assert_string_equal(tree->kernels[1].function, "f<double, 3>");
    assert_contains(kernel_contract(tree->arena, &tree->kernels[1]), "out y[3][8]");
}

static void a_launch_line_becomes_a_host_function(void **state)
{
    struct tree *tree = *state;
    const struct kernel *kernel = tree_kernel(
        tree, "a.cu",
        "#define B 16\n// @kforge\n// out y[n]\n// shape n=64 rows=2 steps=1\n"
        "// launch grid=(n + B - 1) / B block=(B, rows) shared=B*sizeof(float)\n"
        "__global__ void __launch_bounds__(32) fill(float *y, int n, int rows, int steps) {}");
    assert_string_equal(kernel->name, "fill");
    assert_int_equal(kernel->stream_position, 4);
    assert_int_equal(kernel_param(kernel, "rows")->freedom, FREEDOM_FIXED);
    assert_int_equal(kernel_param(kernel, "steps")->freedom, FREEDOM_FREE);
    assert_contains(kernel->slice, "dim3(16, (long long)rows)");
    assert_contains(kernel->slice,
                    "fill<<<kf_grid, kf_block, 64, kf_stream>>>(y, n, rows, steps);");
    assert_contains(kernel->material, "dim3 ( 16 ,");
}

static void a_launched_parameter_hides_a_global(void **state)
{
    const struct kernel *kernel =
        tree_kernel(*state, "a.cu",
                    "int count = 77; float *y;\n"
                    "// @kforge\n// out y[count]\n// shape count=8\n// launch grid=count block=1\n"
                    "__global__ void fill(float *y, int count) { y[0] = count; }");
    assert_null(strstr(kernel->slice, "77"));
}

static void a_launched_parameter_may_be_named_dim3(void **state)
{
    const struct kernel *kernel =
        tree_kernel(*state, "a.cu",
                    "// @kforge\n// out y[dim3]\n// shape dim3=8\n// launch grid=dim3 block=1\n"
                    "__global__ void fill(float *y, int dim3) {}");
    assert_contains(kernel->slice, "::dim3 kf_grid = ::dim3((long long)dim3);");
}

static void an_enum_is_a_fixed_int(void **state)
{
    /* The file, what stands before, the type, a value, and the cast. */
    static const char *const cases[][5] = {
        {"a.c", "typedef enum { A, B = 5, C } mode;", "mode", "C", "mode"},
        {"a.c", "enum mode { A = 6 };", "const enum mode", "A", "enum mode"},
        {"a.cpp", "namespace n { enum mode { A = 6 }; }", "n::mode", "n::A", "n::mode"},
        {"a.cu", "enum class mode : char { A = 6 };", "mode", "mode::A", "mode"},
        {"a.cu", "enum class other { A };\nenum class mode { A = 6 };", "mode", "mode::A", "mode"},
    };
    struct tree *tree = *state;
    for (size_t i = 0; i < COUNT_OF(cases); i++) {
        const struct kernel *kernel = tree_kernel(
            tree, cases[i][0],
            arena_printf(tree->arena,
                         "%s\n// @kforge\n// out y[1]\n// shape m=%s\nvoid f(%s m, float *y) {}",
                         cases[i][1], cases[i][3], cases[i][2]));
        assert_string_equal(kernel->params->spelling, "int");
        assert_string_equal(kernel->params->own_type, cases[i][4]);
        assert_int_equal(kernel->params->freedom, FREEDOM_FIXED);
        assert_int_equal(kernel->shapes->values->integer, 6);
        tree_write(tree, cases[i][0], "");
    }
}

static void constants_may_be_qualified(void **state)
{
    struct tree *tree = *state;
    const struct kernel *kernel = tree_kernel(
        tree, "a.cpp",
        "namespace a { constexpr int N = 2; } namespace b { constexpr int N = 3 * a::N; }\n"
        "// @kforge\n// out y[a::N][a::N ? b::N : 1]\nvoid f(float *y) {}");
    assert_contains(kernel_contract(tree->arena, kernel), "out y[2][6]");
}

static void a_header_is_read_in_its_context(void **state)
{
    struct tree *tree = *state;
    tree_write(tree, "main.cu", "typedef double real;\n#include \"lib/fill.h\"\nint main() {}\n");
    const struct kernel *kernel = tree_kernel(
        tree, "lib/fill.h", "// @kforge\n// context main.cu\n// out y[1]\nvoid f(real *y) {}");
    assert_int_equal(kernel->language, LANGUAGE_CUDA);
    assert_string_equal(kernel->where.file, "lib/fill.h");
    assert_string_equal(kernel->path, tree_path(tree, "main.cu"));
    assert_string_equal(kernel->slice, "typedef double real;\n\nvoid f(real *y) {}\n");

    tree_write(tree, "main.cu", "int main() {}\n");
    assert_false(tree_try(tree));
    assert_contains(tree->err.message, "main.cu does not include this file");
}

static void refusals_say_what_would_work(void **state)
{
    /* What stands before, more of the annotation, the function, and the message. */
    static const char *const cases[][4] = {
        {"", "", "float f(float *y) {}", "must return void or cudaError_t"},
        {"", "", "__device__ void f(float *y) {}", "annotate the kernel that calls it"},
        {"", "", "__global__ void f(float *y) {}", "needs a line such as 'launch"},
        {"", "launch grid=1", "__global__ void f(float *y) {}", "needs 'block=(...)'"},
        {"", "launch grid=0 block=1", "__global__ void f(float *y) {}", "cannot be 0"},
        {"", "launch grid=1 block=(64,32)", "__global__ void f(float *y) {}",
         "at most 1024 threads"},
        {"", "launch grid=1 blocks=1", "__global__ void f(float *y) {}", "not 'blocks'"},
        {"", ", x[rows] shape rows=4 launch grid=rows block=1",
         "__global__ void f(float *y, float *x) {}", "a call does not know it"},
        {"", "", "void f(y, n) float *y; int n; {}", "in the old style"},
        {"enum e { A };", "", "void f(e *y) {}", "not made of plain numbers"},
        {"", "", "template <class T> void f(T *y) {}", "'template T=float'"},
        {"struct s { void f(float *); };", "", "void s::f(float *y) {}", "only a free function"},
        {"struct s {", "", "void f(float *y) {} };", "outside any class"},
        {"struct s { int n; };", "", "void f(float *y, s size) {}", "struct passed by value"},
        {"", "", "void f(float *y, float2 at) {}", "struct passed by value"},
        {"", "", "void f(float *y, half a) {}", "takes it as a float"},
        {"", "", "void f(float *y, const int &n) {}", "a C++ reference"},
        {"", "", "void f(float *y, float (*g)(float)) {}", "must be a number"},
        {"", "", "void f(float *y, int) {}", "needs a name"},
        {"", "", "void f(float *y, cudaTextureObject_t t) {}", "textures"},
        {"", "", "void f(float *y, cudaStream_t a, cudaStream_t b) {}", "only one stream"},
        {"", "", "void f(real *y) {}", "'real' is no number type"},
        {"typedef b a; typedef a b;", "", "void f(b *y) {}", "is no number type"},
        {"", "", "void f(float **y) {}", "points to pointers"},
        {"", "", "void f(void *y) {}", "with 'as float'"},
        {"", "as int", "void f(float *y) {}", "holds float, not int"},
        {"struct s { float *p; };", "as float", "void f(s *y) {}", "holds a pointer"},
        {"struct s { float a; int b; };", "as float", "void f(s *y) {}", "mixes scalar types"},
        {"struct s { s inner; };", "as float", "void f(s *y) {}", "not made of plain numbers"},
        {"", "", "void f(float *y) { y[0] = 1; }", "move plain code to a .c or .cpp file"},
        {"", "", "void f(float *y) { float *row = y + 1, *p = row; p[0] = 1; }",
         "'p' is used on the host"},
        {"", "", "void f(float *y, std::bool_constant<true>) {}", "comes from a template"},
        {"", "", "void f(Node *y) {}", "add a 'context FILE' line"},
        {"#define N 4", "shape N=8", "void f(float *y) {}", "is a constant of this file, 4"},
        {"__constant__ float w[3];", "", "void f(float *y) { g(w); }", "mutable global 'w'"},
        {"static cublasHandle_t h; void g() { use(h); }", "", "void f(float *y) { g(); }",
         "add 'private h'"},
        {"const float *w;", "", "void f(float *y) { g(w); }", "mutable global 'w'"},
        {"extern int n;", "private n", "void f(float *y) { g(n); }",
         "this file or its headers define"},
        {"#define H <a.h>\n#include H", "", "void f(float *y) {}", "a macro names"},
        {"#include \"a.cu\"", "", "void f(float *y) {}", "lack a guard"},
    };
    struct tree *tree = *state;
    for (size_t i = 0; i < COUNT_OF(cases); i++) {
        tree_write(tree, "a.cu",
                   arena_printf(tree->arena, "%s\n// @kforge\n// out y[1] %s\n%s\n", cases[i][0],
                                cases[i][1], cases[i][2]));
        if (tree_try(tree) || !strstr(tree->err.message, cases[i][3]) || tree->err.caret < 0)
            fail_msg("%s: %s: %s", cases[i][2], tree->err.place, tree->err.message);
    }
}

static void constant_shared_private_and_hidden_globals_are_accepted(void **state)
{
    tree_kernel(*state, "a.cu",
                "#define FIXED static const\nFIXED float a[] = {1}; __constant__ const int b = 1;\n"
                "const char *const c = \"\"; extern __shared__ float d[]; __device__ float mine;\n"
                "float *y, sum, x; int i, j; static __device__ __const__ float e[] = {1};\n"
                "// @kforge\n// out y[1]\n// private mine\n"
                "void f(float *y) { float sum = 0, j; for (int i = 0; i < 2; i++) { g(i, j, sum, "
                "p.x, a, b, c, d, e, mine); } }");
}

static void a_stream_needs_a_cuda_file(void **state)
{
    struct tree *tree = *state;
    tree_write(tree, "a.cpp", "// @kforge out y[1]\nvoid f(float *y, cudaStream_t s) {}");
    assert_false(tree_try(tree));
    assert_contains(tree->err.message, "needs a .cu or .cuh file");
}

static void host_code_may_pass_device_pointers_on(void **state)
{
    tree_kernel(*state, "a.cu",
                "// @kforge out y[2]\n"
                "void f(float *y) { float *p = y + 1, *both[] = {y, p}; use(&p[0], both[1], sizeof "
                "y[0]); }");
}

static void macros_that_multiply_are_refused(void **state)
{
    struct tree *tree = *state;
    struct buffer text = {0};
    for (int i = 0; i < 60; i++)
        buffer_printf(&text, "#define M%d M%d M%d\n", i, i + 1, i + 1);
    buffer_puts(&text, "// @kforge out y[1]\nvoid f(float *y) { M0 }");
    tree_write(tree, "a.c", buffer_finish(&text, tree->arena));
    assert_false(tree_try(tree));
    assert_contains(tree->err.message, "expand too far");
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        TREE_TEST(types_are_resolved),
        TREE_TEST(the_stream_is_no_parameter),
        TREE_TEST(each_instance_of_a_template_is_a_kernel),
        TREE_TEST(a_launch_line_becomes_a_host_function),
        TREE_TEST(a_launched_parameter_hides_a_global),
        TREE_TEST(a_launched_parameter_may_be_named_dim3),
        TREE_TEST(an_enum_is_a_fixed_int),
        TREE_TEST(constants_may_be_qualified),
        TREE_TEST(a_header_is_read_in_its_context),
        TREE_TEST(refusals_say_what_would_work),
        TREE_TEST(constant_shared_private_and_hidden_globals_are_accepted),
        TREE_TEST(a_stream_needs_a_cuda_file),
        TREE_TEST(host_code_may_pass_device_pointers_on),
        TREE_TEST(macros_that_multiply_are_refused),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
