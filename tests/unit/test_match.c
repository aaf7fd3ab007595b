#include "annotated.h"
#include "rules/match.h"
#include "rules/rulebook.h"

/* Code that suggests an operation on rows. */
#define PASSES "for (;;) for (;;) for (;;) expf(0);"

static struct matches find(struct arena *arena, const char *lines, const char *params,
                           const char *body)
{
    struct rulebook book;
    struct error err;
    assert_true(rulebook_read(arena, shelf_built_in(), &book, &err));
    const struct kernel *kernel = annotated(arena, lines, params, body);
    return match_find(arena, kernel, kernel->shapes, book.operations, book.operation_count);
}

/* The matches that share the least doubt, separated by "; ". */
static const char *likeliest(struct arena *arena, const char *lines, const char *params,
                             const char *body)
{
    struct matches matches = find(arena, lines, params, body);
    struct strings texts = {0};
    for (size_t i = 0; i < matches.count && matches.items[i].doubt == matches.items[0].doubt; i++)
        strings_add(arena, &texts, matches.items[i].text);
    return strings_join(arena, texts, "; ");
}

static void names_and_order_do_not_matter(void **state)
{
    assert_string_equal(
        likeliest(*state, "in x[q][p], bias[r][q]; out a[r][p]; shape p=8 q=8 r=8",
                  "int p, float *a, int q, const float *x, int r, const float *bias", ""),
        "matmul(bias, x, NULL, a, r, p, q, 1, 0)");
}

static void extents_tell_what_is_transposed(void **state)
{
    const char *params = "const float *a, const float *b, float *c, int m, int n, int k";
    assert_string_equal(
        likeliest(*state, "in a[m][k], b[n][k]; out c[m][n]; shape m=4 n=4 k=4", params, ""),
        "matmul(a, b, NULL, c, m, n, k, 1, 0) TRANSPOSE_B=1");
    assert_string_equal(
        likeliest(*state, "in a[k * m], b[k * n]; out c[m * n]; shape m=4 n=5 k=6", params, ""),
        "matmul(a, b, NULL, c, m, n, k, 1, 0) TRANSPOSE_A=1");
}

static void square_matrices_leave_every_layout_open(void **state)
{
    struct matches matches = find(*state, "in a[n][n], b[n][n]; out c[n][n]; shape n=4",
                                  "const float *a, const float *b, float *c, int n", "");
    int products = 0;
    for (size_t i = 0; i < matches.count; i++)
        products += text_starts(matches.items[i].text, "matmul");
    assert_int_equal(products, 8 * 5); /* and every activation */
    assert_string_equal(matches.items[0].text, "matmul(a, b, NULL, c, n, n, n, 1, 0)");
}

static void a_shared_outer_extent_is_a_batch(void **state)
{
    const char *params = "const float *a, const float *b, float *c, int z";
    assert_string_equal(
        likeliest(*state, "in a[z][2][3], b[z][3][4]; out c[z][2][4]; shape z=5", params, ""),
        "matmul_batches(a, b, NULL, c, z, 2, 4, 3, 1, 0) BATCHED=1");
    assert_string_equal(
        likeliest(*state, "in a[z][2][3], b[3][4]; out c[z][2][4]; shape z=5", params, ""),
        "matmul(a, b, NULL, c, (long long)z * 2, 4, 3, 1, 0)");
}

static void scalars_take_roles_in_their_order(void **state)
{
    assert_string_equal(likeliest(*state, "in a[2][3], b[3][4]; inout c[2][4]; shape s=2 t=3",
                                  "double s, double *a, double *b, double t, double *c", ""),
                        "matmul(a, b, NULL, c, 2, 4, 3, s, t) ACCUMULATE=1");
}

