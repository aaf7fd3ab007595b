/* Units really compile, link beside each other and the user's file, and compute the same. */
#include "tree.h"

#include "base/process.h"
#include "kernel/unit.h"
#include "target/toolchain.h"

/* Runs a command in the tree's root, and returns its output. */
static const char *run(struct tree *tree, bool succeeds, const char *command)
{
    struct process process = {.argv = text_split(tree->arena, command, " ").items,
                              .folder = tree->options.root,
                              .timeout = 300};
    struct process_result result;
    assert_true(process_run(&process, &result, &tree->err));
    const char *output = arena_strdup(tree->arena, buffer_text(&result.output));
    bool succeeded = process_succeeded(&result);
    process_result_free(&result);
    if (succeeded != succeeds)
        fail_msg("%s\n%s", command, output);
    return output;
}

static const char *compiler_for(struct tree *tree, enum language language)
{
    struct compiler compiler;
    if (!toolchain_find(tree->arena, language, &compiler, &tree->err))
        skip();
    return compiler.program;
}

static const char *compile(struct tree *tree, struct unit unit, const char *name, bool succeeds)
{
    const char *file = arena_printf(tree->arena, "%s%s", name, toolchain_extension(unit.language));
    tree_write(tree, file, unit.text);
    return run(tree, succeeds,
               arena_printf(tree->arena, "%s -c %s -o %s.o", compiler_for(tree, unit.language),
                            file, name));
}

/* Compiles NAME.o, and checks that each symbol of these `nm` types has the prefix. */
static void compile_isolated(struct tree *tree, struct unit unit, const char *name,
                             const char *types)
{
    compile(tree, unit, name, true);
    const char *symbols = run(tree, true, arena_printf(tree->arena, "nm -gP %s.o", name));
    assert_contains(symbols, arena_printf(tree->arena, "%s T", unit.entry));
    struct strings lines = text_split(tree->arena, symbols, "\n");
    for (size_t i = 0; i < lines.count; i++)
        if (strchr(types, strchr(lines.items[i], ' ')[1]) && !strstr(lines.items[i], unit.prefix))
            fail_msg("%s in:\n%s", lines.items[i], unit.text);
}

/* Links a program that calls each entry on y[1][2] = {1, 2}, and prints y[0][1] after each. */
static const char *call_entries(struct tree *tree, enum language language, const char *objects,
                                const struct unit *units, size_t count)
{
    struct buffer text = {0};
    buffer_puts(&text, "#include <stdio.h>\nint main(void) {\n");
    for (size_t i = 0; i < count; i++)
        buffer_printf(
            &text,
            "{ int %s(float *, int); float y[] = {1, 2}; %s(y, 2); printf(\"%%g \", y[1]); }\n",
            units[i].entry, units[i].entry);
    buffer_puts(&text, "}\n");
    compile(tree, (struct unit){.text = buffer_finish(&text, tree->arena)}, "main", true);
    run(tree, true,
        arena_printf(tree->arena, "%s -o program main.o %s -lm", compiler_for(tree, language),
                     objects));
    return run(tree, true, tree_path(tree, "program"));
}

#define ANNOTATION "// @kforge k\n// inout y[1][n]\n// shape n=2\n"

static void c_units_link_side_by_side(void **state)
{
    struct tree *tree = *state;
    const char *user =
        "#ifdef NEVER\n#include \"step.h\"\n#endif\n#include \"step.h\"\n#include \"step.h\"\n"
        "const float gain = 2;\n"
        "#define MAKE(name, op) float apply_##name(float v) { return v op gain; }\n"
        "MAKE(times, *)\n"
        "float twice(float);\n" ANNOTATION "void f(float (*restrict y)[2], int n) { struct s s = "
        "{1}; y[0][1] = twice(y[0][1]) + s.step + step(); }\n"
        "float twice(float v) { return apply_times(v); }\n";
    tree_write(tree, "step.h",
               "#pragma once\nstruct s { int step; };\nint step(void) { return 10; }\n");
    const struct kernel *kernel = tree_kernel(tree, "user.c", user);
    const char *winner = "float twice(float v) { return 7 * v; }\nint kf_k_cpu(float *y, int n) { "
                         "y[1] = twice(n); return 0; }\n#define n 3";
    struct unit units[] = {
        unit_reference(tree->arena, kernel),
        unit_reference(tree->arena,
                       tree_kernel(tree, "user.c", replaced(tree->arena, user, "= 2", "= 3"))),
        unit_winner(tree->arena, kernel, "x86-64-v3", 0, winner),
        unit_winner(tree->arena, kernel, "x86-64-v3", 1, winner),
        unit_winner(tree->arena, kernel, "x86-64-v4", 0, winner)};
    for (size_t i = 0; i < COUNT_OF(units); i++)
        compile_isolated(tree, units[i], arena_printf(tree->arena, "u%zu", i), "TDRBCWV");
    assert_string_equal(
        call_entries(tree, LANGUAGE_C, "u0.o u1.o u2.o u3.o u4.o user.c", units, COUNT_OF(units)),
        "15 17 14 14 14 ");
}

