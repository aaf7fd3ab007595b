#include "report/summary.h"

#include "report/describe.h"
#include "report/table.h"

#include <math.h>

static const char *outcome(const struct job *job, const char *miss)
{
    if (job->waiting)
        return "waiting";
    if (!job->entry)
        return miss;
    if (entry_is_unbeaten(job->entry))
        return "unbeaten";
    return job->improved ? "tuned" : "cached";
}

static const char *remarks(struct arena *arena, const struct job *job)
{
    if (job->why && job->remark)
        return arena_printf(arena, "%s; %s", job->why, job->remark);
    return job->why ? job->why : job->remark;
}

static void add_rows(struct arena *arena, struct table *table, const struct job *job,
                     const char *miss)
{
    const struct kernel *kernel = job->kernel;
    size_t rows = job->entry ? job->entry->winner_count : 1;
    for (size_t i = 0; i < rows; i++) {
        const struct winner *winner = job->entry ? &job->entry->winners[i] : NULL;
        double seconds = winner ? winner->verdict.seconds : 0;
        const char *row[] = {
            kernel->name,
            job->arch ? job->arch->name : "-",
            rows > 1 ? shape_text(arena, kernel, &kernel->shapes[i]) : NULL,
            winner && !winner->source && !job->waiting ? "unbeaten" : outcome(job, miss),
            winner ? text_seconds(arena, seconds) : NULL,
            winner ? describe_speedup(arena, seconds, winner->reference_seconds) : NULL,
            i == 0 ? remarks(arena, job) : NULL,
        };
        table_add(arena, table, row);
    }
}

void summary_print(struct arena *arena, struct jobs jobs, const char *miss, FILE *stream)
{
    static const char *const headings[] = {"kernel", "arch",      "shape", "outcome",
                                           ">time",  ">speed-up", "note",  NULL};
    struct table table = {.headings = headings};
    for (size_t i = 0; i < jobs.count; i++)
        add_rows(arena, &table, &jobs.items[i], miss);
    table_print(arena, &table, stream);
}

/* Over one call at each shape; null for a miss. */
static void put_times(struct json *json, const struct winner *winners, size_t count)
{
    double seconds = count ? 0 : NAN, reference_seconds = seconds;
    for (size_t i = 0; i < count; i++) {
        seconds += winners[i].verdict.seconds;
        reference_seconds += winners[i].reference_seconds;
    }
    json_put_number(json, "speedup", round(1000 * reference_seconds / seconds) / 1000);
    json_put_number(json, "seconds", seconds);
    json_put_number(json, "reference_seconds", reference_seconds);
}

static struct json *element(struct arena *arena, const struct job *job, const char *miss)
{
    const struct winner *winners = job->entry ? job->entry->winners : NULL;
    size_t count = job->entry ? job->entry->winner_count : 0;

    struct json *json = job_to_json(arena, job);
    json_put_string(json, "outcome", outcome(job, miss));
    put_times(json, winners, count);
    json_put_number(json, "trials", job->trials);
    json_put(json, "models", spending_to_json(job->spending));
    json_put_string(json, "why", job->why ? text_printable(arena, job->why) : NULL);
    json_put_string(json, "note", job->remark ? text_printable(arena, job->remark) : NULL);
    json_put_bool(json, "less_effort", job->less_effort);

    struct json *shapes = json_put(json, "shapes", json_new_array());
    for (size_t i = 0; i < count; i++) {
        struct json *shape = json_put(shapes, NULL, json_new_object());
        json_put_string(shape, "shape", shape_text(arena, job->kernel, &job->kernel->shapes[i]));
        json_put_bool(shape, "unbeaten", !winners[i].source);
        put_times(shape, &winners[i], 1);
    }
    return json;
}

struct json *summary_to_json(struct arena *arena, struct jobs jobs, const char *miss)
{
    struct json *json = json_new_object();
    struct json *kernels = json_put(json, "kernels", json_new_array());
    for (size_t i = 0; i < jobs.count; i++)
        json_put(kernels, NULL, element(arena, &jobs.items[i], miss));
    return json;
}
