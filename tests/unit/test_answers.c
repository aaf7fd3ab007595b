#include "base/embedded.h"
#include "model/ideas.h"
#include "model/program.h"
#include "unit.h"

static const struct attempt partner;

static struct idea_request read_ideas(struct arena *arena, const char *answer)
{
    struct idea_request request = {.wanted = 3, .partner = &partner};
    ideas_read(arena, answer, text_split(arena, "fma cp.async", " "), &request);
    return request;
}

static const char *idea_texts(struct arena *arena, const char *answer)
{
    struct idea_request request = read_ideas(arena, answer);
    struct strings texts = {0};
    for (size_t i = 0; i < request.count; i++)
        strings_add(arena, &texts, request.ideas[i].text);
    return strings_join(arena, texts, " | ");
}

static void reads_every_part_of_an_idea(void **state)
{
    struct idea_request request =
        read_ideas(*state, "The parent waits.\n\nIDEA: Fetch ahead,\ntwo tiles deep.\n"
                           "FAMILY: Latency Hiding\nWHY: 30% of the rate\n"
                           "SHOWS: `cp.async`, magic, fma\nCOMBINES: yes\n\n"
                           "IDEA: Unroll it.\nFAMILY: unheard of\n\nThat is all.");
    assert_int_equal(request.count, 2);
    const struct idea *first = &request.ideas[0], *second = &request.ideas[1];
    assert_string_equal(first->text, "Fetch ahead, two tiles deep.");
    assert_int_equal(first->family, FAMILY_LATENCY);
    assert_string_equal(first->why, "30% of the rate");
    assert_string_equal(first->shows, "cp.async fma");
    assert_ptr_equal(first->partner, &partner);
    assert_string_equal(second->text, "Unroll it.");
    assert_int_equal(second->family, FAMILY_CONTROL);
    assert_null(second->partner);
}

static void finds_ideas_in_other_forms(void **state)
{
    static const char *const answers[] = {
        "**Idea 1:** Tile\n**Family:** memory\n\n**Idea 2:** Fuse",
        "## Idea 1\nIDEA: Tile\nWHY: x\n## Idea 2 \xe2\x80\x94 Fuse\n",
        "1. IDEA: Tile\n2. IDEA: Fuse\n3. IDEA: tile",
        "FAMILY: memory\nIDEA: Tile\nFAMILY: memory\nIDEA: Fuse",
        "```\nIDEA: Tile\nIDEA: Fuse\n```",
        "Sure!\n1. **Tile**\n```c\n2. no idea\n```\n2) Fuse",
        "Ideally:\n- Tile\n* Fuse\n",
        "```json\n{\"ideas\": [{\"idea\": \"Tile\"}, \"Fuse\"]}\n```",
    };
    for (size_t i = 0; i < COUNT_OF(answers); i++)
        assert_string_equal(idea_texts(*state, answers[i]), "Tile | Fuse");
    assert_string_equal(idea_texts(*state, "Just tile\nx[0]."), "Just tile x[0].");
    assert_string_equal(idea_texts(*state, "1. a\n2. b\n3. c\n4. d"), "a | b | c");
    assert_string_equal(idea_texts(*state, " \n```c\nint x;\n```\n"), "");
}

#define FILLER "what to do, in one paragraph whose first sentence sums it up"

static void an_echo_of_the_form_is_no_idea(void **state)
{
    const char *prompt = embedded_text("rules/prompts/ideas.md");
    assert_string_equal(idea_texts(*state, prompt), "");
    assert_string_equal(idea_texts(*state, arena_printf(*state, "%s\nIDEA: Tile", prompt)), "Tile");
    assert_string_equal(idea_texts(*state, "**Idea:** <What to do>\nIDEA: " FILLER "."), "");
    assert_string_equal(idea_texts(*state, "IDEA: " FILLER ":\nTile"), "Tile");
    assert_string_equal(idea_texts(*state, "IDEA: What to do is tile"), "What to do is tile");
}

/* The program, or the fault. */
static const char *program(struct arena *arena, enum answer_stop stop, const char *text,
                           const char *base)
{
    struct answer answer = {.stop = stop, .text = text, .reason = "policy"};
    struct draft draft = program_read(arena, &answer, "kf_f", base);
    return draft.fault ? draft.fault : draft.source;
}

#define CODE "int kf_f(void) { return 0; }\n"