static void cxx_helpers_do_not_merge_at_link_time(void **state)
{
    struct tree *tree = *state;
    const char *user =
        "#include <math.h>\n#define GAIN 1\n#define LOCAL static inline\n"
        "struct Box { float v; float get() const { return v * GAIN; } static Box make(); };\n"
        "inline Box Box::make() { return {1}; }\n"
        "typedef struct { float one() { return GAIN; } } Plain;\n"
        "inline Box operator+(Box a, Box b) { return {a.v + b.v * GAIN}; }\n"
        "inline float fabs(Box b); inline float fabs(Box b) { return fabs(-b.v) * GAIN; }\n"
        "LOCAL float sqrt(Plain) { return GAIN; }\n"
        "template <class T> T scaled(T v) { return v * GAIN; }\n"
        "template <> inline int scaled<int>(int v) { return GAIN; }\n"
        "namespace tools { inline float unit() { return GAIN; } extern \"C\" float plain() { "
        "return GAIN; } }\n" ANNOTATION "void f(float y[][2], int n) {\n"
        "y[0][1] = Box::make().get() + Plain().one() + (Box{0} + Box{1}).v + fabs(Box{1}) + "
        "sqrt(Plain()) +\n"
        "scaled(1.f) + scaled(1) + tools::unit() + tools::plain(); }\n";
    struct unit units[] = {
        unit_reference(tree->arena, tree_kernel(tree, "user.cpp", user)),
        unit_reference(tree->arena, tree_kernel(tree, "user.cpp",
                                                replaced(tree->arena, user, "GAIN 1", "GAIN 2")))};
    compile_isolated(tree, units[0], "u0", "TDRB");
    compile_isolated(tree, units[1], "u1", "TDRB");
    assert_string_equal(call_entries(tree, LANGUAGE_CXX, "u0.o u1.o", units, COUNT_OF(units)),
                        "9 18 ");
}

static void the_original_and_the_inputs_have_units_too(void **state)
{
    struct tree *tree = *state;
    const struct kernel *kernel =
        tree_kernel(tree, "user.c",
                    "typedef struct { float a, b; } two;\n"
                    "static void fill(two *y, int n, unsigned seed) { y->b = seed; }\n"
                    "// @kforge k\n// inout y[1] as float\n// shape n=2\n// inputs fill\n"
                    "static void f(two *y, int n) { y->b += n; }\nint main(void) { return 1; }\n");
    struct unit original = unit_original(tree->arena, kernel);
    assert_string_equal(original.entry, unit_reference(tree->arena, kernel).entry);
    compile(tree, original, "original", true);
    compile_isolated(tree, unit_inputs(tree->arena, kernel), "inputs", "TDRB");
    assert_string_equal(call_entries(tree, LANGUAGE_C, "original.o inputs.o", &original, 1), "4 ");
}

static void a_wrong_guess_at_a_type_does_not_compile(void **state)
{
    struct tree *tree = *state;
    const struct kernel *kernel =
        tree_kernel(tree, "user.c",
                    "#include <stdio.h>\n#ifdef EOF\ntypedef double real;\n#else\ntypedef float "
                    "real;\n#endif\n" ANNOTATION "void f(real *y, int n) {}");
    assert_contains(compile(tree, unit_reference(tree->arena, kernel), "u", false), "incompatible");
    kernel = tree_kernel(tree, "user.c",
                         "struct __attribute__((aligned(16))) s { float a; };\n// @kforge out y[1] "
                         "as float\nvoid f(struct s *y) {}");
    assert_contains(compile(tree, unit_reference(tree->arena, kernel), "u", false), "no padding");
}

