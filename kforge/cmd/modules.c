#include "cmd/modules.h"

#include "cmd/command.h"
#include "pytorch/contract.h"
#include "pytorch/helper.h"

#define TOPIC "module-1" /* by a module's key: its material */

static bool lacks_contract(const struct kernel *kernel)
{
    return kernel->module && !kernel->module_contract;
}

static void offer(const struct project *project, struct kernel *kernel, const char *material)
{
    if (material && lacks_contract(kernel) &&
        module_bind_material(project->arena, kernel, material))
        project_remember(project, TOPIC, kernel->key, kernel->material);
}

static bool ask_cache(const struct project *project, struct error *err)
{
    struct cache_query *queries = NULL;
    size_t count = 0;
    for (size_t i = 0; i < project->kernel_count; i++)
        for (size_t a = 0; lacks_contract(&project->kernels[i]) && a < project->arch_count; a++)
            APPEND(project->arena, queries, count,
                   (struct cache_query){&project->kernels[i], project->archs[a].name, NULL});
    if (count && !cache_get_all(project->cache, project->arena, queries, count, err))
        return false;
    for (size_t i = 0; i < count; i++)
        if (queries[i].entry)
            offer(project, &project->kernels[queries[i].kernel - project->kernels],
                  queries[i].entry->material);
    return true;
}

bool modules_describe(const struct project *project, struct error *err)
{
    struct kernel **unread = NULL;
    size_t count = 0;
    for (size_t i = 0; i < project->kernel_count; i++)
        if (lacks_contract(&project->kernels[i]))
            APPEND(project->arena, unread, count, &project->kernels[i]);
    if (!count)
        return true;
    note(project->notes, NOTE_INFO, "reading %zu module%s with PyTorch", count,
         count == 1 ? "" : "s");
    bool ok = helper_describe(project->arena, unread, count, project->parallel, err);
    for (size_t i = 0; i < count; i++)
        if (!lacks_contract(unread[i]))
            project_remember(project, TOPIC, unread[i]->key, unread[i]->material);
    return ok;
}

void modules_lower(const struct project *project, const struct kernel *kernel)
{
    if (!kernel->module || !project->config.rewrites)
        return;
    struct kernel *own = &project->kernels[kernel - project->kernels];
    struct error error;
    if (!own->lowered && !own->unlowered && !helper_describe(project->arena, &own, 1, 1, &error))
        own->unlowered = arena_strdup(project->arena, error.message);
    if (own->unlowered)
        note(project->notes, NOTE_DETAIL, "%s gets no rewrites: %s", own->name,
             text_printable(project->arena, own->unlowered));
}

/* A build that is bound to fail for a miss should say that, and not that Python is absent. */
static bool needs_contracts(const struct project *project)
{
    command_runner *run = project->arguments->command->run;
    if (run == build_run && project->config.miss == MISS_FAIL)
        return false;
    return !project->read_only && (run == build_run || run == tune_run || run == try_run);
}

bool modules_bind(const struct project *project, struct error *err)
{
    for (size_t i = 0; i < project->kernel_count; i++) {
        struct kernel *kernel = &project->kernels[i];
        if (!kernel->module)
            continue;
        const struct pin *pin = pins_find(project->pins, kernel, NULL);
        offer(project, kernel, pin ? pin->entry.material : NULL);
        offer(project, kernel, project_recall(project, TOPIC, kernel->key));
    }
    return ask_cache(project, err) && (!needs_contracts(project) || modules_describe(project, err));
}
