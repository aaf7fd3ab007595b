/* What enters a slice and its key, and what stays out. */
#include "tree.h"

#include "source/directive.h"

#define ANNOTATION "// @kforge\n// out y[1]\n"
#define PLAIN ANNOTATION "void f(float *y) { g(y); }\n"

static const char *material_with(struct tree *tree, const char *before, const char *body)
{
    return tree_kernel(tree, "a.cu",
                       arena_printf(tree->arena, "%s\n" ANNOTATION "void f(float *y) { %s }\n",
                                    before, body))
        ->material;
}

/* None of them declares anything that the references below use. */
static const char *const unreached[] = {
    "static inline int twice(int n) { return 2 * n; };",
    "int main(int argc, char **argv) { f(0); }",
    "extern \"C\" __global__ void __launch_bounds__(256) other(float *y) {}",
    "void loop() {\n#pragma unroll\nfor (;;) {}\n}",
    "void local() {\n#define LOCAL 4\n#if LOCAL\nuse(LOCAL);\n#endif\n#undef LOCAL\n}",
    "#pragma omp declare simd\nfloat lane(float a) { return a; }",
    "template <class T, int N = (1 > 2)> Box<Box<T>> boxed(T t = T{1}) noexcept { return {}; }",
    "template <> auto boxed<int>(int t) -> Box<int> { return {}; }",
    "struct Other : Base<int> { Other(); int a, b; }; Other::Other() : a(1), b{2} {}",
    "typedef struct { enum { INNER } kind; } record, *record_pointer;",
    "enum class Colour : char { RED, GREEN = 2 };",
    "using Alias = std::vector<int>; namespace cg = cooperative_groups;",
    "static const float table[2][1] = {{1}, {2}}, *cursor;",
    "void (*handler)(int); void declared(int), also(void);",
    "std::vector<int> numbers{1, 2};",
    "#define UNUSED(a) do { twice(a); } while (0)",

    "#ifdef DEBUG\nint level;\n#elif 1\n#else\n#define LEVEL 0\n#endif",
    "namespace tools { namespace { int count; } }",
    "#if __cplusplus\nextern \"C\" {\n#endif\nvoid api(void);\n#if __cplusplus\n}\n#endif",
    "#if 0\nit's { not code\n#endif",
    "#include \"kforge_kernels.h\"",
};

static void unreached_definitions_are_taken_away(void **state)
{
    const char *alone = material_with(*state, "", "g(y);");
    for (size_t i = 0; i < COUNT_OF(unreached); i++)
        assert_string_equal(material_with(*state, unreached[i], "g(y);"), alone);
}

static void whatever_may_matter_stays(void **state)
{
    /* What stands before, and the reference's body. 77 must reach the key. */
    static const char *const cases[][2] = {
        {"#pragma pack(77)", ""},
        {"using namespace n77;", ""},
        {"static_assert(77, \"\");", ""},
        {"float4 operator+(float4 a, float4 b) { return h(77); }", ""},
        {"#define OVERLOAD(T) T g(T) { return 77; }\nOVERLOAD(int)\nvoid other() {}", ""},
        {"#define MAKE(T) T g(T);\n#define EACH(X) X(int) X(t77)\nEACH(MAKE)\nvoid other() {}", ""},
        {"#define PACK _Pragma(\"pack(77)\")\nPACK\nstruct other {};", ""},
        {"FROM_A_LIBRARY(77) void other() {}", ""},
        {"#define NAMED(a) a\nint NAMED(g)(int) { return 77; }", ""},
        {"#define other g\nint other(int) { return 77; }", ""},
        {"__attribute__((constructor)) void other() { round_to(77); }", ""},
        {"void other() {\n#pragma pack(77)\n}", ""},
        {"void other() {\n#define N 77\n}", "g(N);"},
        {"template <> struct std::hash<int> { int n = 77; };", ""},
        {"namespace std { int other() { return 77; } }", ""},
        {"int *begin(Row r) { return h(77); }", ""},
        {"#define NDEBUG 77\n#include <assert.h>", ""},
        {"#define EIGEN_UNROLLING_LIMIT 77\n#include <Eigen/Dense>", ""},
        {"#ifndef __CUDA_ARCH__\nint g() { return 77; }\n#else\nint g() { return 1; }\n#endif",
         "g();"},
        {"#define MODE 77\n#if MODE\n#else\nint g();\n#endif", "g();"},
        {"#ifdef A\nint other(int) {\n#else\nint g(long) {\n#endif\nreturn 77; }", "g(1);"},
        {"int g(int); int g(double) { return 77; }", "g(1);"},
        {"int g_int() { return 77; }\n#define CALL(t) g_##t()", "CALL(int);"},
        {"struct S { int m(); }; int S::m() { return 77; }", "S().m();"},
        {"struct S { enum { A = 77 } a; };", "g(A);"},
        {"int g(a, n)\nfloat *a;\nint n;\n{ return 77; }", "g(y, 1);"},
        {"enum { A = 77, B };", "g(B);"},
        {"const int n = 77;", "{ int n = 1; } g(n);"},
        {"const int n = 77;", "g(n); int n = 1;"},
        {"const int n = 77;", "int n = 1; g(::n);"},
        {"const int n = 77;", "for (int n = 0;;) g(); g(n);"},
        {"const int n = 77;", "\n#ifdef A\nint n = 1;\n#endif\ng(n);"},
        {"const int n = 77;", "int a[] = {b * n, 1}; return a * n;"},
        {"#define n n77", "int n = 1;"},
        {"namespace a { const int n = 77; }", "g(a::n);"},
    };
    for (size_t i = 0; i < COUNT_OF(cases); i++)
        assert_contains(material_with(*state, cases[i][0], cases[i][1]), "77");
}

