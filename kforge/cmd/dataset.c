#include "report/dataset.h"
#include "cmd/command.h"
#include "cmd/project.h"

bool dataset_run(const struct project *project, struct error *err)
{
    struct jobs jobs;
    struct searches searches;
    if (!project_jobs(project, project->arguments->operands, &jobs, err) ||
        !project_searches(project, jobs, &searches, err))
        return false;
    if (!searches.count)
        note(project->notes, NOTE_WARNING,
             "%s holds no search of these kernels, as they are now, for this arch",
             project->config.cache_dir.entries);
    for (size_t i = 0; i < searches.count; i++)
        dataset_print(&searches.items[i], stdout);
    return true;
}
