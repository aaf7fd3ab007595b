/* Opening a provider. Nothing here is asked, so nothing touches the network. */
#include "unit.h"

#include "base/http.h"
#include "provider/backend.h"
#include "provider/keys.h"
#include "provider/service.h"

#include <stdlib.h>

static const struct service *open_service(struct arena *arena, const char *name, const char *url)
{
    struct error err;
    struct provider_options options = {.base_url = url};
    struct provider *provider = provider_open(arena, name, &options, &err);
    assert_non_null(provider);
    return provider->service;
}

static void test_wrong_names_and_options_are_usage_errors(void **state)
{
    static const struct {
        const char *name;
        struct provider_options options;
        const char *words;
    } cases[] = {
        {"gpt-5", {0}, "'gpt-5' is not a model; write openai:MODEL"},
        {"openai:", {0}, "'openai:' is not a model"},
        {"gemini:m", {.effort = "hard"}, "'hard' is not a reasoning effort"},
        {"gemini:m", {.effort = "-5"}, "'-5' is not a reasoning effort"},
        {"openai:m", {.effort = "2000"}, "not a number"},
        {"batch:f", {.effort = "2000"}, "not a number"},
        {"openai:m", {.base_url = "localhost:8080"}, "model_url is 'localhost:8080', which is not"},
        {"openai:m", {.base_url = "ftp://host.invalid"}, "not a URL"},
        {"openai:m", {.base_url = "http://me:secret@host.invalid"}, "may not hold"},
    };
    for (size_t i = 0; i < COUNT_OF(cases); i++) {
        struct error err;
        assert_null(provider_open(*state, cases[i].name, &cases[i].options, &err));
        assert_int_equal(err.status, STATUS_USAGE);
        assert_contains(err.message, cases[i].words);
        assert_null(strstr(err.message, "secret"));
    }
}

static void test_only_openai_itself_gets_the_new_name_of_the_limit(void **state)
{
    const struct service *service = open_service(*state, "openai:m", NULL);
    assert_string_equal(service->url, "https://api.openai.com/v1/chat/completions");
    assert_true(service->completion_limit);
    assert_false(open_service(*state, "openai:m", "http://localhost:11434/v1")->completion_limit);
}

static void test_openrouter_does_not_get_the_openai_key(void **state)
{
    const struct service *service =
        open_service(*state, "openai:m", "https://openrouter.ai/api/v1/");
    assert_true(service->openrouter && service->lacks_key);
    assert_string_equal(service->key_origin, "there is no key; set OPENROUTER_API_KEY");
    assert_null(strstr(strings_join(*state, service->headers, "\n"), "Authorization"));
}

static void test_a_key_that_leaves_this_machine_in_clear_is_noticed(void **state)
{
    assert_true(open_service(*state, "openai:m", "http://gpu7.invalid/v1")->key_in_clear);
    assert_false(open_service(*state, "openai:m", "https://gpu7.invalid/v1")->key_in_clear);
    assert_false(open_service(*state, "openai:m", "http://[::1]:80/v1")->key_in_clear);
    assert_false(http_is_loopback("http://localhost.invalid/"));
    assert_false(http_is_loopback("http://127.0.0.1:80@host.invalid/"));
}

int main(void)
{
    clearenv();
    setenv("OPENAI_API_KEY", "sk-test-0123456789", 1);
    keys_withdraw();
    const struct CMUnitTest tests[] = {
        UNIT_TEST(test_wrong_names_and_options_are_usage_errors),
        UNIT_TEST(test_only_openai_itself_gets_the_new_name_of_the_limit),
        UNIT_TEST(test_openrouter_does_not_get_the_openai_key),
        UNIT_TEST(test_a_key_that_leaves_this_machine_in_clear_is_noticed),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
