#include "cmd/lookup.h"

#include "cmd/explain.h"
#include "cmd/recheck.h"

#include <errno.h>
#include <unistd.h>

/* NULL if the job has none, or if that was revoked here, which is told at `level`. */
static const struct entry *find_pin(const struct project *project, const struct job *job,
                                    enum note_level level)
{
    const struct pin *pin =
        job->arch ? pins_find(project->pins, job->kernel, job->arch->name) : NULL;
    struct error err;
    if (!pin || cache_check_not_revoked(project->cache, project->arena, &pin->entry, &err))
        return pin ? &pin->entry : NULL;
    note(project->notes, level, "%s: not as " PINS_FILE " pins it, since %s",
         job_label(project->arena, job), err.message);
    return NULL;
}

static bool take_pin(const struct project *project, struct job *job, const struct entry *pin)
{
    struct job pinned = *job;
    pinned.entry = pin;
    if (!pin || recheck_entry(project, &pinned))
        return false;
    *job = pinned;
    job->why = NULL;
    explain_remember(project, job);
    return true;
}

static void take_answer(const struct project *project, struct job *job, const struct entry *entry)
{
    job->entry = entry;
    job->why = entry                 ? NULL
               : job->arch           ? explain_miss(project, job)
               : job->kernel->module ? "it has 16-bit floats, and arch lists no GPU"
                                     : "it is CUDA, and arch lists no GPU";
}

/* Asks the cache about all the jobs that have no entry yet. */
static bool ask_cache(const struct project *project, struct jobs jobs, bool recheck,
                      struct error *err)
{
    struct cache_query *queries = NULL;
    size_t count = 0;
    for (const struct job *job = jobs.items; job < jobs.items + jobs.count; job++)
        if (job->arch && !job->entry)
            APPEND(project->arena, queries, count,
                   (struct cache_query){.kernel = job->kernel, .arch = job->arch->name});
    if (!cache_get_all(project->cache, project->arena, queries, count, err))
        return false;

    for (struct job *job = jobs.items; job < jobs.items + jobs.count; job++) {
        if (job->entry)
            continue;
        take_answer(project, job, job->arch && queries ? queries++->entry : NULL);
        if (job->entry && recheck && (job->why = recheck_entry(project, job)))
            job->entry = NULL;
        if (job->entry && recheck)
            explain_remember(project, job);
    }
    return true;
}

bool lookup_entry(const struct project *project, struct job *job, struct error *err)
{
    job->entry = find_pin(project, job, NOTE_WARNING);
    job->why = NULL;
    return ask_cache(project, (struct jobs){job, 1}, false, err);
}

bool lookup_all(const struct project *project, struct jobs jobs, struct error *err)
{
    cache_gather(project->cache);
    for (struct job *job = jobs.items; job < jobs.items + jobs.count; job++) {
        const struct entry *pin = find_pin(project, job, NOTE_WARNING);
        if (take_pin(project, job, pin))
            job_remark(project->arena, job, "pinned");
        else if (pin)
            note(project->notes, NOTE_WARNING,
                 "%s: not as " PINS_FILE " pins it, since that winner does not pass here",
                 job_label(project->arena, job));
    }
    bool ok = ask_cache(project, jobs, true, err);
    cache_commit(project->cache);
    return ok;
}

void lookup_restore_pins(const struct project *project, struct jobs jobs)
{
    for (struct job *job = jobs.items; job < jobs.items + jobs.count; job++) {
        const struct entry *pin = find_pin(project, job, NOTE_DETAIL);
        if (job->entry == pin || !take_pin(project, job, pin) || !job->improved)
            continue;
        job->improved = false;
        job_remark(project->arena, job, "'kforge lock' would pin the new winner");
    }
}

/* The cache comes before the pin, so that what is stored next cannot undo an earlier gain. */
static bool look_again(const struct project *project, struct job *job, struct error *err)
{
    job->entry = NULL;
    if (!ask_cache(project, (struct jobs){job, 1}, true, err))
        return false;
    if (!job->entry)
        take_pin(project, job, find_pin(project, job, NOTE_DETAIL));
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
    if (lock >= 0 && !look_again(project, job, err)) {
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
