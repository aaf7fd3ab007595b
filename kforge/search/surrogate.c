#include "search/surrogate.h"

#include <math.h>
#include <stdint.h>
#include <stdlib.h>

/* The work grows with the candidates times the square of the observations. */
enum { MOST_OBSERVED = 192, MOST_CANDIDATES = 1024, LEADERS = 4 };

/* Variances, as shares of the scores'. Noise also stands for what no smooth model explains. */
static const double NOISES[] = {0.01, 0.1, 0.3};
/* The correlation that is left between settings that are far apart in one knob. */
static const double FLOORS[] = {0.45, 0.7, 0.88};
/* The logarithm of the time within which settings count as about as fast as the best. */
static const double CLOSE = 0.5;

struct point {
    size_t sample;
    double *place; /* for each knob, from 0 at its least value to 1 at its greatest */
    double score;  /* of one that was tried; lower is faster */
    double mean, variance;
    double *factor; /* its row of the Cholesky factor */
    bool chosen;
};

struct process {
    struct point *points; /* the observed ones, and then the candidates */
    size_t observed, count, knobs;
    size_t rank; /* the columns of the factor that are filled */
    double floor, noise;
};

struct ranked {
    double key;
    size_t sample;
};

static int compare_ranked(const void *left, const void *right)
{
    const struct ranked *a = left, *b = right;
    if (a->key != b->key)
        return a->key < b->key ? -1 : 1;
    return (a->sample > b->sample) - (a->sample < b->sample);
}

/* From 0 to 1, by SplitMix64's finaliser. */
static double scatter(uint64_t number, uint64_t salt)
{
    uint64_t bits = (number + 1) * 0x9e3779b97f4a7c15U + salt * 0xd1342543de82ef95U;
    bits = (bits ^ bits >> 30) * 0xbf58476d1ce4e5b9U;
    bits = (bits ^ bits >> 27) * 0x94d049bb133111ebU;
    return (double)((bits ^ bits >> 31) >> 11) * 0x1p-53;
}

static size_t differences(struct bindings a, struct bindings b)
{
    size_t count = 0;
    for (size_t i = 0; i < a.count; i++)
        count += a.items[i].value != b.items[i].value;
    return count;
}

/* Fastest first. Of too many, the fastest half stay, and a random choice of the others. */
static size_t list_observed(const struct sample *samples, size_t count, struct ranked *list)
{
    size_t tried = 0;
    for (size_t i = 0; i < count; i++)
        if (samples[i].tried)
            list[tried++] = (struct ranked){samples[i].seconds, i};
    qsort(list, tried, sizeof *list, compare_ranked);
    if (tried <= MOST_OBSERVED)
        return tried;
    for (size_t i = MOST_OBSERVED / 2; i < tried; i++)
        list[i].key = scatter(list[i].sample, tried);
    qsort(list + MOST_OBSERVED / 2, tried - MOST_OBSERVED / 2, sizeof *list, compare_ranked);
    return MOST_OBSERVED;
}

/* Puts the untried after the observed: a random choice, in which the leaders' neighbours are
 * likelier. */
static size_t list_candidates(const struct sample *samples, size_t count, struct ranked *list,
                              size_t observed, size_t most)
{
    struct ranked *candidates = list + observed;
    size_t untried = 0;
    for (size_t i = 0; i < count; i++)
        if (!samples[i].tried)
            candidates[untried++].sample = i;
    for (struct ranked *at = candidates; at < candidates + untried; at++) {
        double weight = 1;
        for (size_t i = 0; i < observed && i < LEADERS; i++) {
            size_t apart =
                differences(samples[at->sample].setting, samples[list[i].sample].setting);
            weight += apart == 1 ? 1000 : apart == 2 ? 10 : 0;
        }
        at->key = scatter(at->sample, untried) / weight;
    }
    qsort(candidates, untried, sizeof *list, compare_ranked);
    return untried < most ? untried : most;
}

/* A value's place is its rank, so that 1,2,4,8 are as evenly spaced as 1,2,3,4. */
static void place_knob(struct arena *arena, struct process *process, const struct sample *samples,
                       size_t knob)
{
    struct ranked *values = arena_alloc(arena, process->count, sizeof *values);
    for (size_t i = 0; i < process->count; i++)
        values[i] = (struct ranked){
            (double)samples[process->points[i].sample].setting.items[knob].value, i};
    qsort(values, process->count, sizeof *values, compare_ranked);
    double rank = 0;
    for (size_t i = 0; i < process->count; i++) {
        rank += i && values[i].key != values[i - 1].key;
        process->points[values[i].sample].place[knob] = rank;
    }
    for (size_t i = 0; i < process->count && rank > 0; i++)
        process->points[i].place[knob] /= rank;
}

/* Scores have mean 0 and variance 1. They spread the fast settings out and press the slow ones
 * together, and a failure counts as the slowest. */
