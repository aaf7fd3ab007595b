#include "stored.h"

static const char *replaced(struct arena *arena, const char *text, const char *old, const char *new)
{
    struct buffer out = {0};
    assert_contains(text, old);
    for (const char *found; (found = strstr(text, old)); text = found + strlen(old))
        buffer_printf(&out, "%.*s%s", (int)(found - text), text, new);
    buffer_puts(&out, text);
    return buffer_finish(&out, arena);
}

static struct entry decoded(struct arena *arena, const char *text)
{
    struct entry entry;
    struct error err;
    if (!entry_decode(arena, text, strlen(text), &entry, &err))
        fail_msg("%s", err.message);
    return entry;
}

static void assert_refused(struct arena *arena, const char *text, const char *reason)
{
    struct entry entry;
    struct error err;
    assert_false(entry_decode(arena, text, strlen(text), &entry, &err));
    assert_contains(err.message, reason);
}

static void every_field_comes_back(void **state)
{
    struct entry entry = sample_entry(*state);
    const char *text = encoded(*state, &entry);
    struct entry back = decoded(*state, text);

    assert_string_equal(encoded(*state, &back), text);
    assert_string_equal(back.material, entry.material);
    assert_string_equal(back.winners[0].source, SAMPLE_SOURCE);
    assert_string_equal(back.winners[0].trail[0].how, "one\ntwo");
    assert_true(back.winners[0].verdict.seconds == 0.00025);
    assert_true(back.effort.max_time == 90.5);
    assert_null(back.winners[1].source);
    assert_contains(text, "\n| int kf_twice_cpu(float *x, int n)\n| {\n");
}

static void any_source_comes_back(void **state)
{
    const char *sources[] = {"",         "\n",         "no end",   "a\n\n\n",      "== source 1\n",
                             "| a\n|\n", "\"quoted\"", " \t\r\n ", "\xff\x01\f\r", "\xef\xbb\xbf"};
    for (size_t i = 0; i < COUNT_OF(sources); i++) {
        struct entry entry = sample_entry(*state);
        entry.winners[0].source = sources[i];
        struct entry back = decoded(*state, encoded(*state, &entry));
        assert_string_equal(back.winners[0].source, sources[i]);
        assert_null(back.winners[1].source);
    }
}

static void a_checkout_or_an_editor_changes_nothing(void **state)
{
    struct entry entry = sample_entry(*state);
    const char *text = encoded(*state, &entry);
    const char *variants[] = {
        replaced(*state, text, "\n", "\r\n"),
        replaced(*state, text, "\n", " \n"),
        arena_printf(*state, "\xef\xbb\xbf%s", text),
        arena_printf(*state, "%s\n\n", text),
        arena_strndup(*state, text, strlen(text) - 1),
        replaced(*state, text, "\n\n{", "\nsignature by a later release\n\n{"),
    };
    for (size_t i = 0; i < COUNT_OF(variants); i++) {
        struct entry back = decoded(*state, variants[i]);
        assert_string_equal(encoded(*state, &back), text);
    }
}

static void every_changed_byte_and_every_cut_is_refused(void **state)
{
    struct entry entry = sample_entry(*state);
    char *text = arena_strdup(*state, encoded(*state, &entry));
    size_t length = strlen(text);
    struct error err;
    for (size_t i = 0; i + 1 < length; i++) {
        struct arena_mark mark = arena_mark(*state);
        assert_false(entry_decode(*state, text, i, &entry, &err));
        text[i] ^= 0x40;
        assert_false(entry_decode(*state, text, length, &entry, &err));
        text[i] ^= 0x40;
        arena_rewind(*state, mark);
    }
}

static void a_refusal_says_why(void **state)
{
    struct entry entry = sample_entry(*state);
    const char *text = encoded(*state, &entry);
    assert_refused(*state, replaced(*state, text, "entry 1", "entry 2"), "needs a later kforge");
    assert_refused(*state, replaced(*state, text, "return 0", "return 1"), "checksum");
    assert_refused(*state, "<html>Not found</html>", "no kforge entry");
    assert_refused(*state, arena_printf(*state, "%s%*s", text, ENTRY_LIMIT, ""), "16.0 MiB");

    entry.winners[0].verdict.outcome = OUTCOME_WRONG;
    assert_refused(*state, encoded(*state, &entry), "did not pass");
}

static void better_means_stricter_or_faster(void **state)
{
    struct entry held = sample_entry(*state), offered = sample_entry(*state);
    struct winner *winner = &offered.winners[0];
    winner->verdict.seconds *= 2;
    assert_false(entry_is_better(&held, &offered)); /* the same source, timed again */

    winner->source = "another";
    assert_true(entry_is_better(&held, &offered));
    assert_false(entry_is_better(&offered, &held));

    winner->reference_seconds *= 4;
    assert_true(entry_is_better(&held, &offered));
    winner->device.name = "A slower CPU";
    assert_true(entry_is_better(&offered, &held));

    held.winners[0].judge_version = held.winners[1].judge_version = 2;
    assert_true(entry_is_better(&held, &offered));
}

/* tests/formats holds what releases wrote. It is never regenerated. */
static void format_1_still_opens(void **state)
{
    struct strings names;
    struct error err;
    assert_true(file_list(*state, "tests/formats/remote-1/ac", &names, &err));
    assert_int_equal(names.count, 1);
    const char *path = path_join(*state, "tests/formats/remote-1/ac", names.items[0]);
    struct entry entry = sample_entry(*state), back = decoded(*state, read_text(*state, path));
    assert_string_equal(encoded(*state, &back), encoded(*state, &entry));
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        UNIT_TEST(every_field_comes_back),
        UNIT_TEST(any_source_comes_back),
        UNIT_TEST(a_checkout_or_an_editor_changes_nothing),
        UNIT_TEST(every_changed_byte_and_every_cut_is_refused),
        UNIT_TEST(a_refusal_says_why),
        UNIT_TEST(better_means_stricter_or_faster),
        UNIT_TEST(format_1_still_opens),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
