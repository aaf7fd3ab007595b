#include "base/file.h"
#include "cmd/command.h"
#include "cmd/lookup.h"
#include "cmd/plan.h"

/* The cached entry, unless the present pin is as good. NULL if there is neither. */
static const struct entry *choose(const struct project *project, const struct job *job)
{
    const struct pin *old = pins_find(project->pins, job->kernel, job->arch->name);
    struct error ignored;
    if (!old || !cache_check_not_revoked(project->cache, project->arena, &old->entry, &ignored))
        return job->entry;
    return job->entry && entry_is_better(job->entry, &old->entry) ? job->entry : &old->entry;
}

static void pin_job(const struct project *project, struct job *job, struct pins *pins)
{
    job->entry = job->arch ? choose(project, job) : NULL;
    if (!job->entry) {
        note(project->notes, NOTE_WARNING, "%s is not pinned, since nothing is cached for it",
             job_label(project->arena, job));
        return;
    }
    job->why = NULL;
    struct buffer text = {0};
    entry_encode(job->entry, &text);
    APPEND(project->arena, pins->items, pins->count,
           (struct pin){*job->entry, buffer_finish(&text, project->arena)});
}

/* Pins of kernels that were not named stay, and so do those for other machines' architectures. */
static bool stays(const struct project *project, struct jobs jobs, const struct pin *pin)
{
    for (const struct job *job = jobs.items; job < jobs.items + jobs.count; job++)
        if (job->arch && pin_fits(pin, job->kernel, job->arch->name))
            return false;
    for (size_t i = 0; i < project->kernel_count; i++)
        if (pin_fits(pin, &project->kernels[i], NULL))
            return true;
    return false;
}

bool lock_run(const struct project *project, struct error *err)
{
    struct arena *arena = project->arena;
    struct project unpinned = *project;
    unpinned.pins = (struct pins){0};
    struct jobs jobs;
    if (!project_jobs(project, project->arguments->operands, &jobs, err) ||
        !lookup_all(&unpinned, jobs, err))
        return false;

    struct pins pins = {0};
    for (size_t i = 0; i < jobs.count; i++)
        pin_job(project, &jobs.items[i], &pins);
    for (size_t i = 0; i < project->pins.count; i++)
        if (stays(project, jobs, &project->pins.items[i]))
            APPEND(arena, pins.items, pins.count, project->pins.items[i]);

    const char *path = path_join(arena, project->config.root, PINS_FILE);
    if (!project->read_only && !pins_write(arena, path, pins, err))
        return false;
    note(project->notes, NOTE_INFO, "%s %s %zu entr%s", path,
         project->read_only ? "would pin" : "pins", pins.count, pins.count == 1 ? "y" : "ies");
    plan_print_summary(project, jobs, "missing", stdout);
    return true;
}
