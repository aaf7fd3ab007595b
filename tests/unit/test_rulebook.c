#include "rules/rulebook.h"
#include "unit.h"

enum { IDEA, OPERATION, RECIPE, BLOCK, COMMON, FILE_COUNT };

static const struct embedded_file sample[FILE_COUNT] = {
    {"rules/ideas/wide.idea", "# A comment.\n"
                              "format 1\n"
                              "target gpu\n"
                              "family memory access\n"
                              "text Load more\n"
                              "text at once.\n"
                              "when share < 90 && !uses_ld_128\n"
                              "why Only {share} in {time}.\n"
                              "shows ld.128\n"},
    {"rules/operations/scale.op", "format 1\n"
                                  "choice SHIFT=0,1\n"
                                  "in x[n]\n"
                                  "in shift[n] if SHIFT\n"
                                  "out y[n]\n"
                                  "scalar factor=1 literal 0.5..8\n"
                                  "require n > 1\n"
                                  "call scale(x, shift, y, n, factor)\n"},
    {"rules/recipes/scale.cu", "// Scales.\n"
                               "//\n"
                               "// @recipe\n"
                               "//   format 1\n"
                               "//   operation scale\n"
                               "//   idea wide\n"
                               "//   rung 2\n"
                               "//   arch sm_75 sm_90+\n"
                               "//   type f32\n"
                               "//   when MOST_N > units\n"
                               "//   how plainly\n"
                               "\n"
                               "// tune THREADS=64,128\n"
                               "#include OPERATION\n"
                               "#include \"blocks/common.cuh\"\n"
                               "int own;\n"},
    {"rules/blocks/scale.cuh", "#pragma once\n#include \"blocks/common.cuh\"\n"
                               "#include <cfloat>\n\nint scale;\n"},
    {"rules/blocks/common.cuh", "#pragma once\n#include <cfloat>\n"
                                "#if WIDE\n#include <wide>\n#endif\n"},
};

static const char *replace_all(struct arena *arena, const char *text, const char *from,
                               const char *to)
{
    const char *at = strstr(text, from);
    return at ? arena_printf(arena, "%.*s%s%s", (int)(at - text), text, to,
                             replace_all(arena, at + strlen(from), from, to))
              : text;
}

static void check_sample(struct arena *arena, const struct embedded_file *files)
{
    struct rulebook book;
    struct error err;
    if (!rulebook_read(arena, (struct shelf){files, FILE_COUNT, 0}, &book, &err))
        fail_msg("%s: %s", err.place, err.message);
    assert_int_equal(book.method_count, 1);
    const struct method *method = book.methods;

    struct measures measures = {0};
    measures_add_verdict(arena, &measures, true,
                         &(struct verdict){.seconds = 0.002, .profile.bandwidth_share = 0.42});
    struct idea idea = advice_give(arena, method->advice, &measures, "");
    assert_int_equal(idea.family, FAMILY_MEMORY);
    assert_string_equal(idea.text, "Load more at once.");
    assert_string_equal(idea.why, "Only 42% in 2.00 ms.");

    assert_int_equal(method->operation->form_count, 2);
    assert_int_equal(method->operation->forms[0].buffer_count, 2);
    assert_int_equal(method->operation->forms[1].buffer_count, 3);

    assert_true(recipe_claims(method->recipe, (struct arch){"sm_75", true, 75}));
    assert_false(recipe_claims(method->recipe, (struct arch){"sm_80", true, 80}));
    assert_true(recipe_claims(method->recipe, (struct arch){"sm_120", true, 120}));

    assert_string_equal(method->assembly.opening, "// Scales.");
    assert_string_equal(strings_join(arena, method->assembly.includes, "|"), "#include <cfloat>");
    assert_string_equal(method->assembly.body, "// tune THREADS=64,128\n\n"
                                               "#if WIDE\n#include <wide>\n#endif\n\n"
                                               "int scale;\nint own;\n");
}

static void reads_files_and_inlines_each_block_once(void **state)
{
    check_sample(*state, sample);
}

