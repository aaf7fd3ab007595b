/* The corners of the protocols that the loopback servers do not show. JSON is written here with
 * single quotes. */
#include "unit.h"

#include "provider/protocol.h"
#include "provider/retry.h"

#include <math.h>

static char *quoted(struct arena *arena, const char *text)
{
    char *copy = arena_strdup(arena, text);
    for (char *at = copy; (at = strchr(at, '\''));)
        *at = '"';
    return copy;
}

static struct reply read_one(struct arena *arena, const struct protocol *protocol, const char *text)
{
    struct json *event = json_parse(quoted(arena, text), strlen(text));
    assert_non_null(event);
    struct reply reply = {0};
    protocol_read(protocol, arena, &reply, event);
    json_free(event);
    return reply;
}

static void test_errors_of_every_layout_are_told_apart(void **state)
{
    static const struct {
        int status;
        const char *body;
        enum fault_kind kind;
        const char *words;
    } cases[] = {
        {400, "{'error':{'code':400,'message':'m','type':'exceed_context_size_error'}}",
         FAULT_QUESTION, "HTTP 400: m"},
        {503, "{'error':{'code':503,'message':'Loading model'}}", FAULT_PASSING,
         "HTTP 503: Loading model"},
        {400, "{'object':'error','message':'maximum context length'}", FAULT_QUESTION,
         "HTTP 400: maximum context length"},
        {404, "{'error':'no such\\nmodel'}", FAULT_FATAL, "HTTP 404: no such model"},
        {0, "{'error':{'code':402,'message':'m'}}", FAULT_FATAL, "HTTP 402: m"},
        {0, "{'error':{'code':'server_error','message':'m'}}", FAULT_PASSING, "m"},
        {0, "{'error':{'type':'authentication_error','message':'m'}}", FAULT_KEY, "m"},
        {403, "{'error':{'message':'m','metadata':{'flagged_input':''}}}", FAULT_REFUSAL,
         "HTTP 403: m"},
        {429, "[{'error':{'message':'m','details':[{'quotaId':'TokensPerMinute'}]}}]",
         FAULT_PASSING, "HTTP 429: m"},
        {400, "{'error':{'message':'Your credit balance is too low'}}", FAULT_FATAL,
         "HTTP 400: Your credit balance is too low"},
        {422, "{'detail':1}", FAULT_FATAL, "HTTP 422: {\"detail\":1}"},
        {502, "<p>Daily upkeep</p>", FAULT_PASSING, "HTTP 502: <p>Daily upkeep</p>"},
        {413, "", FAULT_QUESTION, "HTTP 413"},
    };
    for (size_t i = 0; i < COUNT_OF(cases); i++) {
        struct fault fault =
            fault_from_text(*state, cases[i].status, quoted(*state, cases[i].body));
        assert_string_equal(fault.words, cases[i].words);
        assert_int_equal(fault.kind, cases[i].kind);
    }
    const char *body = quoted(*state, "{'error':{'details':[{},{'retryDelay':'34.5s'}]}}");
    assert_true(fault_from_text(*state, 429, body).delay == 34.5);
}

static void test_every_way_to_stop(void **state)
{
    static const struct {
        const struct protocol *protocol;
        const char *event;
        enum answer_stop stop;
        const char *text, *reason;
    } cases[] = {
        {&openai_protocol, "{'choices':[{'finish_reason':'content_filter'}]}", ANSWER_REFUSED, "",
         "the answer ended with 'content_filter'"},
        {&openai_protocol,
         "{'error':null,'choices':[{'delta':{'reasoning':'hm','content':"
         "[{'type':'thinking','text':'hm'},{'type':'text','text':'a'}]},'finish_reason':'eos'}]}",
         ANSWER_DONE, "a", ""},
        {&anthropic_protocol,
         "{'type':'message_delta','delta':{'stop_reason':'refusal','stop_details':"
         "{'explanation':'No.'}}}",
         ANSWER_REFUSED, "", "No."},
        {&anthropic_protocol,
         "{'type':'message','content':[{'type':'redacted_thinking'},{'type':'text','text':'a'}],"
         "'stop_reason':'model_context_window_exceeded'}",
         ANSWER_TRUNCATED, "a", ""},
        {&gemini_protocol, "{'promptFeedback':{'blockReason':'OTHER'}}", ANSWER_REFUSED, "",
         "the prompt was blocked: OTHER"},
        {&gemini_protocol, "{'candidates':[{'finishReason':'STOP'}]}", ANSWER_DONE, "", ""},
        {&gemini_protocol, "{'candidates':[{'finishReason':'LANGUAGE'}]}", ANSWER_FAILED, "",
         "the answer ended with 'LANGUAGE'"},
    };
    for (size_t i = 0; i < COUNT_OF(cases); i++) {
        struct reply reply = read_one(*state, cases[i].protocol, cases[i].event);
        struct answer answer = reply_answer(*state, &reply, reply.usage);
        assert_true(reply.stopped);
        assert_int_equal(answer.stop, cases[i].stop);
        assert_string_equal(answer.text, cases[i].text);
        assert_string_equal(answer.reason, cases[i].reason);
        reply_free(&reply);
    }
}

