#include "cmd/cache_actions.h"

#include "store/keyring.h"
#include "store/sharing.h"

static struct selection select_entries(const struct project *project, struct strings names,
                                       bool unbeaten)
{
    const struct kernel **kernels =
        arena_alloc(project->arena, project->kernel_count, sizeof(const struct kernel *));
    size_t count = 0;
    for (size_t i = 0; i < project->kernel_count; i++)
        if (!names.count || strings_has(names, project->kernels[i].name))
            kernels[count++] = &project->kernels[i];
    return (struct selection){project->arguments->all, kernels, count, unbeaten};
}

/* Also after a failure, since some entries may have moved before it. */
static bool tell(const struct project *project, const char *verb, struct movement movement, bool ok,
                 const struct error *err)
{
    if (!ok && err->status == STATUS_USAGE)
        return false;
    if (project->arguments->json) {
        struct json *json = json_new_object();
        json_put_number(json, "considered", (double)movement.considered);
        json_put_number(json, "moved", (double)movement.moved);
        json_put_number(json, "refused", (double)movement.refused);
        project_print_json(project, json);
    } else if (!project->arguments->quiet) {
        printf("%zu considered, %zu %s%s, %zu refused\n", movement.considered, movement.moved,
               project->read_only ? "would be " : "", verb, movement.refused);
    }
    return ok;
}

bool cache_action_push(const struct project *project, struct cache_operands operands,
                       struct error *err)
{
    struct selection selection =
        select_entries(project, operands.names, project->arguments->unbeaten);
    struct movement movement = {0};
    bool ok = sharing_push(project->cache, selection, &movement, err);
    return tell(project, "pushed", movement, ok, err);
}

bool cache_action_pull(const struct project *project, struct cache_operands operands,
                       struct error *err)
{
    struct jobs jobs;
    if (!project_jobs(project, operands.names, &jobs, err))
        return false;
    struct cache_query *queries = NULL;
    size_t count = 0;
    for (const struct job *job = jobs.items; job < jobs.items + jobs.count; job++)
        if (job->arch)
            APPEND(project->arena, queries, count,
                   (struct cache_query){.kernel = job->kernel, .arch = job->arch->name});
    struct movement movement = {0};
    bool ok = sharing_pull(project->cache, queries, count, &movement, err);
    return tell(project, "pulled", movement, ok, err);
}

bool cache_action_export(const struct project *project, struct cache_operands operands,
                         struct error *err)
{
    struct selection selection = select_entries(project, operands.names, true);
    struct movement movement = {0};
    return sharing_export(project->cache, selection, operands.file, &movement, err) &&
           tell(project, "exported", movement, true, err);
}

bool cache_action_import(const struct project *project, struct cache_operands operands,
                         struct error *err)
{
    struct movement movement = {0};
    bool ok = sharing_import(project->cache, operands.file, &movement, err);
    return tell(project, "imported", movement, ok, err) &&
           (!movement.refused || error_set(err, "not all of %s was taken", operands.file));
}

bool cache_action_keygen(const struct project *project, struct cache_operands operands,
                         struct error *err)
{
    if (project->read_only) {
        note(project->notes, NOTE_INFO, "would write a secret key to %s", operands.file);
        return true;
    }
    const char *key = keyring_generate(project->arena, operands.file, err);
    if (!key)
        return false;
    note(project->notes, NOTE_INFO,
         "wrote the secret key to %s, for signing_key; the public one is for trusted_keys",
         operands.file);
    if (!project->arguments->json) {
        puts(key);
        return true;
    }
    struct json *json = json_new_object();
    json_put_string(json, "public_key", key);
    project_print_json(project, json);
    return true;
}