static void a_neighbour_stays_out_whatever_surrounds_it(void **state)
{
    static const char *const cases[][2] = {
        {"#define OVERLOAD(T) T g(T) {}\nOVERLOAD(int)\nvoid other() { h(77); }", ""},
        {"#define INLINE(n) static inline\nINLINE(1) void other() { h(77); }", ""},
        {"#define OTHER 77\n#include <math.h>\n#include <vector>\n#include <cuda_fp16.h>", ""},
        {"float sum(float *y) { return 77; }", "float sum = 0; g(sum, p.sum, p->sum);"},
        {"void check(int line) { h(77); }\n#define check() { check(__LINE__); }", ""},
        {"float y() { return 77; }", "g(y);"},
        {"float a() { return 77; }\n#define TWICE(a) a + a", "TWICE(1);"},
        {"int other_one() { return 77; }\n#define CALL(t) g_##t()", "CALL(int);"},
        {"int other(a, n, m) float *a; int n, m; { return 77; }", "g(n);"},
        {"namespace a { int g(); int other() { return 77; } }", "a::g();"},
    };
    for (size_t i = 0; i < COUNT_OF(cases); i++)
        if (strstr(material_with(*state, cases[i][0], cases[i][1]), "77"))
            fail_msg("%s", cases[i][0]);
}

static void spacing_counts_only_where_it_has_a_meaning(void **state)
{
    struct tree *tree = *state;
    assert_string_not_equal(material_with(tree, "#define F(x) -x", "F(1);"),
                            material_with(tree, "#define F (x) -x", "F(1);"));
    assert_string_not_equal(material_with(tree, "", "\n#define A 1\n-1;"),
                            material_with(tree, "", "\n#define A 1 -1\n;"));
    assert_string_not_equal(material_with(tree, "", "a++ + b;"),
                            material_with(tree, "", "a + ++b;"));
    assert_string_not_equal(material_with(tree, "", "g(\"a b\");"),
                            material_with(tree, "", "g(\"a  b\");"));
    assert_string_equal(
        material_with(tree, "#include <b>\n#include <a>", "k<A<B> ><< <1, 1>> >();"),
        material_with(tree, "#include <a>\n#include <b>", "k<A<B>><<<1,1>>>();"));
}

/* Every token of these is reached. */
static const char *const program[] = {
    "#include <math.h>\n",
    "#define SCALE(v) ((v) * 0.5f)\n",
    "#ifdef FAST\n#define EXP __expf\n#else\n#define EXP expf\n#endif\n",
    "struct pair { float low, high; };\n",
    "namespace detail { template <typename T> __device__ T pick(pair p) { return p.low < 0 ? "
    "p.high : EXP(p.low); } }\n",
    "__global__ void each(float *y) {\n#pragma unroll 2\nfor (int i = 0; i < 8; i++) y[i] = "
    "SCALE(detail::pick<float>({y[i], 'a'})); }\n",
    "static void f(float *y) { each<<<1, 1>>>(y); puts(\"caf\xe9\"); }\n",
};

static unsigned draw(unsigned *seed, size_t count)
{
    *seed = *seed * 1664525 + 1013904223;
    return (*seed >> 12) % (unsigned)count;
}

