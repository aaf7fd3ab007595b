#include "cmd/lookup.h"

#include "cmd/explain.h"
#include "cmd/recheck.h"

#include <errno.h>
#include <unistd.h>

bool lookup_entry(const struct project *project, struct job *job, struct error *err)
{
    job->entry = NULL;
    job->why = "it is CUDA, and arch lists no GPU";
    if (!job->arch)
        return true;

    struct entry *entry = arena_alloc(project->arena, 1, sizeof *entry);
    enum lookup found =
        cache_get(project->cache, project->arena, job->kernel, job->arch->name, entry, err);
    job->entry = found == LOOKUP_HIT ? entry : NULL;
    job->why = job->entry ? NULL : explain_miss(project, job);
    return found != LOOKUP_FAILED;
}

bool lookup_usable(const struct project *project, struct job *job, struct error *err)
{
    if (!lookup_entry(project, job, err))
        return false;
    if (job->entry && (job->why = recheck_entry(project, job)))
        job->entry = NULL;
    if (job->entry)
        explain_remember(project, job);
    return true;
}

bool lookup_all(const struct project *project, struct jobs jobs, struct error *err)
{
    for (size_t i = 0; i < jobs.count; i++)
        if (!lookup_usable(project, &jobs.items[i], err))
            return false;
    return true;
}

int lookup_lock(const struct project *project, struct job *job, bool wait, struct error *err)
{
    int lock = cache_lock_key(project->cache, job->kernel->key, job->arch->name, false, err);
    if (lock < 0 && errno == EWOULDBLOCK) {
        if (!wait)
            return LOOKUP_BUSY;
        note(project->notes, NOTE_INFO, "%s: waiting for another kforge that is searching it",
             job_label(project->arena, job));
        lock = cache_lock_key(project->cache, job->kernel->key, job->arch->name, true, err);
    }
    if (lock >= 0 && !lookup_usable(project, job, err)) {
        close(lock);
        return -1;
    }
    return lock;
}

bool lookup_store(const struct project *project, struct job *job, struct winner *winners,
                  const char *reasoners, struct effort effort, struct error *err)
{
    const struct kernel *kernel = job->kernel;
    struct entry *entry = arena_alloc(project->arena, 1, sizeof *entry);
    *entry = (struct entry){
        .key = kernel->key,
        .arch = job->arch->name,
        .name = kernel->name,
        .material = kernel->material,
        .reasoners = reasoners,
        .effort = effort,
        .winners = winners,
        .winner_count = kernel->shape_count,
    };
    if (!cache_put(project->cache, entry, err))
        return false;
    job->entry = entry;
    job->why = NULL;
    explain_remember(project, job);
    return true;
}
