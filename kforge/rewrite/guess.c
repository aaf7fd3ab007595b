#include "rewrite/guess.h"

enum {
    WARP = 32,
    THREADS = 256,
    BUSY = 1024, /* threads that keep a multiprocessor busy */
    USUAL_UNITS = 100,
};

struct guess {
    struct program *program;
    size_t number, count;
};

static double points_of(const struct space *space)
{
    return (double)space->typical[0] * (double)space->typical[1] * (double)space->typical[2];
}

static double busy_threads(const struct space *space)
{
    int units = space->program->device.units;
    return (double)BUSY * (units ? units : USUAL_UNITS);
}

static bool walks_rows(const struct survey *survey)
{
    return survey->along_loop > survey->adjacent[0] && survey->along_loop * 4 >= survey->all;
}

bool guess_wants_lanes(const struct space *space, const struct survey *survey)
{
    return walks_rows(survey) || points_of(space) < 4 * busy_threads(space) ||
           survey->adjacent[0] * 4 < survey->all;
}

int guess_width(const struct survey *survey)
{
    return KERNEL_ALIGNMENT / (survey->element_bytes ? survey->element_bytes : 4);
}

const char *guess_name(struct arena *arena, const char *stem, size_t number, size_t count)
{
    return count > 1 ? arena_printf(arena, "%s_%zu", stem, number + 1) : stem;
}

/* The least power of two that reaches the value, within the bounds. */
static long long power_for(double value, long long least, long long most)
{
    while (least < most && (double)least < value)
        least *= 2;
    return least;
}

/* The values are `first`, and then those of `others` up to `most`; 0 ends them. Several kernels get
 * fewer each. */
static const char *knob(struct guess guess, const char *stem, long long first, long long most,
                        const long long *others)
{
    struct arena *arena = guess.program->arena;
    struct strings values = {0};
    strings_add(arena, &values, arena_printf(arena, "%lld", first));
    for (; *others && (guess.count == 1 || values.count < (guess.count == 2 ? 3 : 2)); others++) {
        const char *value = arena_printf(arena, "%lld", *others);
        if (*others <= most && !strings_has(values, value))
            strings_add(arena, &values, value);
    }
    const char *name = guess_name(arena, stem, guess.number, guess.count);
    program_knob(guess.program, name, strings_join(arena, values, ","));
    return name;
}

static long long first_lanes(const struct space *space, const struct survey *survey, double groups,
                             long long width)
{
    long long useful = power_for((double)survey->longest / (double)(2 * width), 2, THREADS);
    long long lanes =
        power_for(busy_threads(space) / groups, walks_rows(survey) ? WARP : 2, THREADS);
    lanes = lanes < useful ? lanes : useful;
    return lanes > WARP && lanes < THREADS / 2 ? WARP : lanes;
}

struct tile_knobs guess_knobs(const struct space *space, const struct survey *survey,
                              struct freedoms freedoms, size_t number, size_t count)
{
    struct guess guess = {space->program, number, count};
    long long width = guess_width(survey);
    bool flat = space->typical[1] == 1;
    bool gains[2] = {(survey->adjacent[0] + survey->shared[0]) * 2 >= survey->all ||
                         survey->longest < WARP,
                     !walks_rows(survey) || survey->shared[1] > 0};
    gains[0] &= freedoms.vectors || flat;
    long long items[2] = {freedoms.items_x && gains[0] ? (freedoms.vectors ? width : 4) : 1,
                          freedoms.items_y && gains[1] ? 4 : 1};
    double room = points_of(space) * (freedoms.lanes ? WARP : 2) / busy_threads(space);
    for (int axis = 2; axis--;)
        while (items[axis] > 1 &&
               ((double)(items[0] * items[1]) > room || 2 * items[axis] > space->typical[axis]))
            items[axis] /= 2;
    long long lanes = freedoms.lanes ? first_lanes(space, survey,
                                                   points_of(space) / (double)(items[0] * items[1]),
                                                   freedoms.vectors ? width : 1)
                                     : 1;

    struct tile_knobs knobs = {.across = "1024", .lanes = "1", .items = {"1", "1"}};
    if (freedoms.lanes)
        knobs.lanes =
            knob(guess, "KF_LANES", lanes, survey->longest,
                 (long long[]){lanes > WARP ? WARP : lanes / 2, WARP, 8, THREADS, 4, 16, 0});
    if (freedoms.items_y)
        knobs.items[1] =
            knob(guess, "KF_ITEMS_Y", items[1], space->typical[1], (long long[]){2, 8, 1, 4, 0});
    if (freedoms.items_x)
        knobs.items[0] = knob(guess, "KF_ITEMS_X", items[0], space->typical[0],
                              (long long[]){width, 2 * width, 1, 2, 4, 0});
    if (!flat) {
        /* Where the axes cross, as in a transpose, a warp should cover some of each. */
        bool crossed = freedoms.vectors && survey->adjacent[1] * 4 > survey->adjacent[0];
        double rows = (double)space->typical[1] / (double)items[1];
        double columns = (double)space->typical[0] / (double)items[0];
        long long most = power_for(columns, 1, 1024);
        long long across = power_for(THREADS / rows, crossed ? WARP / 4 : WARP, THREADS);
        knobs.across = knob(guess, "KF_BLOCK_X", across < most ? across : most, most,
                            (long long[]){16, 128, 32, 8, 64, 0});
    }
    bool few =
        points_of(space) * (double)lanes / (double)(items[0] * items[1]) < busy_threads(space) / 2;
    knobs.threads = knob(guess, "KF_THREADS", few ? 64 : THREADS, 1024,
                         (long long[]){128, few ? THREADS : 512, few ? 32 : 64, 0});
    if (freedoms.tallies)
        knobs.blocks = knob(guess, "KF_BLOCKS", 8, 32, (long long[]){4, 16, 2, 0});
    return knobs;
}