static void a_winner_keeps_its_lines_and_its_static_names(void **state)
{
    struct tree *tree = *state;
    const struct kernel *kernel =
        tree_kernel(tree, "user.c", ANNOTATION "void f(float *y, int n) {}");
    const char *source = "// A comment.\nstatic float helper(void) { return 1; }\nint "
                         "kf_k_cpu(float *y, int n)\n{ return oops; }\n";
    struct unit unit = unit_winner(tree->arena, kernel, "aarch64", 0, source);
    assert_true(text_starts(unit.text, replaced(tree->arena, source, "kf_k",
                                                arena_printf(tree->arena, "%skf_k", unit.prefix))));
    assert_contains(compile(tree, unit, "u", false), "u.c:4:");
    compile(tree, unit_winner(tree->arena, kernel, "aarch64", 0, "int other;"), "u", false);
}

static void a_pragma_keeps_its_own_words(void **state)
{
    struct tree *tree = *state;
    const struct kernel *kernel =
        tree_kernel(tree, "user.c",
                    "int max(void) { return 2; }\n" ANNOTATION "void reduction(float *y, int n) {\n"
                    "#pragma omp parallel reduction(max : n) num_threads(max())\n{} }");
    struct unit unit = unit_reference(tree->arena, kernel);
    assert_contains(
        unit.text,
        arena_printf(tree->arena, "parallel reduction(max : n) num_threads(%smax())", unit.prefix));
}

static void any_text_can_be_a_winner(void **state)
{
    struct tree *tree = *state;
    const struct kernel *kernel =
        tree_kernel(tree, "user.c", ANNOTATION "void f(float *y, int n) {}");
    struct strings words =
        text_split(tree->arena,
                   "( ) { } [ ] < > ; , = * :: . a b M int struct enum typedef template namespace "
                   "using operator extern "
                   "\"C\" for ## # \n \n#if\t \n#else\n \n#endif\n \n#define\tM( \n#define\tb "
                   "\n#pragma\tomp\tdeclare\tsimd\n /*",
                   " ");
    unsigned seed = 1;
    for (int round = 0; round < 3000; round++) {
        struct arena_mark mark = arena_mark(tree->arena);
        struct buffer text = {0};
        for (int i = 0; i < round % 24; i++) {
            seed = seed * 1664525 + 1013904223;
            buffer_printf(&text, "%s ", words.items[(seed >> 12) % words.count]);
        }
        struct unit unit =
            unit_winner(tree->arena, kernel, "sm_90", 0, buffer_finish(&text, tree->arena));
        assert_contains(unit.text, unit.entry);
        arena_rewind(tree->arena, mark);
    }
}

static void widening_makes_every_float_a_double(void **state)
{
    struct tree *tree = *state;
    tree_flags(tree, "-DREAL=float");
    const struct kernel *kernel =
        tree_kernel(tree, "user.cu",
                    "// @kforge\n// in h[1]\n// out y[1]\n// shape a=0.1\n"
                    "void f(const half *h, float4 *y, REAL a) { g(__expf(1.f), fmaxf(1e3F, "
                    "0x1p2f), 0xff, erf(a), __half2float(*h), \"float\"); }");
    const struct kernel *wide = unit_widen(tree->arena, kernel);
    assert_string_equal(wide->slice,
                        "void f(const half *h, double4 *y, REAL a) { g(exp(1.), fmax(1e3, 0x1p2), "
                        "0xff, erf(a), __half2float(*h), \"float\"); }\n");
    assert_string_equal(unit_declaration(tree->arena, wide, "g", false),
                        "int g(const __half *h, double4 *y, double a)");
    assert_string_equal(wide->flags.items[0], "-DREAL=double");
    assert_true(wide->shapes->values[2].real == 0.1F);
    assert_int_equal(kernel->params[1].type, SCALAR_F32);
    assert_string_not_equal(unit_reference(tree->arena, wide).entry,
                            unit_reference(tree->arena, kernel).entry);

    tree_flags(tree, "");
    assert_null(unit_widen(
        tree->arena,
        tree_kernel(tree, "user.cu", "// @kforge out y[1]\nvoid f(int *y) { g((float4 *)y); }")));
}

/* As much of the runtime as a bridge uses, with the array `device` as the one allocation. */
static const char host_runtime[] =
    "#pragma once\n#include <stdint.h>\n#include <string.h>\n"
    "typedef int cudaError_t; typedef void *cudaStream_t; static float device[8];\n"
    "enum { cudaSuccess, cudaErrorInvalidValue, cudaErrorMemoryAllocation };\n"
    "enum { cudaMemcpyDefault, cudaEnableDefault };\n"
    "static int cudaStreamSynchronize(void *) { return 0; }\n"
    "static int cudaMemcpyAsync(void *to, const void *from, size_t bytes, int, void *)\n"
    "{ memcpy(to, from, bytes); return 0; }\n"
    "static int range(uintptr_t *base, size_t *size, uintptr_t)\n"
    "{ *base = (uintptr_t)device; *size = sizeof device; return 0; }\n"
    "static int cudaGetDriverEntryPoint(const char *, void **found, int)\n"
    "{ *found = (void *)range; return 0; }\n";