static void test_a_failure_may_pose_as_a_finish(void **state)
{
    struct reply reply =
        read_one(*state, &openai_protocol, "{'choices':[{'delta':{},'finish_reason':'error'}]}");
    assert_false(reply.stopped);
    assert_int_equal(reply.fault.kind, FAULT_PASSING);
    reply_free(&reply);
}

static void test_absurd_counts_are_ignored(void **state)
{
    struct reply reply =
        read_one(*state, &openai_protocol,
                 "{'choices':7,'usage':{'prompt_tokens':-5,'completion_tokens':1e18,'cost':-1}}");
    assert_true(reply.usage.input == 0 && reply.usage.output == 0 && !reply.usage.priced);
    reply_free(&reply);
}

static void expect_in_request(struct arena *arena, const struct protocol *protocol,
                              struct wording wording, const char *part)
{
    struct question question = {.system = "s", .user = "u"};
    struct json *body = protocol->request(arena, &wording, &question);
    const char *text = json_print(arena, body, false);
    json_free(body);
    assert_contains(text, quoted(arena, part));
}

static void test_effort_in_each_dialect(void **state)
{
    struct wording high = {.model = "anthropic/m", .effort = {.level = "high"}, .max_tokens = 4000};
    struct wording tokens = {.model = "m", .effort = {.tokens = 9000}, .max_tokens = 4000};
    expect_in_request(*state, &openai_protocol, high, "'reasoning_effort':'high'");
    expect_in_request(*state, &gemini_protocol, high, "{'thinkingLevel':'HIGH'}");
    expect_in_request(*state, &gemini_protocol, tokens, "{'thinkingBudget':9000}");
    expect_in_request(*state, &anthropic_protocol, high,
                      "{'type':'adaptive'},'output_config':{'effort':'high'}");
    expect_in_request(*state, &anthropic_protocol, tokens, "'budget_tokens':3000}");

    high.openrouter = tokens.openrouter = true;
    expect_in_request(*state, &openai_protocol, high, "'reasoning':{'effort':'high'}");
    expect_in_request(*state, &openai_protocol, high, "'text':'s','cache_control'");
    expect_in_request(*state, &openai_protocol, tokens, "'reasoning':{'max_tokens':9000}");
}

static void test_a_model_name_cannot_change_the_path(void **state)
{
    assert_string_equal(gemini_protocol.path(*state, "models/a-2.5/../b?c"),
                        "/v1beta/models/a-2.5%2F..%2Fb%3Fc:streamGenerateContent?alt=sse");
}

static void test_waits_double_and_keep_within_the_time_left(void **state)
{
    struct fault fault = fault_new(*state, FAULT_PASSING, "");
    struct tries tries = {.limit = 1000};
    for (int i = 0; i < 4; i++) {
        struct retry retry = retry_plan(&tries, &fault, 0, 5, true);
        assert_int_equal(retry.action, RETRY_AGAIN);
        assert_true(retry.delay > ldexp(0.375, i) && retry.delay <= ldexp(0.5, i));
    }
    assert_int_equal(retry_plan(&tries, &fault, 0, 5, true).action, RETRY_STOP);
}

static void test_an_answer_that_broke_off_late_is_not_asked_again(void **state)
{
    struct fault fault = fault_new(*state, FAULT_PASSING, "");
    struct tries tries = {.limit = 1000};
    assert_int_equal(retry_plan(&tries, &fault, 600, INFINITY, true).action, RETRY_GIVE_UP);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        UNIT_TEST(test_errors_of_every_layout_are_told_apart),
        UNIT_TEST(test_every_way_to_stop),
        UNIT_TEST(test_a_failure_may_pose_as_a_finish),
        UNIT_TEST(test_absurd_counts_are_ignored),
        UNIT_TEST(test_effort_in_each_dialect),
        UNIT_TEST(test_a_model_name_cannot_change_the_path),
        UNIT_TEST(test_waits_double_and_keep_within_the_time_left),
        UNIT_TEST(test_an_answer_that_broke_off_late_is_not_asked_again),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