static void reads_files_however_they_were_saved(void **state)
{
    struct embedded_file files[FILE_COUNT];
    for (size_t i = 0; i < FILE_COUNT; i++) {
        const char *text = replace_all(*state, sample[i].text, "format ", "\tformat\t ");
        text = text_trim(*state, replace_all(*state, text, "\n", " \r\n"));
        files[i] =
            (struct embedded_file){sample[i].path, arena_printf(*state, "\xef\xbb\xbf%s", text)};
    }
    check_sample(*state, files);
}

static void mistakes_are_named_with_their_place(void **state)
{
    static const struct {
        int file;
        const char *right, *wrong, *place, *message;
    } cases[] = {
        {IDEA, "format 1", "format 2", "wide.idea:2:8", "reads format 1, not '2'"},
        {IDEA, "format 1", "", "wide.idea:1", "a line 'format ...' is missing"},
        {IDEA, "shows", "show", "wide.idea:9:1", "did you mean 'shows'?"},
        {IDEA, "shows ld.128", "shows", "wide.idea:9:1", "'shows' needs a value"},
        {IDEA, "shows ld.128", "shows avx", "wide.idea:9:7", "'avx' is no notable instruction"},
        {IDEA, "memory access", "speed", "wide.idea:4:8", "use one of: memory access, latency"},
        {IDEA, "share <", "shar <", "wide.idea:7:6", "did you mean 'share'?"},
        {IDEA, "{time}", "{hurry}", "wide.idea:8:5", "'hurry' is no measure"},
        {IDEA, "shows ld.128", "target cpu", "wide.idea:9:8", "given on line 3 already"},
        {OPERATION, "x[n]", "x[n + 1]", "scale.op:3:4", "like x[rows][cols]"},
        {OPERATION, "y[n]", "y[n] as float", "scale.op:5:5", "'float' is no type"},
        {OPERATION, "[n]\n", "[n] as i32\n", "scale.op:1", "a buffer without 'as TYPE'"},
        {OPERATION, "0,1", "0,on", "scale.op:2:8", "'on' is no integer"},
        {OPERATION, "if SHIFT", "if SHIFTS", "scale.op:4:16", "did you mean 'SHIFT'?"},
        {OPERATION, "0.5..8", "0.5", "scale.op:6:8", "literal LOW..HIGH"},
        {OPERATION, "require n > 1", "integer k=1 1..99", "scale.op:7:9", "within 0..63"},
        {OPERATION, "require n > 1", "integer n=1 1..9", "scale.op:7:9", "a size already"},
        {OPERATION, "n > 1", "cols > 1", "scale.op:7:9", "'cols' is no name"},
        {OPERATION, "factor)", "factor) if SHIFT", "scale.op:1", "'call ...' is missing"},
        {RECIPE, "@recipe", "recipe", "scale.cu:1", "needs a header"},
        {RECIPE, "operation scale", "operation sum", "scale.cu:5:16", "'sum' is no operation"},
        {RECIPE, "idea wide", "idea narrow", "scale.cu:6:11", "no idea for a GPU"},
        {RECIPE, "rung 2", "rung top", "scale.cu:7:11", "'top' is no rung"},
        {RECIPE, "sm_75", "aarch64", "scale.cu:8:11", "no architecture for this file"},
        {RECIPE, "f32", "float", "scale.cu:9:11", "'float' is no type"},
        {RECIPE, "> units", "> share", "scale.cu:10:20", "'share' is no name"},
        {RECIPE, "64,128", "64,many", "scale.cu:13:20", "each value of 'THREADS'"},
        {BLOCK, "common", "rare", "scale.cuh:2:1", "no building block 'rules/blocks/rare.cuh'"},
    };
    for (size_t i = 0; i < COUNT_OF(cases); i++) {
        struct embedded_file files[FILE_COUNT];
        memcpy(files, sample, sizeof files);
        files[cases[i].file].text =
            replace_all(*state, sample[cases[i].file].text, cases[i].right, cases[i].wrong);

        struct rulebook book;
        struct error err;
        assert_false(rulebook_read(*state, (struct shelf){files, FILE_COUNT, 0}, &book, &err));
        assert_contains(err.message, cases[i].message);
        assert_contains(err.place, cases[i].place);
    }
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        UNIT_TEST(reads_files_and_inlines_each_block_once),
        UNIT_TEST(reads_files_however_they_were_saved),
        UNIT_TEST(mistakes_are_named_with_their_place),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
