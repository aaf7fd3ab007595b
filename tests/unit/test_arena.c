#include "unit.h"

#include "base/buffer.h"

#include <stdalign.h>

static void memory_is_zeroed_and_aligned_even_when_used_again(void **state)
{
    arena_strdup(*state, "x");
    struct arena_mark mark = arena_mark(*state);
    for (size_t size = 1; size < 1000000; size *= 7) {
        char *bytes = arena_alloc(*state, size, 1);
        assert_int_equal((uintptr_t)bytes % alignof(max_align_t), 0);
        assert_int_equal(bytes[0] | bytes[size - 1], 0);
        memset(bytes, 0xff, size);
        arena_rewind(*state, mark);
    }
}

static void rewinding_keeps_what_came_before_the_mark(void **state)
{
    const char *kept = arena_printf(*state, "%s %d", "kept", 1);
    struct arena_mark mark = arena_mark(*state);
    arena_alloc(*state, 1 << 20, 1);
    arena_rewind(*state, mark);
    assert_string_equal(arena_strndup(*state, "later on", 5), "later");
    assert_string_equal(kept, "kept 1");
}

static void an_appended_array_ends_in_a_zero(void **state)
{
    int *items = NULL;
    size_t count = 0;
    for (int i = 1; i <= 100; i++) {
        APPEND(*state, items, count, i);
        assert_int_equal(items[count], 0);
    }
    for (size_t i = 0; i < count; i++)
        assert_int_equal(items[i], i + 1);
}

static void a_buffer_grows_and_can_be_used_again(void **state)
{
    struct buffer buffer = {0};
    assert_string_equal(buffer_text(&buffer), "");
    buffer_printf(&buffer, "%1000s", "end");
    buffer_add(&buffer, "\0x", 2);
    assert_int_equal(buffer.length, 1002);
    buffer_truncate(&buffer, 999);
    assert_string_equal(buffer_finish(&buffer, *state) + 997, "en");
    buffer_putc(&buffer, 'a');
    assert_string_equal(buffer_finish(&buffer, *state), "a");
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        UNIT_TEST(memory_is_zeroed_and_aligned_even_when_used_again),
        UNIT_TEST(rewinding_keeps_what_came_before_the_mark),
        UNIT_TEST(an_appended_array_ends_in_a_zero),
        UNIT_TEST(a_buffer_grows_and_can_be_used_again),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