/* Writes the tokens with random gaps, and with another token for the one at `*countdown`. */
static void scramble(struct buffer *out, struct tokens tokens, unsigned *seed, long *countdown)
{
    static const char *const gaps[] = {" ",        "\t ",    "/* } */", " \\\r\n ",
                                       " /*\n*/ ", "\r\n\n", " // \"\n"};
    static const char *const others[] = {
        [TOKEN_NAME] = "changed",  [TOKEN_NUMBER] = "9",         [TOKEN_STRING] = "\"caf\xe8\"",
        [TOKEN_CHARACTER] = "'b'", [TOKEN_HEADER] = "<other.h>", [TOKEN_PUNCTUATION] = "%"};
    const struct token *glued = NULL;
    bool in_directive = false;
    for (const struct token *token = tokens.items; token->text; token++) {
        if (token->kind == TOKEN_DIRECTIVE || token->kind == TOKEN_DIRECTIVE_END) {
            in_directive = token->kind == TOKEN_DIRECTIVE;
            glued = directive_takes_arguments(token) ? token + 2 : NULL;
            buffer_printf(out, "\n%s", token->text);
            continue;
        }
        buffer_puts(out, (*countdown)-- == 0 ? others[token->kind] : token->text);
        if (token != glued)
            buffer_puts(out, gaps[draw(seed, COUNT_OF(gaps) - (in_directive ? 2 : 0))]);
    }
}

/* False if the program has no token number `changed`. */
static bool write_program(struct tree *tree, unsigned seed, long changed)
{
    struct buffer text = {0};
    for (size_t i = 0; i < COUNT_OF(program); i++) {
        while (draw(&seed, 2))
            buffer_printf(&text, "\n%s\n", unreached[draw(&seed, COUNT_OF(unreached))]);
        buffer_puts(&text, i + 1 == COUNT_OF(program) ? "\n\n" ANNOTATION : "");
        scramble(&text, lexer_split(tree->arena, program[i]), &seed, &changed);
    }
    tree_write(tree, "a.cu", buffer_finish(&text, tree->arena));
    return changed < 0;
}

static void comments_layout_and_neighbours_never_change_a_key(void **state)
{
    struct tree *tree = *state;
    const char *first = NULL;
    for (unsigned seed = 0; seed < 200; seed++) {
        write_program(tree, seed, -1);
        tree_scan(tree);
        first = first ? first : tree->kernels->material;
        assert_string_equal(tree->kernels->material, first);
        /* The slice is what gets compiled, so it must say the same. */
        assert_string_equal(tree_kernel(tree, "a.cu",
                                        replaced(tree->arena, tree->kernels->slice, "static",
                                                 "\n" ANNOTATION "static"))
                                ->material,
                            first);
    }
}

static void every_reached_token_changes_the_key(void **state)
{
    struct tree *tree = *state;
    write_program(tree, 0, -1);
    tree_scan(tree);
    struct hash key = tree->kernels->key;
    long changed = 0, scanned = 0;
    for (; write_program(tree, (unsigned)changed, changed); changed++) {
        if (!tree_try(tree) || !tree->count)
            continue; /* no longer a reference, which is not the old kernel either */
        scanned++;
        assert_false(hash_equal(tree->kernels->key, key));
    }
    assert_true(scanned > 100);
}

static void the_form_of_the_material_is_frozen(void **state)
{
    struct tree *tree = *state;
    tree_flags(tree, "-I include -D A=1 -ffast-math");
    const struct kernel *kernel = tree_kernel(
        tree, "a.c",
        "#include <math.h>\n#define H(x) x\n// @kforge half\n// out y[n]\n// shape n=2\n"
        "void f(float *y, int n) { *y = H(n >> *\"\xe9\"); }");
    assert_string_equal(
        kernel->material,
        "kforge key 1\nname half\nlanguage c\nreference f\nflag -DA=1\nflag -ffast-math\n"
        "contract out y[n]\ncontract shape n=2\ncontract precision same\n#include <math.h>\n"
        "#define H( x ) x \nvoid f ( float * y , int n ) {\n* y = H ( n > > * \"`e9\" ) ;\n}\n");
    assert_true(hash_equal(kernel->key, hash_text(kernel->material)));
}

static const char *changed_parts(struct arena *arena, const struct kernel *old,
                                 const struct kernel *new)
{
    struct strings changes = {0};
    assert_int_equal(old->part_count, new->part_count);
    for (size_t i = 0; i < new->part_count; i++)
        if (!hash_equal(old->parts[i].hash, new->parts[i].hash))
            strings_add(arena, &changes,
                        arena_printf(arena, "%s in %s", new->parts[i].label, new->parts[i].file));
    return strings_join(arena, changes, ", ");
}