static void extents_are_grouped_into_rows_and_columns(void **state)
{
    const char *params = "const float *x, float *y, int b, int c, int w";
    assert_string_equal(
        likeliest(*state, "in x[b][c][w]; out y[b * c * w]; shape b=2 c=3 w=4", params, PASSES),
        "softmax(x, y, (long long)b * c, w); softmax(x, y, b, (long long)c * w)");
    assert_string_equal(
        likeliest(*state, "in x[b][c][w]; out y[b][c][w]; shape b=2 c=1 w=4", params, PASSES),
        "softmax(x, y, (long long)b * c, w)");
}

static void a_vector_is_one_row(void **state)
{
    assert_string_equal(likeliest(*state, "inout v[n]; shape n=9", "float *v, int n", PASSES),
                        "softmax(v, v, 1, n) IN_PLACE=1");
}

static void an_epsilon_is_a_literal_or_a_parameter(void **state)
{
    const char *lines = "in x[2][8][4], g[32], h[32]; out y[2][8][4]";
    const char *params = "float *y, const float *x, const float *g, const float *h";
    assert_string_equal(
        likeliest(*state, lines, params, "y[0] = 1.0f / (x[0] + 0.000001 + 0x1e) + 1e-6f;"),
        "layer_norm(x, g, h, y, 2, (long long)8 * 4, 1e-06f) HAS_WEIGHT=1 HAS_BIAS=1");
    assert_string_equal(likeliest(*state, "in x[r][c]; out y[r][c]; shape r=2 c=3 e=0.01",
                                  "const float *x, float *y, int r, int c, float e", PASSES),
                        "layer_norm(x, NULL, NULL, y, r, c, e)");
}

static void attention_may_have_its_heads_inside_and_its_own_scale(void **state)
{
    const char *lines = "in k[b][s][3][64], v[b][s][3][64], q[b][t][3][64]; out o[b][t][3][64];"
                        "shape b=2 s=5 t=7 c=0.2";
    const char *params = "float *o, float c, float *k, float *v, float *q, int s, int t, int b";
    assert_non_null(
        strstr(likeliest(*state, lines, params, ""),
               "attention(q, k, v, o, b, 3, t, s, c) CAUSAL=1 HEADS_INSIDE=1 OWN_SCALE=1"));
}

static void a_size_that_varies_must_be_the_same_everywhere(void **state)
{
    const char *params = "const float *x, float *y, int r, int c, int d";
    const char *lines = "in x[r][c]; out y[r][d]; shape r=2 c=3 d=3";
    assert_string_equal(likeliest(*state, lines, params, PASSES), "softmax(x, y, r, c)");
    assert_string_equal(
        likeliest(*state, arena_printf(*state, "%s; vary c=1..9", lines), params, PASSES), "");
}

static void the_largest_size_follows_the_bounds(void **state)
{
    struct matches matches =
        find(*state, "in x[r][c + 1]; out y[r][c + 1]; shape r=2 c=3; vary c=1..99",
             "const float *x, float *y, int r, int c", PASSES);
    struct error err;
    long long most;
    assert_true(expr_eval(expr_parse(*state, "MOST_COLS * 10 + cols", (struct location){0}, &err),
                          matches.items[0].names, &most, &err));
    assert_int_equal(most, 1004);
}

static void a_stride_and_a_padding_are_parameters_or_numbers(void **state)
{
    const char *params = "float *y, const float *x, const float *w, int p, int n, int s";
    const char *found = likeliest(*state,
                                  "in x[2][3][n][n], w[7][3][5][5]; shape n=30 p=1 s=2;"
                                  "out y[2][7][(n + 2 * p - 5) / s + 1][(n + 2 * p - 5) / s + 1]",
                                  params, "");
    assert_true(text_starts(
        found, "conv2d(x, w, NULL, y, 2, geometry_of(3, n, n, 7, 5, 5, s, p, 1, 1, 14, 14));"));

    const char *lines = "in x[9][8][40][50], w[7][8][5][5]; out y[9][7][13][16]";
    params = "float *y, const float *x, const float *w";
    assert_contains(likeliest(*state, lines, params, "y[0] = x[3 * 0 - 1];"),
                    "geometry_of(8, 40, 50, 7, 5, 5, 3, 1, 1, 1, 13, 16)");
}