static void a_bridge_keeps_overlaps_nulls_and_untouched_elements(void **state)
{
    struct tree *tree = *state;
    const struct kernel *kernel =
        tree_kernel(tree, "user.c",
                    "// @kforge\n// in x[n], more[count]\n// out y[n + 1]\n// shape n=2 count=1\n"
                    "void f(const float *x, const float *more, float *y, int n)\n"
                    "{ for (int i = 0; i < n; i++) y[i] = 2 * x[i] + (more ? more[1] : 0); }");
    struct unit bridge = unit_bridge(tree->arena, kernel);
    tree_write(tree, "cuda_runtime.h", host_runtime);
    tree_write(
        tree, "main.cpp",
        arena_printf(
            tree->arena,
            "%s#include <stdio.h>\nint main() {\nfor (int i = 0; i < 8; i++) device[i] = i ? i + 2 "
            ": 1;\n"
            "%s(device, NULL, device + 1, 2, 0);\n%s(device, device + 6, device + 4, 1, 0);\n"
            "for (float v : device) printf(\"%%g \", v); }",
            bridge.text, bridge.entry, bridge.entry));
    compile(tree, unit_reference(tree->arena, kernel), "reference", true);
    run(tree, true,
        arena_printf(tree->arena, "%s -I. -o program main.cpp reference.o",
                     compiler_for(tree, LANGUAGE_CXX)));
    /* 4 is twice the 2 that the same call wrote; copies that lay apart would give twice the old. */
    assert_string_equal(run(tree, true, tree_path(tree, "program")), "1 2 4 5 11 7 8 9 ");
}

static void cuda_units_compile(void **state)
{
    struct tree *tree = *state;
    compiler_for(tree, LANGUAGE_CUDA);
    tree_write(
        tree, "user.cu",
        "__device__ const float gain[1] = {2};\n"
        "__device__ float2 max(float2 a, float2 b) { return {max(a.x, b.x), max(a.y, b.y)}; }\n"
        "__device__ float x(float v) { return v * gain[threadIdx.x]; }\n"
        "// @kforge bare\n// template T=float2\n// inout y[n]\n// shape n=2\n// launch "
        "grid=(cdiv(n, 32)) block=32 shared=1<<16\n"
        "template <class T> __global__ void each(T *y, int n) { y[0] = max(y[0], {x(1), 0}); }\n"
        "// @kforge streamless\n// inout y[n]\n// shape n=2\n"
        "void f(float2 *y, int n) { each<<<1, 1>>>(y, n); }\n");
    tree_write(tree, "plain.c",
               "// @kforge plain\n// in x[count]\n// out y[max(n, 1)]\n// shape n=2 count=3\nvoid "
               "f(const float *x, float *y, long n) {}");
    tree_scan(tree);
    const char *winner =
        "struct Tile { __device__ Tile() {} };\n__global__ void each(float *) { Tile(); }\n"
        "extern \"C\" int kf_plain(const float *, float *y, long, cudaStream_t) { each<<<1, "
        "1>>>(y); return 0; }";
    struct unit units[] = {unit_reference(tree->arena, &tree->kernels[0]),
                           unit_reference(tree->arena, &tree->kernels[2]),
                           unit_bridge(tree->arena, &tree->kernels[1]),
                           unit_winner(tree->arena, &tree->kernels[1], "sm_90", 0, winner)};
    for (size_t i = 0; i < COUNT_OF(units); i++)
        compile_isolated(tree, units[i], "u", "TDRB");
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        TREE_TEST(c_units_link_side_by_side),
        TREE_TEST(cxx_helpers_do_not_merge_at_link_time),
        TREE_TEST(the_original_and_the_inputs_have_units_too),
        TREE_TEST(a_wrong_guess_at_a_type_does_not_compile),
        TREE_TEST(a_winner_keeps_its_lines_and_its_static_names),
        TREE_TEST(a_pragma_keeps_its_own_words),
        TREE_TEST(any_text_can_be_a_winner),
        TREE_TEST(widening_makes_every_float_a_double),
        TREE_TEST(a_bridge_keeps_overlaps_nulls_and_untouched_elements),
        TREE_TEST(cuda_units_compile),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
