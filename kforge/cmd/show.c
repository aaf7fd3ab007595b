#include "cmd/command.h"
#include "cmd/lookup.h"
#include "report/trail.h"

bool show_run(const struct project *project, struct error *err)
{
    struct jobs jobs;
    if (!project_jobs(project, project->arguments->operands, &jobs, err) ||
        !lookup_all(project, jobs, err))
        return false;
    if (project->arguments->json)
        project_print_json(project, trail_to_json(project->arena, jobs));
    else
        trail_print(project->arena, jobs, stdout);
    return true;
}