static void a_pool_that_leaves_the_same_extents_is_tried_too(void **state)
{
    const char *found = likeliest(*state, "in x[9][8][17][17], w[7][8][3][3]; out y[9][7][7][7]",
                                  "float *y, const float *x, const float *w", "y[0] = x[2 * 3];");
    assert_contains(found, "3, 3, 1, 0, 2, 2, 7, 7)) RELU=1");
    assert_contains(found, "3, 3, 1, 0, 3, 2, 7, 7)) RELU=1");
}

static void a_role_may_have_a_type_of_its_own(void **state)
{
    const char *lines = "in x[r][c], t[r] range 0..4; out y[r]; shape r=3 c=5";
    const char *body = "logf(expf(0));";
    assert_string_equal(likeliest(*state, lines, "float *x, long *t, float *y, int r, int c", body),
                        "cross_entropy(x, (const long long *)t, y, r, c) LONG_LABELS=1");
    assert_string_equal(
        likeliest(*state, lines, "float *x, short *t, float *y, int r, int c", body), "");
}

static void clues_come_from_calls_and_not_from_names(void **state)
{
    const char *lines = "inout v[n]; shape n=9", *params = "float *v, int n";
    assert_string_equal(likeliest(*state, lines, params, "float erf = 0; /* erf(1) */"),
                        "activation(v, NULL, v, n, 0) IN_PLACE=1 ACTIVATION=1");
    assert_string_equal(likeliest(*state, lines, params, "erff(1);"),
                        "activation(v, NULL, v, n, 0) IN_PLACE=1 ACTIVATION=2");
}

static void near_misses_have_no_match(void **state)
{
    static const char *const cases[][2] = {
        {"in x[r][c]; out y[r][c]", "const float *x, double *y"},
        {"in x[r][c]; out y[r + 1]", "const float *x, float *y"},
        {"in x[r][c]; out y[r][c], sums[r]", "const float *x, float *y, float *sums"},
        {"in x[r][c], z[r][c]; out y[r][c + 1]", "const float *x, const float *z, float *y"},
        {"in x[r][c], w[c + 1]; out y[r][c]", "const float *x, const float *w, float *y"},
        {"in x[r][extra]; out y[r][extra]", "const float *x, float *y"},
    };
    for (size_t i = 0; i < COUNT_OF(cases); i++) {
        const char *extra = strstr(cases[i][0], "extra") ? "extra=4" : "";
        const char *lines = arena_printf(*state, "%s; shape r=3 c=5 %s", cases[i][0], extra);
        const char *params = arena_printf(*state, "%s, int r, int c", cases[i][1]);
        assert_string_equal(likeliest(*state, lines, params, ""), "");
    }
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        UNIT_TEST(names_and_order_do_not_matter),
        UNIT_TEST(extents_tell_what_is_transposed),
        UNIT_TEST(square_matrices_leave_every_layout_open),
        UNIT_TEST(a_shared_outer_extent_is_a_batch),
        UNIT_TEST(scalars_take_roles_in_their_order),
        UNIT_TEST(extents_are_grouped_into_rows_and_columns),
        UNIT_TEST(a_vector_is_one_row),
        UNIT_TEST(an_epsilon_is_a_literal_or_a_parameter),
        UNIT_TEST(attention_may_have_its_heads_inside_and_its_own_scale),
        UNIT_TEST(a_size_that_varies_must_be_the_same_everywhere),
        UNIT_TEST(the_largest_size_follows_the_bounds),
        UNIT_TEST(a_stride_and_a_padding_are_parameters_or_numbers),
        UNIT_TEST(a_pool_that_leaves_the_same_extents_is_tried_too),
        UNIT_TEST(a_role_may_have_a_type_of_its_own),
        UNIT_TEST(clues_come_from_calls_and_not_from_names),
        UNIT_TEST(near_misses_have_no_match),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
