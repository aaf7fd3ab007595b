#include "cmd/command.h"
#include "cmd/lookup.h"
#include "report/trail.h"

bool show_run(const struct project *project, struct error *err)
{
    struct jobs jobs;
    struct searches searches;
    if (!project_jobs(project, project->arguments->operands, &jobs, err) ||
        !lookup_all(project, jobs, err))
        return false;
    /* A damaged journal is no reason to hide the winner. */
    if (!project_searches(project, jobs, &searches, err))
        note(project->notes, NOTE_WARNING, "%s %s", err->place, err->message);

    if (project->arguments->json) {
        struct json *json = trail_to_json(project->arena, jobs);
        json_put(json, "searches", searches_to_json(project->arena, searches));
        project_print_json(project, json);
    } else {
        trail_print(project->arena, jobs, stdout);
        searches_print(project->arena, searches, stdout);
    }
    return true;
}
