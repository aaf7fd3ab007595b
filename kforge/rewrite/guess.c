#include "rewrite/guess.h"

enum {
    WARP = 32,
    THREADS = 256,
    MOST_THREADS = 1024,
    USUAL_ITEMS = 4,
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

bool guess_walks_rows(const struct survey *survey)
{
    return survey->along_loop > survey->adjacent[0] && survey->along_loop * 4 >= survey->all;
}

bool guess_wants_lanes(const struct space *space, const struct survey *survey)
{
    return guess_walks_rows(survey) || points_of(space) < 4 * busy_threads(space) ||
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

/* The first guesses, and what they follow from. */
struct first {
    const struct space *space;
    const struct survey *survey;
    struct freedoms freedoms;
    long long items[2], lanes;
};

static double groups_of(const struct first *first)
{
    return points_of(first->space) / (double)(first->items[0] * first->items[1]);
}

/* As many as pay, while the threads still fill the device. */
static void guess_items(struct first *first)
{
    const struct survey *survey = first->survey;
    struct freedoms freedoms = first->freedoms;
    bool near =
        (survey->adjacent[0] + survey->shared[0]) * 2 >= survey->all || survey->longest < WARP;
    bool along_x = freedoms.items_x && near && (freedoms.vectors || !freedoms.items_y);
    bool along_y = freedoms.items_y && (!guess_walks_rows(survey) || survey->shared[1] > 0);
    first->items[0] = !along_x ? 1 : freedoms.vectors ? guess_width(survey) : USUAL_ITEMS;
    first->items[1] = along_y ? USUAL_ITEMS : 1;
    int threads_each = freedoms.apart ? THREADS : freedoms.lanes ? WARP : 4;
    double fewest = busy_threads(first->space) / threads_each;
    for (int axis = 2; axis--;)
        while (first->items[axis] > 1 &&
               (groups_of(first) < fewest || 2 * first->items[axis] > first->space->typical[axis]))
            first->items[axis] /= 2;
}

static const char *lanes_knob(struct guess guess, struct first *first)
{
    const struct survey *survey = first->survey;
    long long width = first->freedoms.vectors ? guess_width(survey) : 1;
    long long most = first->freedoms.apart ? 2 * WARP : THREADS;
    long long useful = power_for((double)survey->longest / (double)width, 2, most);
    long long lanes = power_for(busy_threads(first->space) / groups_of(first),
                                guess_walks_rows(survey) ? WARP : 2, most);
    lanes = lanes < useful ? lanes : useful;
    first->lanes = !first->freedoms.apart && lanes > WARP && lanes < THREADS / 2 ? WARP : lanes;
    lanes = first->lanes;
    if (first->freedoms.apart)
        return knob(guess, "KF_LANES", lanes, survey->longest,
                    (long long[]){lanes / 2, lanes * 2, WARP, 8, 0});
    return knob(guess, "KF_LANES", lanes, survey->longest,
                (long long[]){lanes > WARP ? WARP : lanes / 2, WARP, 8, THREADS, 4, 16, 0});
}

static const char *across_knob(struct guess guess, const struct first *first)
{
    /* Where the axes cross, as in a transpose, a warp should cover some of each. */
    const double *adjacent = first->survey->adjacent;
    bool crossed = first->freedoms.vectors && adjacent[1] * 4 > adjacent[0];
    double rows = (double)first->space->typical[1] / (double)first->items[1];
    long long most =
        power_for((double)first->space->typical[0] / (double)first->items[0], 1, MOST_THREADS);
    long long across = power_for(THREADS / rows, crossed ? WARP / 4 : WARP, THREADS);
    return knob(guess, "KF_BLOCK_X", across < most ? across : most, most,
                (long long[]){16, 128, 32, 8, 64, 0});
}

static const char *threads_knob(struct guess guess, const struct first *first)
{
    /* Eight groups side by side read a whole cache line. */
    if (first->freedoms.apart)
        return knob(guess, "KF_THREADS",
                    power_for(8.0 * (double)first->lanes, THREADS, MOST_THREADS / 2), MOST_THREADS,
                    (long long[]){512, 256, 1024, 128, 0});
    bool few = groups_of(first) * (double)first->lanes < busy_threads(first->space) / 2;
    return knob(guess, "KF_THREADS", few ? 64 : THREADS, MOST_THREADS,
                (long long[]){128, few ? THREADS : 512, few ? 32 : 64, 0});
}

struct tile_knobs guess_knobs(const struct space *space, const struct survey *survey,
                              struct freedoms freedoms, size_t number, size_t count)
{
    struct guess guess = {space->program, number, count};
    struct first first = {space, survey, freedoms, .lanes = 1};
    struct tile_knobs knobs = {.across = "1024", .lanes = "1", .items = {"1", "1"}};
    long long width = guess_width(survey);
    guess_items(&first);
    if (freedoms.lanes)
        knobs.lanes = lanes_knob(guess, &first);
    if (freedoms.items_y)
        knobs.items[1] = knob(guess, "KF_ITEMS_Y", first.items[1], space->typical[1],
                              (long long[]){2, 8, 1, 4, 0});
    if (freedoms.items_x)
        knobs.items[0] = knob(guess, "KF_ITEMS_X", first.items[0], space->typical[0],
                              (long long[]){width, 2 * width, 1, 2, 4, 0});
    if (space->typical[1] > 1)
        knobs.across = across_knob(guess, &first);
    knobs.threads = threads_knob(guess, &first);
    if (freedoms.tallies)
        knobs.blocks = knob(guess, "KF_BLOCKS", 8, 32, (long long[]){4, 16, 2, 0});
    return knobs;
}
