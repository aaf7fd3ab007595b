#include "annotated.h"

#include "trial/axes.h"

/* Each pair as "a1 b0", with the axes' indices. */
static const char *pairs_of(struct arena *arena, const char *lines)
{
    const struct kernel *kernel =
        annotated(arena, lines, "const float *a, const float *b, float *c, int m, int k", "");
    struct axis_pairs pairs = axes_summed(arena, kernel, kernel->shapes);
    struct strings texts = {0};
    for (const struct axis_pair *pair = pairs.items; pair && pair < pairs.items + pairs.count;
         pair++)
        strings_add(arena, &texts,
                    arena_printf(arena, "%s%zu %s%zu", pair->first.buffer->name, pair->first.index,
                                 pair->second.buffer->name, pair->second.index));
    return strings_join(arena, texts, ", ");
}

static void the_axis_that_vanishes_is_summed(void **state)
{
    assert_string_equal(pairs_of(*state, "in a[m][k], b[k][7];out c[m][7];shape m=4 k=5"), "a1 b0");
    assert_string_equal(pairs_of(*state, "in a[k], b[k];out c[1];shape m=4 k=5"), "a0 b0");
    assert_string_equal(pairs_of(*state, "in a[m][k][9], b[6][k][3];out c[m][6][7];shape m=4 k=5"),
                        "a1 b1");
}

static void equal_extents_leave_every_pair_open(void **state)
{
    assert_string_equal(pairs_of(*state, "in a[m][k], b[k][m];out c[m][m];shape m=5 k=5"),
                        "a1 b1, a1 b0, a0 b1, a0 b0");
}

static void maps_ranges_and_single_terms_have_none(void **state)
{
    assert_string_equal(pairs_of(*state, "in a[m][k], b[m][k];out c[m][k];shape m=4 k=5"), "");
    assert_string_equal(pairs_of(*state, "in a[k], b[k] range 0..1;out c[1];shape m=4 k=5"), "");
    assert_string_equal(pairs_of(*state, "in a[m][k], b[k][7];out c[m][7];shape m=4 k=1"), "");
}

static void a_stride_counts_the_scalars_inside_an_axis(void **state)
{
    const struct kernel *kernel =
        annotated(*state, "in a[k][3], b[2][k];out c[1];shape k=5;launch grid=(1) block=(1)",
                  "const float4 *a, const float *b, float *c, int k", "");
    struct axis_pairs pairs = axes_summed(*state, kernel, kernel->shapes);
    assert_int_equal(pairs.count, 1);
    assert_int_equal(pairs.items->first.stride, 12);
    assert_int_equal(pairs.items->second.stride, 1);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        UNIT_TEST(the_axis_that_vanishes_is_summed),
        UNIT_TEST(equal_extents_leave_every_pair_open),
        UNIT_TEST(maps_ranges_and_single_terms_have_none),
        UNIT_TEST(a_stride_counts_the_scalars_inside_an_axis),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
