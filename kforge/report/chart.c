/* Places across are percentages and those down are pixels, so that the chart fits any width while
 * its text keeps its size. */
#include "report/chart.h"

#include "search/rank.h"

#include <math.h>

enum { TOP = 24, BOTTOM = 194, HEIGHT = 236, MOST_TICKS = 6, MOST_LABELS = 6, MOST_NAMES = 12 };

struct column {
    double best;
    double *times; /* of the attempts that passed */
    size_t passed, failed;
};

struct chart {
    const char *unit;       /* of a column */
    struct column *columns; /* the first is the reference */
    size_t count;
    double low, high; /* the common logarithms of the times at the bottom and the top */
};

/* Entries come from other machines, and may hold any number. */
static bool is_time(double seconds)
{
    return seconds > 1e-12 && seconds < 1e9;
}

static double x_of(const struct chart *chart, double column)
{
    return 100 * (column + 0.5) / (double)chart->count;
}

static double y_of(const struct chart *chart, double seconds)
{
    return BOTTOM - (BOTTOM - TOP) * (log10(seconds) - chart->low) / (chart->high - chart->low);
}

static void fit(struct chart *chart)
{
    double slowest = chart->columns[0].best, fastest = slowest;
    for (const struct column *at = chart->columns; at < chart->columns + chart->count; at++) {
        fastest = fmin(fastest, at->best);
        slowest = fmax(slowest, at->best);
        for (size_t i = 0; i < at->passed; i++)
            slowest = fmax(slowest, at->times[i]);
    }
    double span = fmax(log10(slowest / fastest), 0.5);
    chart->low = log10(fastest) - 0.18 * span;
    chart->high = log10(fastest) + 1.02 * span;
}

/* Fills in up to MOST_TICKS + 1 times, at the multiples that `digits` lists in every `stride`-th
 * power of ten. */
static size_t find_ticks(const struct chart *chart, const char *digits, int stride, double *ticks)
{
    size_t count = 0;
    for (int power = (int)floor(chart->low); power <= chart->high; power += stride) {
        for (const char *digit = digits; *digit && count <= MOST_TICKS; digit++) {
            double tick = (*digit - '0') * pow(10, power);
            if (log10(tick) >= chart->low && log10(tick) <= chart->high)
                ticks[count++] = tick;
        }
    }
    return count;
}

static void put_grid(struct html *html, const struct chart *chart)
{
    static const char *const choices[] = {"123468", "125", "13", "1"};
    double ticks[MOST_TICKS + 1];
    size_t count = MOST_TICKS + 1;
    for (size_t i = 0; i < COUNT_OF(choices) && count > MOST_TICKS; i++)
        count = find_ticks(chart, choices[i], 1, ticks);
    for (int stride = 2; count > MOST_TICKS; stride++)
        count = find_ticks(chart, "1", stride, ticks);
    for (size_t i = 0; i < count; i++) {
        double y = y_of(chart, ticks[i]);
        html_put(html,
                 "<line class=grid x2=\"100%%\" y1=%.0f y2=%.0f />"
                 "<text class=tick x=-8 y=%.0f>%s</text>\n",
                 y, y, y + 4, html_seconds(html, ticks[i]));
    }
}

static void put_column(struct html *html, const struct chart *chart, size_t index)
{
    const struct column *column = &chart->columns[index];
    double x = x_of(chart, (double)index);
    for (size_t i = 0; i < column->passed; i++) {
        double aside = 0.5 * (((double)i + 0.5) / (double)column->passed - 0.5);
        html_put(html, "<circle class=try cx=\"%.2f%%\" cy=%.1f r=3><title>%s</title></circle>\n",
                 x_of(chart, (double)index + aside), y_of(chart, column->times[i]),
                 html_seconds(html, column->times[i]));
    }
    if (index % (1 + chart->count / MOST_NAMES))
        return;
    html_put(html, "<text x=\"%.2f%%\" y=%d>%s</text>\n", x, BOTTOM + 18,
             index ? arena_printf(html->arena, "%zu", index) : "ref.");
    if (column->failed)
        html_put(html, "<text class=failed x=\"%.2f%%\" y=%d>×%zu</text>\n", x, BOTTOM + 35,
                 column->failed);
}

static void put_best(struct html *html, const struct chart *chart, size_t index)
{
    const struct column *column = &chart->columns[index];
    double x = x_of(chart, (double)index), y = y_of(chart, column->best);
    bool last = index + 1 == chart->count;
    const char *time = html_seconds(html, column->best);
    if (!last)
        html_put(html, "<line class=best x1=\"%.2f%%\" y1=%.1f x2=\"%.2f%%\" y2=%.1f />\n", x, y,
                 x_of(chart, (double)index + 1), y_of(chart, column[1].best));
    html_put(html, "<circle class=best cx=\"%.2f%%\" cy=%.1f r=4.5><title>%s</title></circle>\n", x,
             y, time);
    if (!index || last || (chart->count <= MOST_LABELS && column->best != column[-1].best))
        html_put(html, "<text class=value x=\"%.2f%%\" y=%.1f>%s</text>\n", x,
                 index ? y + 20 : y - 11, time);
}

static void put_chart(struct html *html, struct chart *chart, const char *legend)
{
    if (chart->count < 2 || !is_time(chart->columns[0].best))
        return;
    fit(chart);
    html_put(html,
             "<figure><h3>Best time by %s</h3>"
             "<svg class=chart height=%d role=img aria-label=\"From %s to %s in %s\">\n",
             chart->unit, HEIGHT, html_seconds(html, chart->columns[0].best),
             html_seconds(html, chart->columns[chart->count - 1].best),
             html_count(html, chart->count - 1, chart->unit));
    put_grid(html, chart);
    for (size_t i = 0; i < chart->count; i++)
        put_column(html, chart, i);
    for (size_t i = 0; i < chart->count; i++)
        put_best(html, chart, i);
    html_put(html, "</svg><figcaption>%s</figcaption></figure>\n", legend);
}

void chart_put_search(struct html *html, const struct journal *journal)
{
    struct chart chart = {.unit = "round", .count = journal->round_count + 1};
    chart.columns = arena_alloc(html->arena, chart.count, sizeof *chart.columns);
    double best = chart.columns[0].best = journal->baseline.reference.seconds;
    for (size_t round = 1; round < chart.count; round++) {
        struct column *column = &chart.columns[round];
        for (size_t i = 0; i < journal->attempt_count; i++) {
            const struct attempt *attempt = journal->attempts[i];
            bool timed = rank_is_timed(journal, attempt) && is_time(attempt->verdict.seconds);
            if (timed && attempt->round <= (int)round)
                best = fmin(best, attempt->verdict.seconds);
            if (attempt->round != (int)round)
                continue;
            if (timed)
                APPEND(html->arena, column->times, column->passed, attempt->verdict.seconds);
            column->failed += attempt->judged && !rank_has_passed(attempt);
        }
        column->best = best;
    }
    put_chart(html, &chart,
              "Screening times, on a logarithmic scale. A small dot is a candidate that passed, "
              "and × counts those that failed.");
}

void chart_put_trail(struct html *html, const struct winner *winner)
{
    struct chart chart = {.unit = "step"};
    for (size_t i = 0; i <= winner->trail_length; i++) {
        double seconds = i ? winner->trail[i - 1].seconds : winner->reference_seconds;
        if (!is_time(seconds))
            return;
        APPEND(html->arena, chart.columns, chart.count, (struct column){.best = seconds});
    }
    put_chart(html, &chart, "The time after each idea on the way, on a logarithmic scale.");
}
