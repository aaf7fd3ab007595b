#include "report/job.h"

void job_remark(struct arena *arena, struct job *job, const char *remark)
{
    job->remark = job->remark ? arena_printf(arena, "%s; %s", job->remark, remark) : remark;
}

char *job_label(struct arena *arena, const struct job *job)
{
    return job->arch ? arena_printf(arena, "%s on %s", job->kernel->name, job->arch->name)
                     : arena_strdup(arena, job->kernel->name);
}

char *job_shape_label(struct arena *arena, const struct job *job, size_t shape)
{
    const struct kernel *kernel = job->kernel;
    if (kernel->shape_count == 1)
        return job_label(arena, job);
    return arena_printf(arena, "%s at %s", job_label(arena, job),
                        shape_text(arena, kernel, &kernel->shapes[shape]));
}

struct json *job_to_json(struct arena *arena, const struct job *job)
{
    struct json *json = json_new_object();
    json_put_string(json, "name", job->kernel->name);
    json_put_string(json, "file", text_printable(arena, job->kernel->where.file));
    json_put_number(json, "line", job->kernel->where.line);
    json_put_string(json, "arch", job->arch ? job->arch->name : NULL);
    json_put_string(json, "key", job->kernel->key.hex);
    return json;
}
