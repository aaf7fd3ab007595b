/* The guided search on scripted landscapes of thousands of settings, beside random choice. */
#include "base/hash.h"
#include "kernel/knobs.h"
#include "search/surrogate.h"
#include "unit.h"

#include <math.h>
#include <stdlib.h>

enum { SEEDS = 2, BUDGET = 96, WAVE = 8 };

static const char SPACE[] = "// tune X=16,32,48,64,96,128,192,256 Y=1,2,4,8,16 U=1,2,3,4,6,8\n"
                            "// tune V=1,2,4,8 SHARED=0,1 ORDER=0,1,2\n"
                            "// require X * Y <= 1024\n";

/* From 0 to 1, and fixed by the arguments. */
static double chance(int seed, const char *what, long long a, long long b)
{
    char text[80];
    snprintf(text, sizeof text, "%d %s %lld %lld", seed, what, a, b);
    struct hash hash = hash_text(text);
    hash.hex[6] = '\0';
    return (double)strtol(hash.hex, NULL, 16) / 0x1p24;
}

/* Like a tiled GPU kernel's: reuse against registers, steps in occupancy, and failed launches. */
static double tiled_kernel(int seed, const struct binding *knob)
{
    long long x = knob[0].value, y = knob[1].value, u = knob[2].value, v = knob[3].value;
    long long shared = knob[4].value, order = knob[5].value, threads = x * y;
    double registers = 24 + (double)(u * v) * (2 + 4 * chance(seed, "registers", shared, order));
    double blocks = fmin(floor(65536 / (registers * (double)threads)), 16);
    if (blocks < 1 || (shared && threads * u * v > 12288))
        return INFINITY;
    double occupancy = fmin(blocks * (double)threads / 1024, 1);
    double halo =
        (1 + 8.0 / (double)(u * (shared ? x : 1))) * (1 + 8.0 / (double)(v * (shared ? y : 1)));
    return (1 + halo * (0.2 + chance(seed, "memory", shared, 0))) / sqrt(occupancy) *
           (x % 32 ? 1.3 : 1) * (registers > 200 ? 2 : 1) *
           (1 + 0.3 * chance(seed, "conflicts", u, order));
}

/* No order among a knob's values, and each knob's effect depends on its neighbour's value. */
static double coupled_knobs(int seed, const struct binding *knob)
{
    double cost = 0;
    for (int i = 0; i < 6; i++)
        cost += 0.4 * chance(seed, knob[i].name, knob[i].value, -1) +
                0.2 * chance(seed, knob[i].name, knob[i].value, knob[(i + 1) % 6].value);
    return exp(cost);
}

/* A wide valley around the first guess, and a deeper one far from it. */
static double two_valleys(int seed, const struct binding *knob)
{
    static const double far[] = {128, 8, 6, 4};
    double near_distance = 0, far_distance = knob[4].value ? 0 : 1.5;
    for (int i = 0; i < 4; i++) {
        near_distance += fabs(log2((double)knob[i].value / (i ? 1 : 16)));
        far_distance += fabs(log2((double)knob[i].value / far[i]));
    }
    return fmin(1.4 + 0.1 * near_distance, 1 + 0.25 * far_distance) *
           (1 + 0.1 * chance(seed, "order", knob[5].value, 0));
}

struct landscape {
    struct sample *samples;
    double *seconds;
    size_t count;
};

/* Every setting is also up to 5% off, by itself. */
static struct landscape landscape_of(struct arena *arena, const char *space, int seed,
                                     double (*time)(int, const struct binding *))
{
    struct knobs knobs;
    struct bindings *settings;
    struct landscape land;
    struct error err;
    assert_true(knobs_parse(arena, space, "space", &knobs, &err));
    assert_true(knobs_expand(arena, &knobs, (struct bindings){0}, &settings, &land.count, &err));
    land.samples = arena_alloc(arena, land.count, sizeof *land.samples);
    land.seconds = arena_alloc(arena, land.count, sizeof *land.seconds);
    for (size_t i = 0; i < land.count; i++) {
        land.samples[i].setting = settings[i];
        land.seconds[i] =
            time(seed, settings[i].items) * (1 + 0.05 * chance(seed, "", (long long)i, 0));
    }
    return land;
}

