#include "unit.h"

#include "provider/thinking.h"

#define expect(text, wanted) assert_string_equal(thinking_strip(*state, (text)), (wanted))
#define expect_unchanged(text) expect((text), (text))

static void test_tagged_thinking_goes(void **state)
{
    expect("<think>\nhm\n</think>\n\nanswer", "answer");
    expect("<think>a</think><think>b</think>answer", "answer");
    expect("first\n<thinking>```\n</thinking>\nsecond", "first\nsecond");
    expect("[THINK]hm[/THINK]answer", "answer");
    expect("<|channel|>analysis<|message|>hm<|end|><|channel|>final<|message|>answer", "answer");
}

static void test_thinking_that_was_cut_off_is_no_answer(void **state)
{
    expect("<think>perhaps\n```c\nint wrong;\n```\n", "");
}

static void test_the_opener_may_have_been_in_the_prompt(void **state)
{
    expect("try\n```c\nint wrong;\n```\nno.</think>answer", "answer");
    expect("try\n```c\nint wrong;\n</think>\n```c\nint right;\n```", "```c\nint right;\n```");
}

static void test_quoted_tags_stay(void **state)
{
    expect_unchanged("```c\n// </think>\nputs(\"<think>\");\n```\n");
    expect_unchanged("```\n<think>\n</think>\n```\n");
    expect_unchanged("I wrote no <think> or </think> tags.");
    expect_unchanged("");
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        UNIT_TEST(test_tagged_thinking_goes),
        UNIT_TEST(test_thinking_that_was_cut_off_is_no_answer),
        UNIT_TEST(test_the_opener_may_have_been_in_the_prompt),
        UNIT_TEST(test_quoted_tags_stay),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
