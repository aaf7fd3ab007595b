#include "report/judged.h"

#include "report/describe.h"

#include <math.h>

bool judged_passed(const struct judged *judged)
{
    return judged->verdict.outcome == OUTCOME_PASSED;
}

void judged_print(struct arena *arena, const struct judged *judged, FILE *stream)
{
    const struct verdict *verdict = &judged->verdict;
    double reference_seconds = judged->baseline.reference.seconds;
    struct buffer out = {0};

    buffer_printf(&out, "%s%s%s: %s: %s", judged->file ? judged->file : "",
                  judged->file ? " as " : "", job_shape_label(arena, judged->job, judged->shape),
                  judged_passed(judged) ? "passed" : "rejected",
                  describe_verdict(arena, verdict, reference_seconds));
    if (judged_passed(judged))
        buffer_printf(&out, ", against the reference's %s\n  %s",
                      text_seconds(arena, reference_seconds), describe_profile(arena, verdict));
    buffer_putc(&out, '\n');
    if (judged->setting && *judged->setting)
        buffer_printf(&out, "  with %s\n", judged->setting);

    struct strings evidence = text_split(arena, verdict->evidence, "\n");
    for (size_t i = 0; i < evidence.count; i++)
        buffer_printf(&out, "  %s\n", evidence.items[i]);
    if (judged->remark)
        buffer_printf(&out, "  %s\n", judged->remark);
    fputs(text_printable(arena, buffer_finish(&out, arena)), stream);
}

static struct json *element(struct arena *arena, const struct judged *judged)
{
    const struct kernel *kernel = judged->job->kernel;
    double reference_seconds = judged->baseline.reference.seconds;
    struct json *json = json_new_object();
    json_put_string(json, "name", kernel->name);
    json_put_string(json, "arch", judged->job->arch->name);
    json_put_string(json, "shape", shape_text(arena, kernel, &kernel->shapes[judged->shape]));
    if (judged->file) {
        json_put_string(json, "file", text_printable(arena, judged->file));
        json_put_string(json, "setting", judged->setting);
        json_put_bool(json, "kept", judged->kept);
    } else {
        json_put_bool(json, "revoked", judged->revoked);
    }
    json_put_bool(json, "passed", judged_passed(judged));
    json_put_number(json, "speedup",
                    judged_passed(judged) ? reference_seconds / judged->verdict.seconds : NAN);
    json_put_number(json, "reference_seconds", reference_seconds);
    json_put_string(json, "note", judged->remark);
    json_put(json, "verdict", verdict_to_json(&judged->verdict));
    json_put(json, "device", device_to_json(&judged->baseline.device));
    return json;
}

struct json *judged_to_json(struct arena *arena, const char *name, struct judged_list list)
{
    struct json *json = json_new_object();
    struct json *elements = json_put(json, name, json_new_array());
    for (size_t i = 0; i < list.count; i++)
        json_put(elements, NULL, element(arena, &list.items[i]));
    return json;
}