/* The best time that `budget` trials find. */
static double search(struct landscape land, size_t budget)
{
    size_t chosen[WAVE] = {0};
    double best = INFINITY;
    for (size_t tried = 0, count = 1; count && tried < budget;
         count = surrogate_choose(land.samples, land.count, chosen, WAVE)) {
        for (size_t i = 0; i < count && tried < budget; i++, tried++) {
            struct sample *sample = &land.samples[chosen[i]];
            assert_false(sample->tried);
            sample->tried = true;
            sample->seconds = land.seconds[chosen[i]];
            best = fmin(best, sample->seconds);
        }
    }
    return best;
}

/* The mean time over the optimum's must be within `slack`, and the settings that are faster so
 * few that random choice would need over five times the trials to do as well. */
static void assert_does_well(struct arena *arena, double (*time)(int, const struct binding *),
                             double slack)
{
    double excess = 0, place = 0;
    for (int seed = 0; seed < SEEDS; seed++) {
        struct landscape land = landscape_of(arena, SPACE, seed, time);
        assert_true(land.count > 4000);
        double found = search(land, BUDGET), optimum = found, faster = 0;
        for (size_t i = 0; i < land.count; i++) {
            optimum = fmin(optimum, land.seconds[i]);
            faster += land.seconds[i] < found;
        }
        excess += (found / optimum - 1) / SEEDS;
        place += (faster + 1) / (double)land.count / SEEDS;
    }
    if (excess > slack || place > 1.0 / (5 * BUDGET))
        fail_msg("%.1f%% above the optimum, in the best %.2f%%", 100 * excess, 100 * place);
}

static void it_finds_the_ridge_of_a_tiled_kernel(void **state)
{
    assert_does_well(*state, tiled_kernel, 0.03);
}

static void it_learns_knobs_that_act_together(void **state)
{
    assert_does_well(*state, coupled_knobs, 0.05);
}

static void it_leaves_the_first_valley(void **state)
{
    assert_does_well(*state, two_valleys, 0.03);
}

static double failure(int seed, const struct binding *knob)
{
    (void)seed, (void)knob;
    return INFINITY;
}

static void it_comes_to_every_setting_once_even_if_all_fail(void **state)
{
    struct landscape land = landscape_of(*state, "// tune A=1,2,3,4,5 B=1,2,3,4,5\n", 0, failure);
    search(land, 1000);
    for (size_t i = 0; i < land.count; i++)
        assert_true(land.samples[i].tried);
}

static void it_goes_on_past_what_the_model_holds(void **state)
{
    struct landscape land = landscape_of(*state, SPACE, 0, two_valleys);
    size_t best = 0, chosen[WAVE];
    for (size_t i = 0; i < land.count; i++) {
        best = land.seconds[i] < land.seconds[best] ? i : best;
        land.samples[i].tried = i % 2;
        land.samples[i].seconds = land.seconds[i];
    }
    assert_int_equal(surrogate_choose(land.samples, land.count, chosen, WAVE), WAVE);
    assert_false(land.samples[chosen[0]].tried);
    assert_true(land.seconds[chosen[0]] < 1.25 * land.seconds[best]);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        UNIT_TEST(it_finds_the_ridge_of_a_tiled_kernel),
        UNIT_TEST(it_learns_knobs_that_act_together),
        UNIT_TEST(it_leaves_the_first_valley),
        UNIT_TEST(it_comes_to_every_setting_once_even_if_all_fail),
        UNIT_TEST(it_goes_on_past_what_the_model_holds),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
