#include "report/trail.h"

#include "kernel/unit.h"
#include "report/describe.h"

#include <string.h>

static void put_indented(struct buffer *out, int indent, const char *text)
{
    while (*text) {
        int length = (int)strcspn(text, "\n");
        buffer_printf(out, "%*s%.*s\n", length ? indent : 0, "", length, text);
        text += length + (text[length] == '\n');
    }
}

static void put_field(struct buffer *out, const char *name, const char *text)
{
    if (*text)
        buffer_printf(out, "      %-8s %s\n", name, text);
}

static void put_step(struct arena *arena, struct buffer *out, const struct step *step,
                     double reference_seconds)
{
    buffer_printf(out, "    round %d, %s: %s\n", step->round, step->reasoner,
                  describe_time(arena, step->seconds, reference_seconds));
    put_field(out, "idea", step->idea);
    put_field(out, "family", step->family);
    put_field(out, "why", step->why);
    put_field(out, "how", step->how);
    put_field(out, "knobs", step->setting);
    if (*step->shows)
        put_field(out, "promised",
                  arena_printf(arena, "%s, which the compiled code %s", step->shows,
                               step->shown ? "has" : "does not all have"));
}

static void put_winner(struct arena *arena, struct buffer *out, const struct winner *winner)
{
    if (winner->source)
        buffer_printf(out, "%s, against the reference's %s\n",
                      describe_time(arena, winner->verdict.seconds, winner->reference_seconds),
                      text_seconds(arena, winner->reference_seconds));
    else
        buffer_printf(out, "the reference is unbeaten, at %s\n",
                      text_seconds(arena, winner->reference_seconds));
    buffer_printf(out, "  Judged on %s\n", describe_device(arena, &winner->device));
    buffer_printf(out, "  Measured: %s\n", describe_profile(arena, &winner->verdict));
    if (*winner->verdict.evidence)
        buffer_printf(out, "  Note: %s\n", winner->verdict.evidence);
    if (!winner->source)
        return;

    buffer_puts(out, "  Trail:\n");
    for (size_t i = 0; i < winner->trail_length; i++)
        put_step(arena, out, &winner->trail[i], winner->reference_seconds);
    buffer_puts(out, "  Source:\n");
    put_indented(out, 4, winner->source);
}

static void put_contract(struct arena *arena, struct buffer *out, struct jobs jobs)
{
    const struct kernel *kernel = jobs.items[0].kernel;
    bool on_gpu = kernel->language == LANGUAGE_CUDA;
    for (size_t i = 0; i < jobs.count; i++)
        on_gpu |= jobs.items[i].arch && jobs.items[i].arch->gpu;
    buffer_printf(out, "%s, at %s:%d, has the key %s\n", kernel->name, kernel->where.file,
                  kernel->where.line, kernel->key.hex);
    if (kernel->module && !kernel->module_contract) {
        buffer_puts(out, "  The next build reads its contract off the module.\n");
        return;
    }
    for (int gpu = kernel->language == LANGUAGE_CUDA; gpu <= on_gpu; gpu++)
        buffer_printf(out, "  %s;\n",
                      unit_declaration(arena, kernel, unit_public_name(arena, kernel, gpu), gpu));
    put_indented(out, 4, kernel_contract(arena, kernel));
}

void trail_print(struct arena *arena, struct jobs jobs, FILE *stream)
{
    struct buffer out = {0};
    put_contract(arena, &out, jobs);
    for (const struct job *job = jobs.items; job < jobs.items + jobs.count; job++) {
        if (!job->entry)
            buffer_printf(&out, "\n%s: nothing is cached (%s)\n", job_label(arena, job), job->why);
        for (size_t i = 0; job->entry && i < job->entry->winner_count; i++) {
            buffer_printf(&out, "\n%s: ", job_shape_label(arena, job, i));
            put_winner(arena, &out, &job->entry->winners[i]);
        }
    }
    fputs(text_printable(arena, buffer_finish(&out, arena)), stream);
}

static struct json *winner_json(struct arena *arena, const struct job *job, size_t shape)
{
    const struct winner *winner = &job->entry->winners[shape];
    struct json *json = json_new_object();
    json_put_string(json, "arch", job->arch->name);
    json_put_string(json, "shape", shape_text(arena, job->kernel, &job->kernel->shapes[shape]));
    json_put_string(json, "source", winner->source);
    json_put_number(json, "reference_seconds", winner->reference_seconds);
    json_put(json, "verdict", verdict_to_json(&winner->verdict));
    json_put(json, "device", device_to_json(&winner->device));
    struct json *trail = json_put(json, "trail", json_new_array());
    for (size_t i = 0; i < winner->trail_length; i++)
        json_put(trail, NULL, step_to_json(&winner->trail[i]));
    return json;
}

struct json *trail_to_json(struct arena *arena, struct jobs jobs)
{
    const struct kernel *kernel = jobs.items[0].kernel;
    struct json *json = json_new_object();
    json_put_string(json, "name", kernel->name);
    json_put_string(json, "file", text_printable(arena, kernel->where.file));
    json_put_string(json, "key", kernel->key.hex);
    json_put_string(json, "contract", kernel_contract(arena, kernel));
    struct json *winners = json_put(json, "winners", json_new_array());
    for (const struct job *job = jobs.items; job < jobs.items + jobs.count; job++)
        for (size_t i = 0; job->entry && i < job->entry->winner_count; i++)
            json_put(winners, NULL, winner_json(arena, job, i));
    return json;
}
