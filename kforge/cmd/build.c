#include "cmd/build.h"

#include "cmd/command.h"
#include "cmd/idle.h"
#include "cmd/lookup.h"
#include "cmd/modules.h"
#include "cmd/tuner.h"
#include "emit/emit.h"

static struct emit_kernel gather(const struct project *project, const struct kernel *kernel,
                                 struct jobs jobs)
{
    const struct entry **entries =
        arena_alloc(project->arena, project->arch_count, sizeof(const struct entry *));
    for (const struct job *job = jobs.items; job < jobs.items + jobs.count; job++)
        if (job->kernel == kernel && job->arch)
            entries[job->arch - project->archs] = job->entry;
    return (struct emit_kernel){kernel, entries};
}

static bool emit(const struct project *project, struct jobs jobs, size_t *changed,
                 struct error *err)
{
    struct emit_kernel *kernels =
        arena_alloc(project->arena, project->kernel_count, sizeof *kernels);
    for (size_t i = 0; i < project->kernel_count; i++)
        kernels[i] = gather(project, &project->kernels[i], jobs);
    struct emit_options emitting = {
        .root = project->config.root,
        .out = project->config.out,
        .name_space = project->config.name_space,
        .archs = project->archs,
        .arch_count = project->arch_count,
        .kernels = kernels,
        .kernel_count = project->kernel_count,
        .libs = project->libs,
        .library = project->arguments->lib || project->arguments->link,
        .link = project->arguments->link,
        .jobs = project->parallel,
        .notes = project->notes,
    };
    if (!emit_project(&emitting, changed, err))
        return false;
    note(project->notes, *changed ? NOTE_INFO : NOTE_DETAIL, "%zu file%s changed in %s", *changed,
         *changed == 1 ? "" : "s", project->config.out);
    return true;
}

static bool check_misses(const struct project *project, struct jobs jobs, struct error *err)
{
    struct arena *arena = project->arena;
    struct strings misses = {0};
    for (const struct job *job = jobs.items; job < jobs.items + jobs.count; job++)
        if (!job->entry && project_is_named(project, job))
            strings_add(arena, &misses,
                        arena_printf(arena, "%s (%s)", job_label(arena, job), job->why));
    return !misses.count ||
           error_status(err, STATUS_MISS,
                        "miss is 'fail', and nothing is cached for %s; run 'kforge tune' where "
                        "that hardware is, and share its cache",
                        text_shorten(arena, strings_join(arena, misses, ", "), 2000));
}

static bool check_waiting(const struct project *project, struct jobs jobs, struct error *err)
{
    struct strings waiting = {0};
    for (const struct job *job = jobs.items; job < jobs.items + jobs.count; job++)
        if (job->waiting)
            strings_add(project->arena, &waiting, job_label(project->arena, job));
    return !waiting.count || error_status(err, STATUS_WAITING,
                                          "saved and waiting: %.2000s; run kforge again to go on",
                                          strings_join(project->arena, waiting, ", "));
}

bool build_project(const struct project *project, enum goal goal, struct error *err)
{
    if (project->arguments->dry_run)
        return plan_print(project, goal, err);

    struct jobs jobs;
    size_t chosen, changed = 0;
    if (!project_check_names(project, project->arguments->operands, err) ||
        !project_jobs(project, (struct strings){0}, &jobs, err) ||
        !lookup_all(project, jobs, err) || !tuner_run(project, jobs, goal, &chosen, err))
        return false;
    lookup_restore_pins(project, jobs);

    /* A build that fails for a miss leaves no references behind for a later step to link. */
    bool hit =
        goal != GOAL_BUILD || project->config.miss != MISS_FAIL || check_misses(project, jobs, err);
    if (hit && (!modules_describe(project, err) || !emit(project, jobs, &changed, err)))
        return false;
    bool summarised = changed || !project->arguments->brief || project->arguments->json;
    if (summarised)
        plan_print_summary(project, jobs, "reference", stdout);
    if (goal == GOAL_TUNE && jobs.count && !chosen)
        return error_status(err, STATUS_WAITING,
                            "nothing was searched, since this machine lacks the hardware");
    if (!hit || !check_waiting(project, jobs, err))
        return false;
    idle_stamp(project, jobs, summarised);
    return true;
}

bool build_run(const struct project *project, struct error *err)
{
    return build_project(project, GOAL_BUILD, err);
}
