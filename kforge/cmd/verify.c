#include "base/file.h"
#include "cmd/command.h"
#include "cmd/lookup.h"
#include "cmd/recheck.h"
#include "report/describe.h"
#include "report/judged.h"

struct tally {
    struct judged_list judged;
    size_t revoked, out_of_reach;
};

static bool verify_winner(const struct project *project, const struct job *job, size_t shape,
                          struct tally *tally, struct error *err)
{
    struct arena *arena = project->arena;
    const char *label = job_shape_label(arena, job, shape);
    if (project->arguments->dry_run) {
        note(project->notes, NOTE_INFO, "%s: would be judged again", label);
        return true;
    }

    struct judged judged = {.job = job, .shape = shape};
    console_live(project->console, label, 0, "judging it on fresh inputs");
    bool ok = recheck_winner(project, job, shape, &judged.verdict, &judged.baseline, err);
    console_hide(project->console);
    if (!ok)
        return false;
    note(project->notes, NOTE_INFO, "%s: judged on %s", label,
         describe_device(arena, &judged.baseline.device));

    if (!judged_passed(&judged)) {
        if (!cache_revoke(project->cache, job->entry, shape, judged.verdict.evidence, err))
            return false;
        judged.revoked = true;
        judged.remark = "revoked";
        tally->revoked++;
    }
    APPEND(arena, tally->judged.items, tally->judged.count, judged);
    if (!project->arguments->json)
        judged_print(arena, &judged, stdout);
    return file_flush_output(err); /* a log keeps the verdict even if the rest is cut off */
}

static bool verify_job(const struct project *project, struct job *job, struct tally *tally,
                       struct error *err)
{
    if (!lookup_entry(project, job, err))
        return false;
    const char *label = job_label(project->arena, job);
    if (!job->entry || entry_is_unbeaten(job->entry)) {
        note(project->notes, NOTE_INFO, "%s: no winner is cached", label);
        return true;
    }
    if (!project_can_judge(project, *job->arch)) {
        note(project->notes, NOTE_WARNING, "%s: not judged, since this machine has no %s", label,
             job->arch->name);
        tally->out_of_reach++;
        return true;
    }
    for (size_t shape = 0; shape < job->entry->winner_count; shape++)
        if (job->entry->winners[shape].source && !verify_winner(project, job, shape, tally, err))
            return false;
    return true;
}

bool verify_run(const struct project *project, struct error *err)
{
    struct jobs jobs;
    struct tally tally = {0};
    if (!project_jobs(project, project->arguments->operands, &jobs, err))
        return false;
    for (size_t i = 0; i < jobs.count; i++)
        if (!verify_job(project, &jobs.items[i], &tally, err))
            return false;

    if (project->arguments->json)
        project_print_json(project, judged_to_json(project->arena, "winners", tally.judged));
    if (tally.revoked)
        return error_set(err,
                         "%zu of %zu winners failed and will not be used again; run kforge to "
                         "replace them in the emitted files",
                         tally.revoked, tally.judged.count);
    if (tally.out_of_reach && !tally.judged.count && !project->arguments->dry_run)
        return error_status(err, STATUS_WAITING,
                            "nothing was judged, since this machine lacks the hardware");
    return true;
}
