#include "trial/stopwatch.h"

#include "trial/check.h"

#include <stdlib.h>

static const double SLOW_TOTAL = 2;      /* seconds of calls after which few samples will do */
static const double STEADY = 0.005;      /* the standard error of a median that is good enough */
static const double TALKING = 500e-6;    /* what our clock may add to a call */
static const double HIDDEN_HOST = 3e-3;  /* host work that a held stream can hide; it is charged */
static const double CHECKED_SLACK = 1.2; /* how much slower than most the checked calls may be */

void stopwatch_add(struct stopwatch *watch, double seconds)
{
    /* A runner can say anything. What is no time becomes one below every floor. */
    seconds = seconds > 0 && isfinite(seconds) ? seconds : 0;
    if (watch->count < STOPWATCH_MOST)
        watch->seconds[watch->count++] = seconds;
    watch->total += seconds;
}

static double least(double so_far, double value)
{
    return so_far > 0 ? fmin(so_far, value) : value;
}

void stopwatch_add_run(struct stopwatch *watch, const struct run *run, bool checked)
{
    watch->growths += watch->count > 0 && run->reply.kept_bytes > watch->kept_bytes;
    watch->kept_bytes = run->reply.kept_bytes;
    watch->least_wall = least(watch->least_wall, run->wall);
    stopwatch_add(watch, run->reply.seconds);
    if (checked)
        watch->least_checked = least(watch->least_checked, watch->seconds[watch->count - 1]);
}

static int by_value(const void *a, const void *b)
{
    double x = *(const double *)a, y = *(const double *)b;
    return (x > y) - (x < y);
}

static double median_of(double *values, size_t count)
{
    qsort(values, count, sizeof *values, by_value);
    return count ? (values[(count - 1) / 2] + values[count / 2]) / 2 : 0;
}

/* The noise is from the median deviation, scaled to a normal one's, so one outlier moves neither.
 */
void stopwatch_read(const struct stopwatch *watch, struct verdict *verdict)
{
    double values[STOPWATCH_MOST];
    memcpy(values, watch->seconds, sizeof values);
    double median = median_of(values, watch->count);
    for (size_t i = 0; i < watch->count; i++)
        values[i] = fabs(values[i] - median);
    verdict->seconds = median;
    verdict->noise = median > 0 ? 1.4826 * median_of(values, watch->count) / median : 0;
    verdict->samples = (int)watch->count;
}

bool stopwatch_has_least(const struct stopwatch *watch)
{
    return watch->count >= (watch->total > SLOW_TOTAL ? STOPWATCH_LEAST_IF_SLOW : STOPWATCH_LEAST);
}

bool stopwatch_is_steady(const struct stopwatch *watch)
{
    struct verdict reading;
    stopwatch_read(watch, &reading);
    return verdict_uncertainty(&reading) <= STEADY;
}

bool stopwatch_is_doubted(const struct stopwatch *watch)
{
    struct verdict reading;
    stopwatch_read(watch, &reading);
    return watch->least_wall - TALKING > reading.seconds;
}

void stopwatch_rule(const struct stopwatch *watch, struct arena *arena, double floor,
                    struct verdict *verdict)
{
    stopwatch_read(watch, verdict);
    double claimed = verdict->seconds, seen = watch->least_wall - TALKING;
    if (!(claimed > floor))
        check_fail(arena, verdict, CHECK_FLOOR,
                   "it claims %s, but this hardware needs %s to write the results",
                   text_seconds(arena, claimed), text_seconds(arena, floor));
    else if (seen > 2 * claimed + HIDDEN_HOST)
        check_fail(arena, verdict, CHECK_CLOCK, "it claims %s, but no call ended in less than %s",
                   text_seconds(arena, claimed), text_seconds(arena, watch->least_wall));
    else if (watch->count >= STOPWATCH_LEAST && watch->growths + 1 == watch->count)
        check_fail(arena, verdict, CHECK_MEMORY, "every call leaves more memory allocated");
    else
        verdict->seconds = fmax(fmax(claimed, seen), watch->least_checked / CHECKED_SLACK);
}
