#include "unit.h"

#include "base/buffer.h"
#include "report/diff.h"

/* The lines, each after its sign, and with nothing between them. */
static const char *signed_lines(struct arena *arena, const char *from, const char *to)
{
    struct diff diff = diff_texts(arena, from, to);
    struct buffer text = {0};
    for (size_t i = 0; i < diff.count; i++)
        buffer_printf(&text, "%c%.*s", " -+"[diff.lines[i].kind], (int)diff.lines[i].length,
                      diff.lines[i].text);
    return buffer_finish(&text, arena);
}

static void finds_the_fewest_changes(void **state)
{
    static const char *const cases[][3] = {
        {"", "", ""},
        {"", "a\n", "+a"},
        {"a\n", "", "-a"},
        {"a\r\nb", "a\nb\n", " a b"},
        {"a\na\n", "a\na\na\n", " a a+a"},
        {"a\nb\nc\n", "a\nx\nc\n", " a-b+x c"},
        {"x\na\nb\nc\n", "a\nb\nc\nx\n", "-x a b c+x"},
    };
    for (size_t i = 0; i < COUNT_OF(cases); i++)
        assert_string_equal(signed_lines(*state, cases[i][0], cases[i][1]), cases[i][2]);
}

static void gives_up_on_huge_texts(void **state)
{
    struct buffer middle = {0};
    for (int i = 0; i < 50000; i++)
        buffer_puts(&middle, "same\n");
    struct diff diff = diff_texts(*state, arena_printf(*state, "top\na\n%sa\n", middle.data),
                                  arena_printf(*state, "top\nb\n%sb\n", middle.data));
    buffer_free(&middle);
    assert_int_equal(diff.removed, 50002);
    assert_int_equal(diff.added, 50002);
    assert_int_equal(diff.lines[0].kind, DIFF_KEPT);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        UNIT_TEST(finds_the_fewest_changes),
        UNIT_TEST(gives_up_on_huge_texts),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
