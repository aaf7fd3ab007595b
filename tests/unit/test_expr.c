#include "unit.h"

#include "kernel/expr.h"

static const struct location start = {.file = "a.c", .line = 1, .column = 1};

static bool evaluate(struct arena *arena, const char *text, long long *value, struct error *err)
{
    struct bindings names = {0};
    bindings_add(arena, &names, "n", 1);
    bindings_add(arena, &names, "n", 10);
    bindings_add(arena, &names, "sizeof(long long)", 8);
    const struct expr *expr = expr_parse(arena, text, start, err);
    return expr && expr_eval(expr, names, value, err);
}

static void values_follow_c(void **state)
{
    static const struct binding cases[] = {
        {"1 + 2 * 3", 7},
        {"(1 + 2) * 3", 9},
        {"n - 3 - 2", 5},
        {"-7 / 2", -3},
        {"-7 % 2", -1},
        {"1 << 4 + 1", 32},
        {"0x10 | 010", 24},
        {"6 & 3 ^ 1", 3},
        {"~0 + !0", 0},
        {"- -n", 10},
        {"n > 5 == 1", 1},
        {"n <= 9 || n != 10", 0},
        {"0 && 1 / 0", 0},
        {"1 || 1 / 0", 1},
        {"n ? 1 : 1 / 0", 1},
        {"0 ? 1 : 0 ? 2 : 3", 3},
        {"cdiv(n, 4)", 3},
        {"cdiv(-n, 4)", -2},
        {"cdiv(8, 4)", 2},
        {"min(n, 3) + max(n, 3)", 13},
        {"(size_t)n * 4ULL", 40},
        {"n >> 1", 5},
        {"sizeof( long  long )", 8},
    };
    for (size_t i = 0; i < COUNT_OF(cases); i++) {
        long long value = 0;
        struct error err;
        if (!evaluate(*state, cases[i].name, &value, &err) || value != cases[i].value)
            fail_msg("%s gave %lld", cases[i].name, value);
    }
}

static void mistakes_have_their_column(void **state)
{
    static const char *const cases[][3] = {
        {"n / (n - 10)", "a.c:1:3", "divides by zero"},
        {"1 + m", "a.c:1:5", "'m' has no value"},
        {"9223372036854775807 + 1", "a.c:1:21", "overflows"},
        {"(-9223372036854775807 - 1) / -1", "a.c:1:28", "overflows"},
        {"1 << 63", "a.c:1:3", "overflows"},
        {"99999999999999999999", "a.c:1:1", "does not fit"},
        {"2 * 1.5", "a.c:1:5", "'1.5' is not an integer"},
        {"4k", "a.c:1:1", "'4k' is not an integer"},
        {"pow(2, 3)", "a.c:1:1", "cdiv, min, max"},
        {"(1 + 2", "a.c:1:7", "expected ')'"},
        {"1 2", "a.c:1:3", "expected an operator"},
        {"", "a.c:1:1", "expected an integer"},
    };
    for (size_t i = 0; i < COUNT_OF(cases); i++) {
        long long value;
        struct error err;
        assert_false(evaluate(*state, cases[i][0], &value, &err));
        assert_string_equal(err.place, cases[i][1]);
        assert_contains(err.message, cases[i][2]);
    }
}

static void deep_nesting_is_refused(void **state)
{
    size_t depth = 1000000;
    char *text = memset(arena_alloc(*state, depth + 1, 1), '(', depth);
    struct error err;
    assert_null(expr_parse(*state, text, start, &err));
    assert_contains(err.message, "at most 1000 terms");
}

static void printing_has_one_spelling(void **state)
{
    static const char *const cases[][2] = {
        {"((a)+(b*c))", "a + b * c"},
        {"(a+b)*c", "(a + b) * c"},
        {"a-(b-c)", "a - (b - c)"},
        {"(a-b)-c", "a - b - c"},
        {"- - a", "-(-a)"},
        {"+0x10", "16"},
        {"a- -1", "a - -1"},
        {"cdiv((a),b?1:2)", "cdiv(a, b ? 1 : 2)"},
        {"(a?b:c)?d:(e?f:g)", "(a ? b : c) ? d : e ? f : g"},
    };
    for (size_t i = 0; i < COUNT_OF(cases); i++) {
        for (size_t form = 0; form < 2; form++) {
            struct error err;
            const struct expr *expr = expr_parse(*state, cases[i][form], start, &err);
            assert_string_equal(expr_text(*state, expr), cases[i][1]);
        }
    }
}

static void a_start_ends_where_the_expression_does(void **state)
{
    const char *text = "2 * n..9 m=3";
    struct error err;
    const struct expr *expr = expr_parse_start(*state, &text, start, &err);
    assert_string_equal(text, "..9 m=3");
    assert_true(expr_uses(expr, "n"));
    assert_false(expr_uses(expr, "m"));
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        UNIT_TEST(values_follow_c),
        UNIT_TEST(mistakes_have_their_column),
        UNIT_TEST(deep_nesting_is_refused),
        UNIT_TEST(printing_has_one_spelling),
        UNIT_TEST(a_start_ends_where_the_expression_does),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