static void score_observed(struct process *process, const struct sample *samples)
{
    struct point *points = process->points, *end = points + process->observed;
    double best = samples[points->sample].seconds, worst = 0, sum = 0, squares = 0;
    for (struct point *point = points; point < end; point++)
        if (isfinite(samples[point->sample].seconds))
            worst = fmax(worst, log(samples[point->sample].seconds / best));
    for (struct point *point = points; point < end; point++) {
        double seconds = samples[point->sample].seconds;
        point->score = log(CLOSE + (isfinite(seconds) ? log(seconds / best) : worst + CLOSE));
        sum += point->score;
    }
    for (struct point *point = points; point < end; point++) {
        point->score -= sum / (double)process->observed;
        squares += point->score * point->score;
    }
    for (struct point *point = points; point < end && squares > 1e-12; point++)
        point->score /= sqrt(squares / (double)process->observed);
}

/* Any change of a knob loses some correlation, as its values may have nothing in common, and a
 * larger one loses more. The product over the knobs lets them interact. */
static double correlation(const struct process *process, const struct point *a,
                          const struct point *b)
{
    double product = 1;
    for (size_t knob = 0; knob < process->knobs; knob++) {
        double apart = fabs(a->place[knob] - b->place[knob]);
        if (apart > 0)
            product *= process->floor + (1 - process->floor) * 0.9 / (1 + 8 * apart * apart);
    }
    return product;
}

/* Conditions the first `count` points on a score at `seen`. Returns how surprising it was. */
static double observe(struct process *process, size_t count, const struct point *seen, double score)
{
    double deviation = sqrt(fmax(seen->variance, 0) + process->noise);
    double surprise = (score - seen->mean) / deviation;
    for (struct point *point = process->points; point < process->points + count; point++) {
        double covariance = correlation(process, point, seen);
        for (size_t i = 0; i < process->rank; i++)
            covariance -= point->factor[i] * seen->factor[i];
        double factor = point->factor[process->rank] = covariance / deviation;
        point->mean += factor * surprise;
        point->variance -= factor * factor;
    }
    process->rank++;
    return log(deviation) + surprise * surprise / 2;
}

/* Returns the negative logarithm of the scores' likelihood, but for a constant. */
static double observe_all(struct process *process, size_t count)
{
    double surprise = 0;
    process->rank = 0;
    for (size_t i = 0; i < count; i++) {
        process->points[i].mean = 0;
        process->points[i].variance = 1;
    }
    for (size_t i = 0; i < process->observed; i++)
        surprise += observe(process, count, &process->points[i], process->points[i].score);
    return surprise;
}

static void fit(struct process *process)
{
    struct process trial = *process;
    double least = INFINITY;
    for (size_t i = 0; i < COUNT_OF(FLOORS) * COUNT_OF(NOISES); i++) {
        trial.floor = FLOORS[i / COUNT_OF(NOISES)];
        trial.noise = NOISES[i % COUNT_OF(NOISES)];
        double surprise = observe_all(&trial, trial.observed);
        if (surprise < least) {
            least = surprise;
            *process = trial;
        }
    }
    observe_all(process, process->count);
}

static double expected_improvement(const struct point *point, double best)
{
    double deviation = sqrt(fmax(point->variance, 1e-12)), lead = (best - point->mean) / deviation;
    return deviation * (lead * erfc(-lead / M_SQRT2) / 2 + exp(-lead * lead / 2) / sqrt(2 * M_PI));
}

/* The choice is taken to score as expected, which keeps the next one away from it. */
static size_t choose_next(struct process *process, double *best)
{
    struct point *choice = &process->points[process->observed];
    double most = -INFINITY;
    for (struct point *point = choice; point < process->points + process->count; point++) {
        double gain = expected_improvement(point, *best);
        if (!point->chosen && gain > most) {
            most = gain;
            choice = point;
        }
    }
    choice->chosen = true;
    *best = fmin(*best, choice->mean);
    observe(process, process->count, choice, choice->mean);
    return choice->sample;
}

size_t surrogate_choose(const struct sample *samples, size_t count, size_t *chosen, size_t wanted)
{
    if (!count)
        return 0;
    struct arena *arena = arena_new();
    struct ranked *list = arena_alloc(arena, count, sizeof *list);
    size_t observed = list_observed(samples, count, list);
    size_t candidates = list_candidates(samples, count, list, observed, MOST_CANDIDATES + wanted);
    wanted = wanted < candidates ? wanted : candidates;

    struct process process = {
        .observed = observed, .count = observed + candidates, .knobs = samples->setting.count};
    process.points = arena_alloc(arena, process.count, sizeof *process.points);
    for (size_t i = 0; i < process.count; i++)
        process.points[i] =
            (struct point){.sample = list[i].sample,
                           .place = arena_alloc(arena, process.knobs, sizeof(double)),
                           .factor = arena_alloc(arena, observed + wanted, sizeof(double))};
    for (size_t knob = 0; knob < process.knobs; knob++)
        place_knob(arena, &process, samples, knob);
    score_observed(&process, samples);
    fit(&process);

    double best = 0;
    for (size_t i = 0; i < observed; i++)
        best = fmin(best, process.points[i].mean);
    for (size_t i = 0; i < wanted; i++)
        chosen[i] = choose_next(&process, &best);
    arena_free(arena);
    return wanted;
}
