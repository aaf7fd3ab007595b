#include "unit.h"

#include "provider/sse.h"

static void collect(void *context, const char *data)
{
    buffer_printf(context, "[%s]", data);
}

/* The events in brackets and then the stray lines, which must not depend on how reads fall. */
static void expect(const char *stream, const char *wanted)
{
    size_t length = strlen(stream);
    for (size_t step = 1; step <= length; step++) {
        struct buffer got = {0};
        struct sse sse = {.event = collect, .context = &got};
        for (size_t at = 0; at < length; at += step)
            sse_feed(&sse, stream + at, step < length - at ? step : length - at);
        sse_flush(&sse);
        buffer_puts(&got, buffer_text(&sse.stray));
        assert_string_equal(buffer_text(&got), wanted);
        buffer_free(&got);
        sse_free(&sse);
    }
}

static void test_any_line_end_serves(void **state)
{
    (void)state;
    expect("data: a\n\ndata: b\r\n\r\ndata: c\r\rdata: d", "[a][b][c][d]");
    expect("\xef\xbb\xbf"
           "data: a\n\n",
           "[a]");
}

static void test_data_lines_join_and_lose_one_space(void **state)
{
    (void)state;
    expect("data:a\r\ndata:  b\r\ndata\r\ndata: c: d\r\n\r\n", "[a\n b\n\nc: d]");
}

static void test_comments_other_fields_and_empty_events_give_nothing(void **state)
{
    (void)state;
    expect(": ping\n\nevent: x\nid: 1\nretry: 5\n\ndata:\n\nevent: y\ndata: a\n\n", "[a]");
}

static void test_errors_outside_data_are_kept(void **state)
{
    (void)state;
    expect("data: a\n\n{\n \"error\": 1\n}", "[a]{\n \"error\": 1\n}\n");
    expect("error: {\"code\":500}\n\n", "[{\"error\":{\"code\":500}}]");
    expect("database: down\n", "database: down\n");
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        UNIT_TEST(test_any_line_end_serves),
        UNIT_TEST(test_data_lines_join_and_lose_one_space),
        UNIT_TEST(test_comments_other_fields_and_empty_events_give_nothing),
        UNIT_TEST(test_errors_outside_data_are_kept),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
