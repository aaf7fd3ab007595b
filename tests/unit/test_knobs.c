#include "kernel/knobs.h"
#include "unit.h"

/* The settings, as "A=1; A=2", or the error. */
static const char *expand(struct arena *arena, const char *source)
{
    struct knobs knobs;
    struct error err;
    struct bindings names = {0}, *settings;
    size_t count;
    bindings_add(arena, &names, "cols", 96);
    if (!knobs_parse(arena, source, "k.c", &knobs, &err) ||
        !knobs_expand(arena, &knobs, names, &settings, &count, &err))
        return arena_printf(arena, "%s: %s", err.place, err.message);
    struct buffer text = {0};
    for (size_t i = 0; i < count; i++)
        buffer_printf(&text, "%s%s", i ? "; " : "", knobs_text(arena, settings[i]));
    return buffer_finish(&text, arena);
}

static void lists_the_best_guess_then_its_neighbours(void **state)
{
    assert_string_equal(expand(*state, "// tune A=8,4,2 B=1,0\n"),
                        "A=8 B=1; A=4 B=1; A=8 B=0; A=2 B=1; A=4 B=0; A=2 B=0");
}

static void requirements_see_knobs_and_sizes(void **state)
{
    assert_string_equal(expand(*state, "// tune W=64,32,16\n// require cols % W == 0"),
                        "W=32; W=16");
}

static void takes_lines_as_they_are_typed(void **state)
{
    assert_string_equal(
        expand(*state,
               "\xef\xbb\xbf\t//tune  A = 1, 0x2, 1,\tB=-3 // why\r\n  // require A>0 \r\n"),
        "A=1 B=-3; A=2 B=-3");
}

static void prose_is_left_alone(void **state)
{
    const char *source = "// tune this by hand\n// require n % 4 == 0 for vector loads\n"
                         "// require\n// tuned A=1\nint x; // tune B=2\n";
    assert_string_equal(expand(*state, source), "");
    assert_string_equal(knobs_apply(*state, source, (struct bindings){0}), source);
}

static void mistakes_name_their_place(void **state)
{
    assert_contains(expand(*state, "\n// tune A=1,two"), "k.c:2:13: each value of 'A'");
    assert_contains(expand(*state, "// tune A=\n4"), "k.c:1:11: each value of 'A'");
    assert_contains(expand(*state, "// tune A=1.5"), "k.c:1:11: each value of 'A'");
    assert_contains(expand(*state, "// tune A=99999999999"), "fits an int");
    assert_contains(expand(*state, "// tune A=1 and so on"), "k.c:1:13: expected a knob");
    assert_contains(expand(*state, "// tune A=1\n// tune A=2"),
                    "k.c:2:9: the knob 'A' is declared");
    assert_contains(expand(*state, "// tune A=1\n// require A <="), "k.c:2:");
    assert_contains(expand(*state, "// tune A=1\n// require A < B"), "k.c:2:16");
}

static void a_huge_space_is_refused(void **state)
{
    struct buffer source = {0};
    for (int i = 0; i < 17; i++)
        buffer_printf(&source, "// tune K%d=0,1\n", i);
    assert_contains(expand(*state, buffer_finish(&source, *state)),
                    "k.c:17:9: the knobs make more");
}

static void defines_replace_the_lines(void **state)
{
    struct bindings setting = {0};
    bindings_add(*state, &setting, "A", 4);
    bindings_add(*state, &setting, "B", -1);
    assert_string_equal(
        knobs_apply(*state, "// Top.\n// tune A=4\nx\n// tune B=-1\n// require A > B\ny", setting),
        "// Top.\n#define A 4\n#define B (-1)\nx\ny");
}

static void a_setting_can_become_the_best_guess(void **state)
{
    struct bindings setting = {0};
    bindings_add(*state, &setting, "A", 4);
    assert_string_equal(knobs_prefer(*state, "x\n// tune A=1,2,4 B=7,8 // why\ny", setting),
                        "x\n// tune A=4,1,2 B=7,8 // why\ny");
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        UNIT_TEST(lists_the_best_guess_then_its_neighbours),
        UNIT_TEST(requirements_see_knobs_and_sizes),
        UNIT_TEST(takes_lines_as_they_are_typed),
        UNIT_TEST(prose_is_left_alone),
        UNIT_TEST(mistakes_name_their_place),
        UNIT_TEST(a_huge_space_is_refused),
        UNIT_TEST(defines_replace_the_lines),
        UNIT_TEST(a_setting_can_become_the_best_guess),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
