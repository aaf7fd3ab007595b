#include "unit.h"

#include "cmd/conf.h"

static bool parse(struct arena *arena, const char *text, struct assignments *lines,
                  struct error *err)
{
    *lines = (struct assignments){0};
    return conf_parse(arena, text, (struct assignment){.where.file = "a.conf"}, lines, err);
}

static void reads_lines_as_people_type_them(void **state)
{
    static const struct {
        const char *text, *name, *value;
    } cases[] = {
        {"out=gen", "out", "gen"},
        {"\n# a\n ; b\n// c\n\t out \t=\t gen  \n\n", "out", "gen"},
        {"out: gen", "out", "gen"},
        {"out := gen", "out", "gen"},
        {"out = gen # a comment, with Bob's quote", "out", "gen"},
        {"out = gen // a comment", "out", "gen"},
        {"out = # nothing", "out", ""},
        {"out = c#/gen", "out", "c#/gen"},
        {"out = \"a # b\" # c", "out", "\"a # b\""},
        {"remote = https://example.org:8080/a=b", "remote", "https://example.org:8080/a=b"},
        {"arch = a \\ # first\n  b", "arch", "a  b"},
        {"arch = a \\", "arch", "a"},
    };
    for (size_t i = 0; i < COUNT_OF(cases); i++) {
        struct assignments lines;
        struct error err;
        assert_true(parse(*state, cases[i].text, &lines, &err));
        assert_int_equal(lines.count, 1);
        assert_string_equal(lines.items[0].name, cases[i].name);
        assert_string_equal(lines.items[0].value, cases[i].value);
    }
}

static void counts_lines_across_a_continuation(void **state)
{
    struct assignments lines;
    struct error err;
    assert_true(parse(*state, "a = 1 \\\n 2\n\n  b =  3\n", &lines, &err));
    assert_int_equal(lines.items[1].where.line, 4);
    assert_int_equal(lines.items[1].where.column, 8);
    assert_int_equal(lines.items[1].name_column, 3);
}

static void refuses_what_is_no_assignment(void **state)
{
    struct assignments lines;
    struct error err;
    assert_false(parse(*state, "a = 1\n  rounds 3\n", &lines, &err));
    assert_string_equal(err.place, "a.conf:2:3");
    assert_false(parse(*state, "= 3", &lines, &err));
    assert_false(parse(*state, "[kforge]\n", &lines, &err));
    assert_contains(err.message, "no sections");
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        UNIT_TEST(reads_lines_as_people_type_them),
        UNIT_TEST(counts_lines_across_a_continuation),
        UNIT_TEST(refuses_what_is_no_assignment),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
