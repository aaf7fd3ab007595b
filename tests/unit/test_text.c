#include "unit.h"

#include "base/error.h"
#include "base/text.h"

#include <stdlib.h>

static void lists_split_sort_and_join(void **state)
{
    struct strings list = text_split(*state, " b,,c a,", ", ");
    strings_sort(list);
    assert_string_equal(strings_join(*state, list, "+"), "a+b+c");
    assert_null(list.items[list.count]);
    assert_true(strings_has(list, "c"));
    assert_false(strings_has(list, ""));
    assert_string_equal(strings_join(*state, text_split(*state, " ", " "), "+"), "");
    assert_string_equal(text_trim(*state, "\t a b\r\n"), "a b");
    assert_false(text_ends("c", "abc"));
}

static void only_printable_utf8_passes(void **state)
{
    static const char *const cases[][2] = {
        {"a\tb\n\xc3\xa9\xe6\xbc\xa2\xf0\x9f\x98\x80",
         "a\tb\n\xc3\xa9\xe6\xbc\xa2\xf0\x9f\x98\x80"},
        {"\x1b[2J\r\x7f", "?[2J??"},
        {"\xc2\x9b", "??"},
        {"\xc0\xaf", "??"},
        {"\xed\xa0\x80", "???"},
        {"\xe9 \xe6\xbc", "? ??"},
    };
    for (size_t i = 0; i < COUNT_OF(cases); i++)
        assert_string_equal(text_printable(*state, cases[i][0]), cases[i][1]);
}

static void shortening_cuts_between_characters(void **state)
{
    assert_string_equal(text_shorten(*state, "a\xc3\xa9", 3), "a\xc3\xa9");
    assert_string_equal(text_shorten(*state, "a\xc3\xa9", 2), "a ...");
}

static void a_misspelling_finds_its_word(void **state)
{
    struct strings words = text_split(*state, "in shape tolerance", " ");
    assert_string_equal(text_closest("shpae", words), "shape");
    assert_string_equal(text_closest("TOLERENSE", words), "tolerance");
    assert_null(text_closest("size", words));
    assert_null(text_closest(arena_printf(*state, "%1000s", "in"), words));
}

static void figures_have_three_digits(void **state)
{
    assert_string_equal(text_seconds(*state, 712.4e-6), "712 us");
    assert_string_equal(text_seconds(*state, 999.9e-6), "1.00 ms");
    assert_string_equal(text_seconds(*state, 12.34), "12.3 s");
    assert_string_equal(text_bytes(*state, 12), "12 B");
    assert_string_equal(text_bytes(*state, 1.5 * (1 << 30)), "1.50 GiB");
}

static void an_error_prints_its_line_and_a_caret(void **state)
{
    struct error err;
    (void)error_at(&err, ((struct location){"a.c", 3, 5, "\t\xc3\xa9 x\r\nnext"}), "bad %s",
                   "\x1bx");
    char *printed = NULL;
    size_t length = 0;
    FILE *stream = open_memstream(&printed, &length);
    error_print(&err, "error", stream);
    fclose(stream);
    const char *text = arena_strdup(*state, printed);
    free(printed);
    assert_string_equal(text, "a.c:3:5: error: bad ?x\n\t\xc3\xa9 x\n\t  ^\n");
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        UNIT_TEST(lists_split_sort_and_join),
        UNIT_TEST(only_printable_utf8_passes),
        UNIT_TEST(shortening_cuts_between_characters),
        UNIT_TEST(a_misspelling_finds_its_word),
        UNIT_TEST(figures_have_three_digits),
        UNIT_TEST(an_error_prints_its_line_and_a_caret),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
