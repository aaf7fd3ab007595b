#include "pytorch/contract.h"
#include "rules/match.h"
#include "rules/rulebook.h"
#include "scan/python.h"
#include "unit.h"

#define STEM "kforge key\n"
#define TENSOR(name, role, shape)                                                                  \
    "{\"name\":\"" name "\",\"role\":\"" role "\",\"dtype\":\"float32\",\"shape\":[" shape "]}"
#define CONTRACT(buffers) "{\"format\":1,\"buffers\":[" buffers "]}"
#define MAP(shape) CONTRACT(TENSOR("x", "in", shape) "," TENSOR("y", "out", shape))

static const char *code(struct arena *arena, const char *text)
{
    return python_code(arena, python_read(arena, text));
}

static void layout_goes_and_blocks_stay(void **state)
{
    assert_string_equal(code(*state, "if a :  # c\n\n\tf( 1 ,\n # d\n2 ) \\\n or b\nx = 1 .real"),
                        "if a:\n f(1,2)or b\nx=1 .real\n");
}

static void strings_stay_whole(void **state)
{
    const char *strings[] = {"'a # \\' b'\n", "'''a\n# b ' '''\n", "f'{d['# ']:>{w}} {{ #'\n",
                             "f\"{x:'^9} #\"\n", "'open  (\n"};
    for (size_t i = 0; i < COUNT_OF(strings); i++)
        assert_string_equal(code(*state, strings[i]), strings[i]);
}

static void imports_are_found_at_any_depth(void **state)
{
    const char *text = "import a.b as c, d\nif x: from ..e import (f as g,\n h); import important\n"
                       "from . import i\ns = ';import j'\nimported = 1\n";
    assert_string_equal(
        strings_join(*state, python_imports(*state, python_read(*state, text)), " "),
        "a.b d ..e ..e.f ..e.h important . .i");
}

static struct kernel scanned(struct arena *arena)
{
    return (struct kernel){.module = "{}",
                           .slice = "eps = 1e-3 # exp(",
                           .material = STEM "end of what is compared\n",
                           .shapes = arena_alloc(arena, 1, sizeof(struct shape)),
                           .shape_count = 1};
}

static void a_material_carries_the_contract_and_is_compared_without_the_trace(void **state)
{
    struct kernel first = scanned(*state), same = first, other = first, later = first;
    struct error err;
    assert_true(module_bind(*state, &first, MAP("4"), "y = neg(x)", &err));
    assert_true(module_bind(*state, &same, MAP("4"), "y = mul(x, other=-1)", &err));
    assert_true(module_bind(*state, &other, MAP("5"), "y = neg(x)", &err));
    assert_true(kernel_material_fits(same.material, first.material));
    assert_false(kernel_material_fits(other.material, first.material));

    assert_false(module_bind_material(*state, &later, "another key\n"));
    assert_true(module_bind_material(*state, &later, first.material));
    assert_string_equal(later.material, first.material);
    assert_int_equal(later.param_count, 2);
}

static void a_damaged_contract_is_refused(void **state)
{
    const char *contracts[] = {
        "{",
        MAP("0"),
        MAP("4294967296,4294967296"),
        "{\"format\":2,\"buffers\":[" TENSOR("x", "in", "4") "," TENSOR("y", "out", "4") "]}",
        CONTRACT(TENSOR("x", "in", "4")),
        CONTRACT(TENSOR("x", "in", "4") "," TENSOR("x", "out", "4")),
        CONTRACT(TENSOR("x) {", "in", "4") "," TENSOR("y", "out", "4")),
    };
    for (size_t i = 0; i < COUNT_OF(contracts); i++) {
        struct kernel kernel = scanned(*state);
        struct error err;
        assert_false(module_bind(*state, &kernel, contracts[i], "", &err));
        assert_int_equal(kernel.param_count, 0);
    }
}

/* The matches that share the least doubt. */
static struct strings likeliest(struct arena *arena, const char *contract, const char *trace)
{
    struct kernel kernel = scanned(arena);
    struct rulebook book;
    struct error err;
    assert_true(module_bind(arena, &kernel, contract, trace, &err));
    assert_true(rulebook_read(arena, shelf_built_in(), &book, &err));
    struct matches matches =
        match_find(arena, &kernel, kernel.shapes, book.operations, book.operation_count);
    struct strings texts = {0};
    for (size_t i = 0; i < matches.count && matches.items[i].doubt == matches.items[0].doubt; i++)
        strings_add(arena, &texts, matches.items[i].text);
    return texts;
}

static void clues_and_literals_come_from_the_operators(void **state)
{
    assert_string_equal(strings_join(*state, likeliest(*state, MAP("3,5"), "y = relu_(x)"), "; "),
                        "activation(x, NULL, y, (long long)3 * 5, 0) ACTIVATION=1");
    assert_string_equal(
        strings_join(*state, likeliest(*state, MAP("3,5"), "y = _softmax(x, dim=1)"), "; "),
        "softmax(x, y, 3, 5)");
    assert_string_equal(
        likeliest(*state, MAP("3,5"), "y = native_layer_norm(x, eps=1e-05)").items[0],
        "layer_norm(x, NULL, NULL, y, 3, 5, 1e-05f)");
}

static void a_tensor_may_have_more_axes_than_a_size_has_factors(void **state)
{
    assert_true(strings_has(likeliest(*state, MAP("2,2,2,1,1,1,1,1,3,64"), "y = _softmax(x)"),
                            "softmax(x, y, (long long)8 * 1 * 1 * 1 * 1 * 1 * 3, 64)"));
}

static void strides_and_pools_follow_the_trace(void **state)
{
    struct strings matches = likeliest(
        *state,
        CONTRACT(TENSOR("x", "in", "9,3,224,224") "," TENSOR("w", "in", "96,3,11,11") "," TENSOR(
            "y", "out", "9,96,27,27")),
        "t0 = convolution(x, w, stride=[4, 4], padding=[2, 2], dilation=[1, 1], groups=1)\n"
        "t1 = relu(t0)\n"
        "y = max_pool2d_with_indices(t1, kernel_size=[3, 3], stride=[2, 2], padding=[0, 0])");
    assert_in_range(matches.count, 1, 8); /* what one round tries */
    assert_contains(strings_join(*state, matches, "; "), "11, 11, 4, 2, 3, 2, 27, 27)) RELU=1");
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        UNIT_TEST(layout_goes_and_blocks_stay),
        UNIT_TEST(strings_stay_whole),
        UNIT_TEST(imports_are_found_at_any_depth),
        UNIT_TEST(a_material_carries_the_contract_and_is_compared_without_the_trace),
        UNIT_TEST(a_damaged_contract_is_refused),
        UNIT_TEST(clues_and_literals_come_from_the_operators),
        UNIT_TEST(a_tensor_may_have_more_axes_than_a_size_has_factors),
        UNIT_TEST(strides_and_pools_follow_the_trace),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
