#include "unit.h"

#include "base/buffer.h"
#include "emit/bodies.h"

#define OPEN "\n#if KFORGE_BODY\n"
#define CLOSE "\n#else\n    KFORGE_NO_BODY\n#endif\n"

/* In `marked`, '@' and '$' stand where a fence must open and close. */
static void expect(struct arena *arena, const char *marked)
{
    struct buffer plain = {0}, fenced = {0};
    for (const char *at = marked; *at; at++) {
        if (*at == '@' || *at == '$') {
            buffer_puts(&fenced, *at == '@' ? OPEN : CLOSE);
        } else {
            buffer_putc(&plain, *at);
            buffer_putc(&fenced, *at);
        }
    }
    const char *expected = buffer_finish(&fenced, arena);
    assert_string_equal(bodies_fence(arena, buffer_finish(&plain, arena)), expected);
}

static void device_functions_are_fenced(void **state)
{
    expect(*state, "__global__ void __launch_bounds__(N) f(int a = {}) {@ if (a) { g(); } $}");
    expect(*state, "template <int N = 2, class T = A<B<int>>> __device__ T f() {@ return {}; $}");
    expect(*state, "namespace n { struct alignas(8) S { int a{1}; __device__ S(int x) : a{x}, b(2) "
                   "{@ g(); $} __device__ void operator=(S) {@ g(); $} }; }");
    expect(*state, "__device__ void f() {@ g();\n#if A\n h();\n#else\n i();\n#endif\n j(); $}");
}

static void bodies_that_others_may_need_stay(void **state)
{
    expect(*state, "int host() { auto f = [] __device__(int) { g(); }; }");
    expect(*state, "__device__ constexpr int f() { return 1; } __device__ auto g() { return 1; }");
    expect(*state, "__host__ __device__ int f() { return 1; }");
    expect(*state, "__device__ int a[N(2)] = {1, 2}; __device__ int b[N(2)]{1, 2};");
    expect(*state,
           "#define F __device__ void f() { g(); }\n__device__ void h() {\n#define A\n g(); }");
}

static void a_fence_never_crosses_a_conditional(void **state)
{
    expect(*state, "#if A\n__device__ void f() { g();\n#else\n h();\n#endif\n}");
    expect(*state, "__device__ void f() { g();\n#if A\n}\n#else\n}\n#endif\n");
    expect(*state, "__device__ void f() { g();");
}

static void lines_of_their_own_stay_so(void **state)
{
    assert_string_equal(bodies_fence(*state, "__global__ void f()\n{\n    g();\n}\n"),
                        "__global__ void f()\n{" OPEN "    g();" CLOSE "}\n");
    expect(*state, "__global__ void f() {@ g(); \\\n$}");
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        UNIT_TEST(device_functions_are_fenced),
        UNIT_TEST(bodies_that_others_may_need_stay),
        UNIT_TEST(a_fence_never_crosses_a_conditional),
        UNIT_TEST(lines_of_their_own_stay_so),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
