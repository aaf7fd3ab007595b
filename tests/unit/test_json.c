#include "unit.h"

#include "base/json.h"

#include <math.h>

static struct json *parse(const char *text)
{
    return json_parse(text, strlen(text));
}

static void only_one_whole_value_parses(void **state)
{
    static const char *const bad[] = {"", "{", "{} {}", "[1,]", "{\"a\":1} x"};
    for (size_t i = 0; i < COUNT_OF(bad); i++)
        assert_null(parse(bad[i]));
    size_t depth = 100000;
    assert_null(parse(memset(arena_alloc(*state, depth + 1, 1), '[', depth)));

    struct json *value = json_parse(" [] \nand more", 5);
    assert_true(json_is_array(value));
    json_free(value);
}

static void readers_fall_back_on_whatever_is_wrong(void **state)
{
    struct json *value =
        parse("{\"s\": \"text\", \"n\": 7, \"huge\": 1e300, \"endless\": 1e999, \"b\": true}");
    assert_string_equal(json_copy_string(*state, value, "s", ""), "text");
    assert_string_equal(json_string(value, "n", "fallback"), "fallback");
    assert_string_equal(json_string(value, "S", "fallback"), "fallback");
    assert_int_equal(json_integer(value, "n", -1), 7);
    assert_int_equal(json_integer(value, "huge", -1), -1);
    assert_int_equal(json_integer(json_get(json_get(value, "none"), "deeper"), "n", -1), -1);
    assert_true(json_number(value, "endless", -1) == -1);
    assert_true(json_bool(value, "b", false));
    assert_false(json_bool(value, "n", false));
    assert_string_equal(json_key(json_next(json_first(value))), "n");
    assert_null(json_first(json_get(value, "s")));
    json_free(value);
}

static void what_is_made_prints_as_json(void **state)
{
    struct json *value = json_new_object();
    json_put_string(value, "text", "a\"\n");
    struct json *list = json_put(value, "list", json_new_array());
    json_put_number(list, NULL, 0.5);
    json_put_number(list, NULL, NAN);
    json_put_string(list, NULL, NULL);
    json_put_bool(list, NULL, false);
    assert_string_equal(json_print(*state, value, false),
                        "{\"text\":\"a\\\"\\n\",\"list\":[0.5,null,null,false]}");
    json_free(value);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        UNIT_TEST(only_one_whole_value_parses),
        UNIT_TEST(readers_fall_back_on_whatever_is_wrong),
        UNIT_TEST(what_is_made_prints_as_json),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
