#include "unit.h"

#include "base/buffer.h"
#include "rewrite/counted.h"
#include "rewrite/effects.h"
#include "rewrite/parse.h"
#include "rewrite/print.h"
#include "rewrite/value.h"

static const char *reprint(struct arena *arena, const char *text)
{
    struct node *block = parse_statements(arena, lexer_split_code(arena, text), &(struct names){0});
    struct buffer out = {0};
    for (size_t i = 0; block && i < block->count; i++)
        buffer_puts(&out, print_statement(arena, block->kids[i], 0));
    return block ? text_trim(arena, buffer_finish(&out, arena)) : NULL;
}

static struct program read_cuda(struct arena *arena, const char *text)
{
    struct program program = {.arena = arena};
    program_load(&program, text, LANGUAGE_CUDA, "f", -1);
    return program;
}

static void prints_what_it_read(void **state)
{
    static const char *const same[] = {
        "y[i] = a - (b - c) * -(-d) / (e * f);",
        "const float *__restrict__ p = (const float *)q + (size_t)i * n;",
        "x = (a ? b : c) ? p->q.r : (i & 1) == 0;",
        "k<float, 4><<<dim3(a, b), 256, 0, s>>>(std::max(a, b), sizeof(float) * n);",
        "#pragma omp parallel for reduction(+ : s)\nfor (int i = 0; i < n; i++)\n    s += *p++;",
        "if (a) {\n    if (b)\n        return;\n} else if (c)\n    break;",
        "do {\n    float w[2][2] = {{1e-3f, 2}, {3, 4}};\n} while (a < b && c > d);",
    };
    for (size_t i = 0; i < COUNT_OF(same); i++)
        assert_string_equal(reprint(*state, same[i]), same[i]);
    assert_string_equal(reprint(*state, "float a=((1)),*b;dim3 g(2,3);;x=static_cast<T>(a+1);"),
                        "float a = 1;\nfloat *b;\ndim3 g = dim3(2, 3);\nx = (T)(a + 1);");
}

static void reads_a_switch_as_tests(void **state)
{
    assert_string_equal(
        reprint(*state,
                "switch (a) { case 1: case B: x = 1; break; case 3: return; default: x = 2; }"),
        "if (a == 1 || a == B) {\n    x = 1;\n} else if (a == 3) {\n    return;\n} else {\n    x = "
        "2;\n}");
}

static void refuses_what_it_cannot_read(void **state)
{
    static const char *const unread[] = {
        "switch (a) { case 1: b; case 2: c; }",
        "switch (a) { case 1: if (b) break; c; }",
        "switch (a++) { case 1: b; }",
        "switch (a) { default: b; break; case 1: c; }",
        "goto end;",
        "asm(\"exit;\");",
        "a.sync();",
        "a = (b;",
        "auto f = [&] {};",
        "a = ;",
        "#if A\nb;\n#endif",
        "for (",
        "}",
    };
    for (size_t i = 0; i < COUNT_OF(unread); i++)
        assert_null(reprint(*state, unread[i]));
    static const char *const nested[][2] = {{"(", ")"}, {"-", ""}, {"a + ", ""}, {"if (a) ", ""}};
    for (size_t i = 0; i < COUNT_OF(nested); i++) {
        struct buffer text = {0};
        for (int at = 0; at < 2001; at++)
            buffer_printf(&text, "%s ", at == 1000 ? "a" : nested[i][at > 1000]);
        buffer_putc(&text, ';');
        assert_null(reprint(*state, buffer_finish(&text, *state)));
    }
}

static void reads_loops_and_strides_through_macros(void **state)
{
    struct program program =
        read_cuda(*state, "#define W 64\n#define AT(r, c) ((r) * W + (c))\nconst int H = W / 2;\n"
                          "void f(float *y) { for (int i = 1; i <= H; i += 2) { int at = AT(i, 3); "
                          "y[at] = 0; } }");
    const struct function *f = program_function(&program, "f");
    struct counted loop;
    long long trips;
    assert_true(counted_read(&program, f, f->body->kids[0], &loop));
    assert_true(counted_trips(&program, f, &loop, (struct bindings){0}, &trips));
    assert_int_equal(trips, 16);
    struct node *index = value_inline(&program, f, node_name(*state, "at"));
    assert_string_equal(print_expression(*state, value_stride(&program, index, "i")), "W");
    assert_null(value_stride(&program, program_expression(&program, "i * i"), "i"));
    assert_null(value_stride(&program, program_expression(&program, "a[i]"), "i"));
}

static void refuses_loops_that_do_not_just_count(void **state)
{
    static const char *const bodies[] = {"i++;", "n--;", "if (a[i]) break;", "return;", "*a = 1;"};
    for (size_t i = 0; i < COUNT_OF(bodies); i++) {
        struct program program = read_cuda(
            *state,
            arena_printf(*state, "void f(int *a, int n) { for (int i = 0; i < n + a[0]; i++) %s }",
                         bodies[i]));
        const struct function *f = program.functions[0];
        assert_false(counted_read(&program, f, f->body->kids[0], &(struct counted){0}));
    }
}

static void follows_writes_to_their_buffers(void **state)
{
    struct program program =
        read_cuda(*state, "float first(const float *p) { return p[0]; }\n"
                          "void set(float &v) { v = 1; }\n"
                          "void f(float *a, float *b, float *c, float *d, float *e) {\n"
                          "float *row = &b[4]; row[1] = a[0] + first(e); atomicAdd(c + 1, 1); "
                          "set(d[0]); }");
    const struct function *f = program_function(&program, "f");
    struct accesses accesses = effects_accesses(&program, f, f->body);
    for (const char *name = "abcde"; *name; name++)
        assert_int_equal(effects_write_to(accesses, arena_strndup(*state, name, 1)),
                         strchr("bcd", *name) != NULL);
}

static const char *body_of(struct arena *arena, const char *text)
{
    const struct node *body = read_cuda(arena, text).functions[0]->body;
    return body ? print_statement(arena, body, 0) : NULL;
}

static void renames_a_local_that_hides_another(void **state)
{
    assert_string_equal(body_of(*state, "void f(int n) { for (int n = 0; n < 2;) n++; n--; }"),
                        "{\n    for (int n_2 = 0; n_2 < 2;)\n        n_2++;\n    n--;\n}\n");
    assert_null(body_of(*state, "void f(int n) { { int n = 1;\n#pragma unroll n\nfor (;;); } }"));
}

static void takes_the_branch_that_the_file_selects(void **state)
{
    static const char text[] = "#define A 1\nvoid f() {\n#if %s\na();\n#else\nb();\n#endif\n}";
    assert_string_equal(body_of(*state, arena_printf(*state, text, "A")), "{\n    a();\n}\n");
    assert_string_equal(body_of(*state, arena_printf(*state, text, "defined DEBUG")),
                        "{\n    b();\n}\n");
    assert_null(body_of(*state, arena_printf(*state, text, "__CUDA_ARCH__ >= 800")));
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        UNIT_TEST(prints_what_it_read),
        UNIT_TEST(refuses_what_it_cannot_read),
        UNIT_TEST(reads_loops_and_strides_through_macros),
        UNIT_TEST(refuses_loops_that_do_not_just_count),
        UNIT_TEST(follows_writes_to_their_buffers),
        UNIT_TEST(renames_a_local_that_hides_another),
        UNIT_TEST(takes_the_branch_that_the_file_selects),
        UNIT_TEST(reads_a_switch_as_tests),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
