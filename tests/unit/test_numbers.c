#include "unit.h"

#include "trial/limit.h"
#include "trial/target.h"

static const struct format HALF = {ENCODING_IEEE, 2}, BRAIN = {ENCODING_BRAIN, 2},
                           SINGLE = {ENCODING_IEEE, 4}, DOUBLE = {ENCODING_IEEE, 8};

static void every_short_float_survives_a_round_trip(void **state)
{
    (void)state;
    for (uint64_t bits = 0; bits <= UINT16_MAX; bits++) {
        if (!isnan(number_decode(HALF, bits)))
            assert_int_equal(number_encode(HALF, number_decode(HALF, bits)), bits);
        if (!isnan(number_decode(BRAIN, bits)))
            assert_int_equal(number_encode(BRAIN, number_decode(BRAIN, bits)), bits);
    }
}

static void halves_round_to_even_and_overflow(void **state)
{
    (void)state;
    assert_int_equal(number_encode(HALF, 1), 0x3c00);
    assert_int_equal(number_encode(HALF, 1 + 0x1p-11), 0x3c00);
    assert_int_equal(number_encode(HALF, 1 + 0x3p-11), 0x3c02);
    assert_int_equal(number_encode(HALF, 0x1p-24), 1);
    assert_int_equal(number_encode(HALF, 65504), 0x7bff);
    assert_int_equal(number_encode(HALF, -1e6), 0xfc00);
    assert_int_equal(number_encode(BRAIN, -2), 0xc000);
}

static void poison_is_a_nan_that_arithmetic_never_gives(void **state)
{
    (void)state;
    const struct format formats[] = {HALF, BRAIN, SINGLE, DOUBLE};
    for (size_t i = 0; i < COUNT_OF(formats); i++) {
        for (uint64_t index = 0; index < 1000; index++) {
            uint64_t bits = poison_at((struct poison){.seed = 7}, formats[i], index);
            assert_true(isnan(number_decode(formats[i], bits)));
            assert_false(bits >> (format_fraction(formats[i]) - 1) & 1);
        }
    }
}

static struct tally compare(float *got, float *want, float *before, size_t count)
{
    struct machine *machine = machine_open_cpu();
    struct comparison job = {
        .got = {got, SINGLE}, .want = {want, SINGLE}, .before = {before, SINGLE}, .count = count};
    struct tally tally = machine->ops->compare(machine, &job);
    machine->ops->close(machine);
    return tally;
}

static void an_error_is_found_in_any_threads_share(void **state)
{
    enum { COUNT = 300001 };
    float *got = arena_alloc(*state, COUNT, sizeof *got);
    float *want = arena_alloc(*state, COUNT, sizeof *want);
    for (size_t i = 0; i < COUNT; i++)
        got[i] = want[i] = 2;
    for (size_t at = 0; at < COUNT; at += (COUNT - 1) / 6) {
        got[at] = 3;
        struct tally tally = compare(got, want, NULL, COUNT);
        assert_int_equal(tally.finite, COUNT);
        assert_int_equal(tally.worst_at, at);
        assert_true(tally.worst == 0.25 && tally.error == 1);
        got[at] = 2;
    }
}

static void values_that_are_not_finite_must_match_in_kind(void **state)
{
    (void)state;
    float want[] = {NAN, INFINITY, -INFINITY, 1, NAN};
    float got[] = {-NAN, INFINITY, INFINITY, NAN, 0};
    struct tally tally = compare(got, want, NULL, COUNT_OF(want));
    assert_int_equal(tally.mismatches, 3);
    assert_int_equal(tally.mismatch_at, 2);
}

static void an_update_is_measured_against_its_change(void **state)
{
    (void)state;
    float before[] = {1000, 1000}, want[] = {1001, 999};
    struct tally tally = compare(before, want, before, COUNT_OF(want));
    assert_true(gap_of(&tally).norm == 1);
    assert_false(gap_within((struct gap){NAN, 0}, (struct gap){1, 1}));
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        UNIT_TEST(every_short_float_survives_a_round_trip),
        UNIT_TEST(halves_round_to_even_and_overflow),
        UNIT_TEST(poison_is_a_nan_that_arithmetic_never_gives),
        UNIT_TEST(an_error_is_found_in_any_threads_share),
        UNIT_TEST(values_that_are_not_finite_must_match_in_kind),
        UNIT_TEST(an_update_is_measured_against_its_change),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