static void finds_the_program(void **state)
{
    static const char *const answers[] = {
        "HOW: x\n```c++\n" CODE "```\nDone.",
        "Before:\n```\nvoid reference(void) { /* much longer than the program is */ }\n```\n"
        "After: ```cuda\n" CODE "```\nCall it:\n```\nkf_f();\n```",
        "```c\nint kf_f(void) { return 1; }\n```\nWait, no:\n````c\n" CODE "````",
        "```c\n" CODE,
        CODE,
    };
    for (size_t i = 0; i < COUNT_OF(answers); i++)
        assert_string_equal(program(*state, ANSWER_DONE, answers[i], NULL), CODE);
    assert_string_equal(program(*state, ANSWER_TRUNCATED, "```\n" CODE "```\nIt wo", NULL), CODE);

    struct answer answer = {.text = "**HOW:** by rows\n" CODE};
    assert_string_equal(program_read(*state, &answer, "kf_f", NULL).how, "by rows");
}

static void says_why_there_is_no_program(void **state)
{
    assert_contains(program(*state, ANSWER_DONE, "", NULL), "no code block that defines kf_f");
    assert_contains(program(*state, ANSWER_DONE, "```\nint g;\n```", NULL), "defines kf_f");
    assert_contains(program(*state, ANSWER_TRUNCATED, "```c\n" CODE, NULL), "cut off");
    assert_contains(program(*state, ANSWER_REFUSED, "", NULL), "policy");
}

#define EDIT(old, new) "<<<<<<< SEARCH\n" old "=======\n" new ">>>>>>> REPLACE\n"

static void applies_edits(void **state)
{
    const char *base = "a\n  b = 1;\nc\nb = 1;\n\nd\n";
    assert_string_equal(program(*state, ANSWER_DONE,
                                "```\n" EDIT("b = 1;\n", "x\ny\n") "```\n" EDIT("b=1;\nc\n", ""),
                                base),
                        "a\nx\ny\n\nd\n");
    assert_contains(program(*state, ANSWER_DONE, EDIT("b=1;\n", "x\n"), base), "matches in 2");
    assert_contains(program(*state, ANSWER_DONE, EDIT("z\n", "x\n"), base), "matches in 0");
    assert_contains(program(*state, ANSWER_DONE, "<<<<<<< SEARCH\na\n" EDIT("c\n", ""), base),
                    "edit 1 lacks");
    assert_contains(program(*state, ANSWER_DONE, EDIT("a\n", ""), NULL), "no program to apply");
    assert_contains(program(*state, ANSWER_TRUNCATED, EDIT("a\n", ""), base), "cut off");
}

static void any_jumble_gives_sound_results(void **state)
{
    static const char *const pieces[] = {
        "IDEA:",
        "Idea 2",
        "FAMILY",
        "WHY: ",
        "HOW:",
        "\n",
        "\n",
        "\n",
        "```",
        "`",
        "**",
        "1.",
        "- ",
        "[",
        "]",
        "\"a\"",
        "{",
        "kf_f",
        "a",
        " ",
        "\n<<<<<<< SEARCH\n",
        "\n=======\n",
        "\n>>>>>>> REPLACE\n",
        "\xe2\x80\x94",
        "#",
    };
    unsigned random = 1;
    for (int turn = 0; turn < 3000; turn++) {
        struct arena_mark mark = arena_mark(*state);
        struct buffer text = {0};
        for (int i = 0; i < turn % 40; i++) {
            random = random * 1664525 + 1013904223;
            buffer_puts(&text, pieces[(random >> 16) % COUNT_OF(pieces)]);
        }
        struct answer answer = {.text = buffer_finish(&text, *state)};
        struct idea_request request = read_ideas(*state, answer.text);
        assert_in_range(request.count, 0, request.wanted);
        for (size_t i = 0; i < request.count; i++)
            assert_true(*request.ideas[i].text && !strchr(request.ideas[i].text, '\n'));
        struct draft draft = program_read(*state, &answer, "kf_f", "a\n");
        assert_true((draft.fault != NULL) == !*draft.source);
        arena_rewind(*state, mark);
    }
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        UNIT_TEST(reads_every_part_of_an_idea),    UNIT_TEST(finds_ideas_in_other_forms),
        UNIT_TEST(an_echo_of_the_form_is_no_idea), UNIT_TEST(finds_the_program),
        UNIT_TEST(says_why_there_is_no_program),   UNIT_TEST(applies_edits),
        UNIT_TEST(any_jumble_gives_sound_results),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
