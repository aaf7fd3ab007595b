#include "cmd/tuner.h"

#include "base/host.h"
#include "cmd/effort.h"
#include "cmd/lookup.h"
#include "cmd/modules.h"
#include "cmd/progress.h"
#include "cmd/reasoners.h"
#include "cmd/recheck.h"
#include "report/describe.h"

#include <math.h>
#include <unistd.h>

#define OUT_OF_TIME "max_total_time ran out"

struct tuner {
    const struct project *project;
    enum goal goal;
    struct reasoners reasoners; /* opened for the first search */
    struct reasoners chosen;    /* for the present one */
};

/* A search that a model or a project's rules began holds their code, whatever the settings are now.
 */
static bool has_foreign_code(const char *home)
{
    struct arena *arena = arena_new();
    struct error ignored; /* the search reports it */
    const struct journal *journal = journal_read(arena, journal_current(arena, home), &ignored);
    bool found = false;
    for (size_t i = 0; journal && i < journal->draft_count; i++)
        found = found || journal->drafts[i]->author;
    arena_free(arena);
    return found;
}

static void tell_result(const struct tuner *tuner, const struct search_result *result)
{
    const struct project *project = tuner->project;
    struct arena *arena = project->arena;
    const struct winner *winner = &result->winner;
    const char *who = result->improved ? "the winner takes"
                      : winner->source ? "the present winner stays, at"
                                       : "the reference is unbeaten, at";
    note(project->notes, NOTE_INFO, "  %s %s, after %d trial%s on %s", who,
         describe_time(arena, winner->verdict.seconds, winner->reference_seconds), result->trials,
         result->trials == 1 ? "" : "s", describe_device(arena, &winner->device));
    if (result->barren && !tuner->reasoners.panel)
        note(project->notes, NOTE_INFO,
             "  no built-in rule gave this kernel's results; 'kforge tune --model ...' can search "
             "on");
}

static bool search_shape(const struct tuner *tuner, const struct job *job, size_t shape,
                         struct search_result *result, struct error *err)
{
    const struct project *project = tuner->project;
    const struct winner *incumbent = job->entry ? &job->entry->winners[shape] : NULL;
    bool foreign =
        tuner->reasoners.panel || project->rules.own_count ||
        has_foreign_code(project_journal(project, job, shape)) ||
        (incumbent && incumbent->source && recheck_is_foreign(project, incumbent->source));
    struct progress progress = {.console = project->console,
                                .label = job_label(project->arena, job)};
    struct search_options search = {
        .kernel = job->kernel,
        .shape = shape,
        .arch = *job->arch,
        .effort = project->config.effort,
        .deadline = project->deadline,
        .judge = project_judge(project, job, shape, foreign),
        .reasoners = tuner->chosen.items,
        .reasoner_count = tuner->chosen.count,
        .incumbent = incumbent,
        .journal = project_journal(project, job, shape),
        .report = progress_report,
        .context = &progress,
        .notes = project->notes,
        .jobs = project->parallel,
        .repairs = project->config.repairs,
        .patience = project->config.patience,
        .finalists = project->config.finalists,
    };
    search.effort.max_time /= (double)job->kernel->shape_count;
    if (tuner->reasoners.panel) {
        tuner->reasoners.panel->report = progress_report_model;
        tuner->reasoners.panel->context = &progress;
    }

    note(project->notes, NOTE_INFO, "%s: searching (%s)",
         job_shape_label(project->arena, job, shape),
         job->why ? job->why : "to beat what is cached");
    bool ok = search_run(project->arena, &search, result, err);
    /* A run that was killed just before it retired its journal can leave a revoked winner there. */
    if (ok && result->winner.source &&
        cache_revocation(project->cache, project->arena, job->kernel->key, job->arch->name,
                         result->winner.source))
        ok = search_retire(search.journal, err) && search_run(project->arena, &search, result, err);
    search.judge->ops->close(search.judge);
    console_hide(project->console);

    if (ok && !result->cut_short)
        tell_result(tuner, result);
    if (ok && result->improved && !foreign)
        recheck_mark_own(project, result->winner.source);
    return ok;
}

/* The journals are retired last, so that a run that is killed before then loses nothing. */
static bool store(const struct project *project, struct job *job, struct winner *winners,
                  double started, struct error *err)
{
    struct effort effort = project->config.effort;
    if (project->deadline > 0 && host_now() >= project->deadline) {
        effort.max_time = fmin(effort.max_time, floor(project->deadline - started));
        job_remark(project->arena, job, OUT_OF_TIME);
    }
    struct strings reasoners = reasoners_names(project);
    if (job->entry)
        effort_include(project->arena, job->entry, &effort, &reasoners);
    if (!lookup_store(project, job, winners, strings_join(project->arena, reasoners, " "), effort,
                      err))
        return false;

    for (size_t shape = 0; shape < job->kernel->shape_count; shape++)
        if (!search_retire(project_journal(project, job, shape), err))
            return false;
    return true;
}

static bool search_job(struct tuner *tuner, struct job *job, struct error *err)
{
    const struct project *project = tuner->project;
    if (!reasoners_for(project, job->kernel, &tuner->reasoners, &tuner->chosen, err))
        return false;
    modules_lower(project, job->kernel);

    double started = host_now();
    size_t shapes = job->kernel->shape_count;
    struct winner *winners = arena_alloc(project->arena, shapes, sizeof *winners);
    bool improved = false, cut_short = project->deadline > 0 && started >= project->deadline;
    for (size_t shape = 0; shape < shapes && !cut_short; shape++) {
        struct search_result result = {0};
        bool ok = search_shape(tuner, job, shape, &result, err);
        job->trials += result.trials;
        if (!ok && err->status != STATUS_WAITING)
            return false;
        if (!ok) {
            note(project->notes, NOTE_INFO, "  %s", err->message);
            job->waiting = true;
            continue;
        }
        winners[shape] = result.winner;
        improved |= result.improved;
        cut_short = result.cut_short;
    }

    if (cut_short)
        job_remark(project->arena, job, OUT_OF_TIME);
    if (cut_short || job->waiting)
        return true;
    job->improved = improved;
    return store(project, job, winners, started, err);
}

/* Without `wait`, it sets `busy` instead if another run is searching the same key. */
static bool lock_and_search(struct tuner *tuner, struct job *job, bool wait, bool *busy,
                            struct error *err)
{
    int lock = lookup_lock(tuner->project, job, wait, err);
    *busy = lock == LOOKUP_BUSY;
    if (lock < 0)
        return *busy;
    bool ok = (job->entry && tuner->goal == GOAL_BUILD) || search_job(tuner, job, err);
    reasoners_charge(tuner->project, &tuner->reasoners, job);
    close(lock);
    return ok;
}

bool tuner_run(const struct project *project, struct jobs jobs, enum goal goal, size_t *chosen,
               struct error *err)
{
    struct tuner tuner = {.project = project, .goal = goal};
    bool *busy = arena_alloc(project->arena, jobs.count, sizeof *busy);

    /* Leaving the busy keys for last lets builds that run at once share the work. */
    *chosen = 0;
    for (size_t i = 0; i < jobs.count; i++) {
        struct job *job = &jobs.items[i];
        if (!project_is_named(project, job) || !plan_searches(project, job, goal))
            continue;
        ++*chosen;
        if (!lock_and_search(&tuner, job, false, &busy[i], err))
            return false;
    }
    for (size_t i = 0; i < jobs.count; i++)
        if (busy[i] && !lock_and_search(&tuner, &jobs.items[i], true, &busy[i], err))
            return false;
    return true;
}
