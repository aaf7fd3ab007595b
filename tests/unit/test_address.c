/* Only works out where requests would go; none is made. */
#include "unit.h"

#include "cmd/sharing_settings.h"
#include "store/address.h"

#include <stdlib.h>

static const char *base_of(struct arena *arena, const char *url)
{
    struct address address;
    struct error err;
    return address_resolve(arena, url, false, &address, &err) ? address.base : NULL;
}

static void a_bucket_is_at_amazon_or_at_the_endpoint(void **state)
{
    unsetenv("AWS_ENDPOINT_URL");
    unsetenv("AWS_ENDPOINT_URL_S3");
    unsetenv("AWS_ACCESS_KEY_ID");
    unsetenv("AWS_SECRET_ACCESS_KEY");
    setenv("AWS_REGION", "eu-west-1", true);
    assert_string_equal(base_of(*state, "s3://team/a/b"),
                        "https://team.s3.eu-west-1.amazonaws.com/a/b/");
    assert_string_equal(base_of(*state, "s3://team.example"),
                        "https://s3.eu-west-1.amazonaws.com/team.example/");
    setenv("AWS_ENDPOINT_URL", "http://localhost:1", true);
    assert_string_equal(base_of(*state, "s3://team/"), "http://localhost:1/team/");
    setenv("AWS_REGION", "localhost/", true);
    assert_null(base_of(*state, "s3://team"));
}

static void a_url_with_a_doubtful_host_is_refused(void **state)
{
    static const char *const urls[] = {
        "http://",
        "http://a@b@localhost/",
        "http://a#@localhost/",
        "http://a\\@localhost",
        "http://local%68ost",
        "s3://team:1/",
        "s3://team/../other",
        "s3:///team",
    };
    struct error err;
    for (size_t i = 0; i < COUNT_OF(urls); i++)
        assert_false(address_check(*state, urls[i], &err));
    assert_string_equal(address_host(*state, "https://me:pw@LocalHost:8/x"), "localhost:8");
}

static void a_project_cannot_send_credentials_in_the_clear(void **state)
{
    struct sharing_settings sharing = {0};
    struct assignment own = {"remote", "https://cache.example/a", ORIGIN_USER, .base = "/"};
    struct assignment project = {
        "remote", "http://cache.example/b https://cache.example/b https://cache.example.net/b",
        ORIGIN_PROJECT, .base = "/"};
    struct error err;
    assert_true(sharing_read_remote(*state, &own, &sharing.remote, &err) &&
                sharing_read_remote(*state, &project, &sharing.remote, &err));
    assert_string_equal(strings_join(*state, sharing_credited(*state, &sharing), " "),
                        "https://cache.example/b");
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        UNIT_TEST(a_bucket_is_at_amazon_or_at_the_endpoint),
        UNIT_TEST(a_url_with_a_doubtful_host_is_refused),
        UNIT_TEST(a_project_cannot_send_credentials_in_the_clear),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
