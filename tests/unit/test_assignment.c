#include "unit.h"

#include "cmd/assignment.h"
#include "cmd/flags.h"

static bool read_value(struct arena *arena, assignment_reader *read, const char *value,
                       enum origin origin, void *field)
{
    struct assignment assignment = {
        .name = "key", .value = value, .origin = origin, .base = "/no/base"};
    struct error err;
    return read(arena, &assignment, field, &err);
}

/* The items with '|' between them, or "refused". */
static const char *read_list(struct arena *arena, assignment_reader *read, const char *value,
                             enum origin origin)
{
    struct strings list;
    return read_value(arena, read, value, origin, &list) ? strings_join(arena, list, "|")
                                                         : "refused";
}

static void reads_durations(void **state)
{
    static const struct {
        const char *text;
        double seconds;
    } good[] = {{"90", 90},      {"90s", 90},         {"1.5M", 90},   {"\"2 minutes\"", 120},
                {"1h30m", 5400}, {"1h 30 min", 5400}, {"250ms", 0.25}};
    static const char *const bad[] = {"0",      "-1",  "1m30", "s",    "1,5m",
                                      "1.2.3s", "nan", "1e9",  "9999d"};

    double seconds;
    for (size_t i = 0; i < COUNT_OF(good); i++) {
        assert_true(read_value(*state, assignment_duration, good[i].text, ORIGIN_USER, &seconds));
        assert_true(seconds == good[i].seconds);
    }
    for (size_t i = 0; i < COUNT_OF(bad); i++)
        assert_false(read_value(*state, assignment_duration, bad[i], ORIGIN_USER, &seconds));
    assert_true(read_value(*state, assignment_limit, "None", ORIGIN_USER, &seconds));
    assert_true(seconds == 0);
}

static void reads_truths_and_counts(void **state)
{
    bool truth = false;
    assert_true(read_value(*state, assignment_bool, "Yes", ORIGIN_USER, &truth) && truth);
    assert_true(read_value(*state, assignment_bool, "'OFF'", ORIGIN_USER, &truth) && !truth);
    assert_false(read_value(*state, assignment_bool, "maybe", ORIGIN_USER, &truth));

    int count;
    assert_true(read_value(*state, assignment_count, "010", ORIGIN_USER, &count));
    assert_int_equal(count, 10);
    assert_false(read_value(*state, assignment_positive, "0", ORIGIN_USER, &count));
    assert_false(read_value(*state, assignment_count, "2.5", ORIGIN_USER, &count));
    assert_false(read_value(*state, assignment_count, "4294967297", ORIGIN_USER, &count));
}

static void gives_a_path_one_spelling(void **state)
{
    const char *path;
    assert_true(read_value(*state, assignment_path, "\"./a b/../c//\"", ORIGIN_USER, &path));
    assert_string_equal(path, "/no/base/c");
}

static void splits_lists(void **state)
{
    assert_string_equal(read_list(*state, assignment_list, "a,b , \"c d\" Bob's,", ORIGIN_USER),
                        "a|b|c d|Bob's");
    assert_string_equal(read_list(*state, assignment_list, "a \"b", ORIGIN_USER), "refused");
    assert_string_equal(read_list(*state, assignment_words, "[\"a b\", 'c']", ORIGIN_USER),
                        "a|b|c");
    assert_string_equal(read_list(*state, assignment_places, "a /b s3://c", ORIGIN_USER),
                        "/no/base/a|/b|s3://c");
}

static void keeps_flags_whole(void **state)
{
    static const char *const cases[][2] = {
        {"-I inc,-DA=1,2, -D B=\"c\"", "-Iinc|-DA=1,2|-DB=\"c\""},
        {"\"-DA -DB\"", "-DA|-DB"},
        {"-I \"my headers\" -I\"more headers\"", "-Imy headers|-Imore headers"},
        {"-Wl,-rpath,lib", "-Wl,-rpath,lib"},
        {"-DA -I", "refused"},
        {"-I\"never closed", "refused"},
    };
    for (size_t i = 0; i < COUNT_OF(cases); i++)
        assert_string_equal(read_list(*state, flags_read, cases[i][0], ORIGIN_USER), cases[i][1]);
    assert_string_equal(read_list(*state, flags_read_libs, "m,-ldl lib/x.a", ORIGIN_USER),
                        "-lm|-ldl|lib/x.a");
}

static void a_project_names_no_program_in_its_flags(void **state)
{
    static const char *const bad[] = {
        "-fplugin=x.so", "-Btools",  "@more",   "-wrapper",    "-specs=x",   "-ccbin=x",
        "-Wl,-plugin,x", "-DA=$(x)", "-DA=`x`", "-DA=\\\";x;", "-march=a;x", "-fuse-ld=x",
    };
    for (size_t i = 0; i < COUNT_OF(bad); i++) {
        assert_string_equal(read_list(*state, flags_read, bad[i], ORIGIN_PROJECT), "refused");
        assert_string_equal(read_list(*state, flags_read, bad[i], ORIGIN_FLAG), bad[i]);
    }
    assert_string_equal(
        read_list(*state, flags_read, "-Iinc -std=c++17 -ffast-math -mavx2 -lm", ORIGIN_PROJECT),
        "-Iinc|-std=c++17|-ffast-math|-mavx2|-lm");
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        UNIT_TEST(reads_durations),           UNIT_TEST(reads_truths_and_counts),
        UNIT_TEST(gives_a_path_one_spelling), UNIT_TEST(splits_lists),
        UNIT_TEST(keeps_flags_whole),         UNIT_TEST(a_project_names_no_program_in_its_flags),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
