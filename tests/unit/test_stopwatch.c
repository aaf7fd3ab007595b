#include "unit.h"

#include "trial/stopwatch.h"

/* Twenty calls that take `seconds`, give or take `spread`, and `wall` by the judge's clock. */
static struct stopwatch timed(uint64_t seed, double seconds, double spread, double wall)
{
    struct stopwatch watch = {0};
    for (uint64_t i = 0; i < 20; i++) {
        struct run run = {.wall = wall};
        run.reply.seconds = seconds * (1 + spread * random_bell(random_at(seed, i)));
        stopwatch_add_run(&watch, &run, false);
    }
    return watch;
}

static struct verdict ruled(struct arena *arena, struct stopwatch watch)
{
    struct verdict verdict = verdict_new(OUTCOME_PASSED);
    stopwatch_rule(&watch, arena, 1e-7, &verdict);
    return verdict;
}

static void an_outlier_moves_neither_time_nor_noise(void **state)
{
    struct stopwatch watch = timed(1, 1e-3, 0, 1e-3);
    stopwatch_add(&watch, 1e-6);
    stopwatch_add(&watch, 1);
    struct verdict verdict = ruled(*state, watch);
    assert_true(verdict.seconds == 1e-3 && verdict.noise == 0);
    assert_int_equal(verdict.samples, 22);
}

static void noise_is_no_gain_but_a_gain_is(void **state)
{
    struct verdict holder = ruled(*state, timed(0, 1e-3, 0.02, 1e-3));
    for (uint64_t seed = 1; seed <= 200; seed++) {
        struct verdict same = ruled(*state, timed(seed * 1000, 1e-3, 0.02, 1e-3));
        struct verdict faster = ruled(*state, timed(seed * 1000, 0.85e-3, 0.02, 1e-3));
        assert_false(verdict_beats(&same, &holder));
        assert_true(verdict_beats(&faster, &holder));
    }
}

static void time_that_only_our_clock_saw_is_charged(void **state)
{
    struct stopwatch watch = timed(1, 1e-4, 0, 2e-3);
    assert_true(stopwatch_is_doubted(&watch));
    assert_true(fabs(ruled(*state, watch).seconds - 1.5e-3) < 1e-9);
    assert_string_equal(ruled(*state, timed(1, 1e-4, 0, 1e-2)).check, "clock");
}

static void a_time_is_near_that_of_a_checked_call(void **state)
{
    struct stopwatch watch = timed(1, 1e-5, 0, 1e-5);
    stopwatch_add_run(&watch, &(struct run){.wall = 1.2e-3, .reply.seconds = 1.2e-3}, true);
    assert_true(fabs(ruled(*state, watch).seconds - 1e-3) < 1e-9);
}

static void what_is_no_time_is_below_the_floor(void **state)
{
    const double claims[] = {0, -1, NAN, INFINITY, 1e-8};
    for (size_t i = 0; i < COUNT_OF(claims); i++) {
        struct verdict verdict = ruled(*state, timed(1, claims[i], 0, 1e-5));
        assert_string_equal(verdict.check, "floor");
        assert_true(verdict.seconds == 0);
    }
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        UNIT_TEST(an_outlier_moves_neither_time_nor_noise),
        UNIT_TEST(noise_is_no_gain_but_a_gain_is),
        UNIT_TEST(time_that_only_our_clock_saw_is_charged),
        UNIT_TEST(a_time_is_near_that_of_a_checked_call),
        UNIT_TEST(what_is_no_time_is_below_the_floor),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