static void parts_say_what_changed(void **state)
{
    struct tree *tree = *state;
    const char *text = "#include \"lib/a.h\"\nint g(float *y) { return N; }\n" PLAIN;
    tree_write(tree, "lib/a.h", "#define N 1\n");
    const struct kernel *old = tree_kernel(tree, "a.c", text);
    assert_string_equal(
        changed_parts(
            tree->arena, old,
            tree_kernel(tree, "a.c", replaced(tree->arena, text, "return N", "return -N"))),
        "function g in a.c");
    assert_string_equal(
        changed_parts(tree->arena, old,
                      tree_kernel(tree, "a.c", replaced(tree->arena, text, "y[1]", "y[2]"))),
        "annotation line 'out' in a.c");
    tree_write(tree, "lib/a.h", "#define N 2\n");
    assert_string_equal(changed_parts(tree->arena, old, tree_kernel(tree, "a.c", text)),
                        "macro N in lib/a.h");
}

static void a_new_header_shadows_an_old_one(void **state)
{
    struct tree *tree = *state;
    const char *text = "#include <g.h>\n" PLAIN;
    tree_flags(tree, "-Ifirst -I../second");
    tree_write(tree, "../second/g.h", "#define g old\n");
    assert_contains(tree_kernel(tree, "a.c", text)->material, "g old");
    tree_write(tree, "first/g.h", "#define g new\n");
    assert_contains(tree_kernel(tree, "a.c", text)->material, "g new");
    tree_flags(tree, "-isystem first");
    assert_contains(tree_kernel(tree, "a.c", text)->material, "#include <g.h>");
}

static void a_header_that_is_asked_after_appears(void **state)
{
    struct tree *tree = *state;
    const char *text = "#if __has_include(\"local.h\")\n#define g h\n#endif\n" PLAIN;
    struct hash before = tree_kernel(tree, "a.c", text)->key;
    tree_write(tree, "local.h", "");
    assert_false(hash_equal(tree_kernel(tree, "a.c", text)->key, before));
    assert_contains(tree->kernels->slice, "#if 1\n");
}

static void a_flag_can_reach_a_definition(void **state)
{
    tree_flags(*state, "-Dg=chosen");
    assert_contains(material_with(*state, "int chosen(float *) { return 77; }", "g(y);"), "77");
}

static void only_contents_tell_two_trees_apart(void **state)
{
    struct tree *tree = *state;
    const char *text = "#include \"g.h\"\n" PLAIN;
    tree_flags(tree, "-Iinclude");
    tree_write(tree, "include/g.h", "#pragma once\n#define g one\n");
    const struct kernel *first = tree_kernel(tree, "a.c", text);

    tree->options.root = path_join(tree->arena, tree->top, "with space, # and $");
    tree_write(tree, "include/g.h", "#pragma once\r\n#define g one // the same\r\n");
    const struct kernel *second = tree_kernel(tree, "moved/b.c", text);
    assert_string_equal(second->material, first->material);
    assert_string_equal(second->slice, first->slice);

    tree_write(tree, "include/g.h", "#pragma once\n#define g two\n");
    assert_false(hash_equal(tree_kernel(tree, "moved/b.c", text)->key, first->key));
    assert_contains(second->slice, "g one"); /* a kernel is a snapshot */
}

static void guarded_headers_may_include_each_other(void **state)
{
    struct tree *tree = *state;
    tree_write(
        tree, "a.h",
        "#ifndef A_H\n#define A_H\n#include \"b.h\"\nint g(float *y) { return h(); }\n#endif\n");
    tree_write(tree, "b.h", "#pragma once\n#include \"a.h\"\nint h(void) { return 1; }\n");
    assert_string_equal(
        tree_kernel(tree, "a.c", "#include \"a.h\"\n#include \"b.h\"\n#include \"a.h\"\n" PLAIN)
            ->slice,
        "#ifndef A_H\n#define A_H\n\nint h(void) { return 1; }\n\nint g(float *y) { return h(); "
        "}\n\n#endif\n\nvoid f(float *y) { g(y); }\n");
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        TREE_TEST(unreached_definitions_are_taken_away),
        TREE_TEST(whatever_may_matter_stays),
        TREE_TEST(a_neighbour_stays_out_whatever_surrounds_it),
        TREE_TEST(spacing_counts_only_where_it_has_a_meaning),
        TREE_TEST(comments_layout_and_neighbours_never_change_a_key),
        TREE_TEST(every_reached_token_changes_the_key),
        TREE_TEST(the_form_of_the_material_is_frozen),
        TREE_TEST(parts_say_what_changed),
        TREE_TEST(a_new_header_shadows_an_old_one),
        TREE_TEST(a_header_that_is_asked_after_appears),
        TREE_TEST(a_flag_can_reach_a_definition),
        TREE_TEST(only_contents_tell_two_trees_apart),
        TREE_TEST(guarded_headers_may_include_each_other),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
