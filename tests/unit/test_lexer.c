#include "unit.h"

#include "base/buffer.h"
#include "source/lexer.h"

static char *spell(struct arena *arena, const char *source)
{
    struct tokens tokens = lexer_split(arena, source);
    struct buffer out = {0};
    for (size_t i = 0; i < tokens.count; i++)
        buffer_printf(&out, "%c:%s ", "n0sch.c#$"[tokens.items[i].kind], tokens.items[i].text);
    return buffer_finish(&out, arena);
}

static void text_splits_as_a_compiler_splits_it(void **state)
{
    static const char *const cases[][2] = {
        {"a+++b", "n:a .:++ .:+ n:b "},
        {"k<<<1,2>>>", "n:k .:<<< 0:1 .:, 0:2 .:>>> "},
        {"1e-5f+.5-0x1p+3 1'000", "0:1e-5f .:+ 0:.5 .:- 0:0x1p+3 0:1'000 "},
        {"\"a\\\"//\" L'\\''", "s:\"a\\\"//\" c:L'\\'' "},
        {"R\"x(\")\r\n)x\" R", "s:R\"x(\")\n)x\" n:R "},
        {"ab\\\r\ncd // e\\\nf\ng", "n:abcd c:// ef n:g "},
        {"/**/ # include <a//b>\na # b<c>",
         "c:/**/ #:# n:include h:<a//b> $: n:a .:# n:b .:< n:c .:> "},
        {"#if A /*\n*/ B\rC", "#:# n:if n:A c:/*\n*/ n:B $: n:C "},
        {"#error don't\nx", "#:# n:error n:don c:'t $: n:x "},
        {"\xef\xbb\xbf#x", "#:# n:x $: "},
        {"/* open", "c:/* open "},
        {"", ""},
    };
    for (size_t i = 0; i < COUNT_OF(cases); i++)
        assert_string_equal(spell(*state, cases[i][0]), cases[i][1]);
}

static void tokens_know_their_place(void **state)
{
    struct tokens tokens = lexer_split_code(*state, "/*\r\n*/\ta\\\nb c");
    assert_int_equal(tokens.count, 2);
    assert_int_equal(tokens.items[0].line, 2);
    assert_int_equal(tokens.items[0].column, 4);
    assert_int_equal(tokens.items[0].offset, 7);
    assert_int_equal(tokens.items[0].length, 4);
    assert_int_equal(tokens.items[1].line, 3);
    assert_true(token_is_any(&tokens.items[0], "a ab abc"));
    assert_false(token_is_any(&tokens.items[0], "a b abc"));
    assert_false(token_is(&tokens.items[2], ""));
}

static void any_bytes_give_tokens_in_order(void **state)
{
    static const char alphabet[] = "\\\r\n\"'/*#R(<) e1.+\xef";
    unsigned seed = 1;
    for (int round = 0; round < 5000; round++) {
        char source[24] = "";
        for (size_t i = 0; i + 1 < sizeof source; i++) {
            seed = seed * 1664525 + 1013904223;
            source[i] = alphabet[(seed >> 16) % (sizeof alphabet - 1)];
        }
        struct tokens tokens = lexer_split(*state, source);
        for (size_t i = 0, end = 0; i < tokens.count; i++) {
            assert_true(tokens.items[i].offset >= end);
            end = tokens.items[i].offset + tokens.items[i].length;
            assert_true(end < sizeof source);
        }
    }
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        UNIT_TEST(text_splits_as_a_compiler_splits_it),
        UNIT_TEST(tokens_know_their_place),
        UNIT_TEST(any_bytes_give_tokens_in_order),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
