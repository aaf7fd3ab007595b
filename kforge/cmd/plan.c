#include "cmd/plan.h"

#include "cmd/effort.h"
#include "cmd/lookup.h"
#include "cmd/reasoners.h"
#include "report/summary.h"

bool plan_searches(const struct project *project, struct job *job, enum goal goal)
{
    bool wanted = goal == GOAL_TUNE || (!job->entry && project->config.miss == MISS_TUNE);
    if (!wanted || !job->arch)
        return false;
    if (project_can_judge(project, *job->arch) || reasoners_relay(project))
        return true;
    job_remark(project->arena, job,
               arena_printf(project->arena, "this machine has no %s", job->arch->name));
    return false;
}

static bool foretell(const struct project *project, struct job *job, enum goal goal,
                     struct error *err)
{
    struct arena *arena = project->arena;
    bool searches = plan_searches(project, job, goal);
    if (searches)
        job_remark(arena, job, job->entry ? "would search on" : "would search");
    else if (!job->entry && goal == GOAL_BUILD && project->config.miss == MISS_FAIL)
        job_remark(arena, job, "would fail");
    else if (!job->entry)
        job_remark(arena, job, "would use the reference");

    const char *shortfall = job->entry ? effort_shortfall(arena, job->entry, project->config.effort,
                                                          reasoners_names(project))
                                       : NULL;
    job->less_effort = shortfall != NULL;
    if (shortfall)
        job_remark(arena, job,
                   arena_printf(arena, "had less effort than is now set (%s)", shortfall));
    return !searches || reasoners_estimate(project, job, err);
}

bool plan_print(const struct project *project, enum goal goal, struct error *err)
{
    struct jobs jobs;
    if (!project_jobs(project, project->arguments->operands, &jobs, err) ||
        !lookup_all(project, jobs, err))
        return false;
    for (size_t i = 0; i < jobs.count; i++)
        if (!foretell(project, &jobs.items[i], goal, err))
            return false;
    plan_print_summary(project, jobs, "missing", stdout);
    return true;
}

void plan_print_summary(const struct project *project, struct jobs jobs, const char *miss,
                        FILE *stream)
{
    if (project->arguments->json) {
        struct json *json = summary_to_json(project->arena, jobs, miss);
        fprintf(stream, "%s\n", json_print(project->arena, json, true));
        json_free(json);
    } else if (project->read_only || !project->arguments->quiet) {
        summary_print(project->arena, jobs, miss, stream);
    }
}
