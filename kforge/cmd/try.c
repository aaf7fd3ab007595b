#include "base/file.h"
#include "cmd/audition.h"
#include "cmd/command.h"
#include "cmd/lookup.h"
#include "cmd/typed.h"
#include "emit/output.h"
#include "kernel/unit.h"

#include <string.h>
#include <unistd.h>

enum { LARGEST_CANDIDATE = 1 << 20 };

struct candidates {
    struct candidate *items;
    size_t count;
};

static bool is_for_gpu(struct arena *arena, const struct kernel *kernel, const char *file,
                       const char *text)
{
    if (text_ends(file, ".cu") || text_ends(file, ".c"))
        return text_ends(file, ".cu");
    return !strstr(text, unit_public_name(arena, kernel, false));
}

static bool can_judge(const struct project *project, const struct job *job, bool gpu)
{
    return job->arch && job->arch->gpu == gpu && project_can_judge(project, *job->arch);
}

static bool check_hardware(const struct project *project, struct jobs jobs,
                           const struct candidate *candidate, struct error *err)
{
    const struct kernel *kernel = jobs.items[0].kernel;
    const struct arch *listed = NULL;
    for (const struct job *job = jobs.items; job < jobs.items + jobs.count; job++) {
        if (can_judge(project, job, candidate->gpu))
            return true;
        if (job->arch && job->arch->gpu == candidate->gpu)
            listed = job->arch;
    }
    if (listed)
        return error_status(err, STATUS_WAITING, "%s cannot be judged: this machine has no %s",
                            candidate->file, listed->name);
    if (candidate->gpu)
        return error_usage(err, "%s is CUDA, but arch lists no GPU; add --arch sm_NN",
                           candidate->file);
    if (kernel->language == LANGUAGE_CUDA)
        return error_usage(err, "%s is C, but %s is a CUDA kernel; write a .cu file",
                           candidate->file, kernel->name);
    return error_usage(err, "%s is C, but arch lists no CPU; add --arch cpu", candidate->file);
}

static bool read_candidates(const struct project *project, struct jobs jobs,
                            struct candidates *candidates, struct error *err)
{
    struct arena *arena = project->arena;
    struct strings operands = project->arguments->operands;
    for (size_t i = 1; i < operands.count; i++) {
        struct candidate candidate = {.file = operands.items[i]};
        candidate.text = typed_read(arena, candidate.file, LARGEST_CANDIDATE, err);
        if (!candidate.text ||
            !knobs_parse(arena, candidate.text, candidate.file, &candidate.knobs, err))
            return false;
        if (strstr(candidate.text, OUTPUT_MARK))
            return error_usage(err,
                               "%s is an emitted file, whose names are changed; start from the "
                               "source that 'kforge show %s' prints",
                               candidate.file, operands.items[0]);
        candidate.gpu = is_for_gpu(arena, jobs.items[0].kernel, candidate.file, candidate.text);
        if (!check_hardware(project, jobs, &candidate, err))
            return false;
        APPEND(arena, candidates->items, candidates->count, candidate);
    }
    return true;
}

static struct winner to_winner(struct arena *arena, const struct judged *judged)
{
    struct step *step = arena_alloc(arena, 1, sizeof *step);
    *step = (struct step){
        .reasoner = "try",
        .family = "",
        .idea = arena_printf(arena, "Written outside kforge, as %s.",
                             text_printable(arena, path_name(judged->file))),
        .why = "",
        .how = "",
        .setting = judged->setting,
        .shows = "",
        .seconds = judged->verdict.seconds,
    };
    return (struct winner){
        .source = judged->source,
        .verdict = judged->verdict,
        .reference_seconds = judged->baseline.reference.seconds,
        .device = judged->baseline.device,
        .judge_version = JUDGE_VERSION,
        .trail = step,
        .trail_length = 1,
    };
}

/* What to cache for the audition's shape: its fastest candidate, if that beats the holder. */
static struct winner choose_winner(struct arena *arena, const struct audition *audition,
                                   bool *changed)
{
    struct judged *best = &audition->judged[0];
    for (size_t i = 1; i < audition->count; i++)
        if (audition_is_faster(&audition->judged[i].verdict, &best->verdict))
            best = &audition->judged[i];
    if (verdict_beats(&best->verdict, &audition->holder)) {
        *changed = best->kept = true;
        return to_winner(arena, best);
    }
    if (audition->job->entry)
        return audition->job->entry->winners[audition->shape];
    const struct baseline *baseline = &best->baseline;
    return (struct winner){.verdict = baseline->reference,
                           .reference_seconds = baseline->reference.seconds,
                           .device = baseline->device,
                           .judge_version = JUDGE_VERSION};
}

static bool keep(const struct project *project, struct job *job, const struct audition *auditions,
                 struct error *err)
{
    size_t shapes = job->kernel->shape_count;
    struct winner *winners = arena_alloc(project->arena, shapes, sizeof *winners);
    bool changed = false;
    for (size_t shape = 0; shape < shapes; shape++)
        winners[shape] = choose_winner(project->arena, &auditions[shape], &changed);
    return !changed || lookup_store(project, job, winners, job->entry ? job->entry->reasoners : "",
                                    job->entry ? job->entry->effort : (struct effort){0}, err);
}

static bool try_shapes(const struct project *project, struct job *job, struct candidates candidates,
                       struct judged_list *results, struct error *err)
{
    size_t shapes = job->kernel->shape_count;
    struct audition *auditions = arena_alloc(project->arena, shapes, sizeof *auditions);
    for (size_t shape = 0; shape < shapes; shape++) {
        auditions[shape] = (struct audition){
            .job = job, .shape = shape, .candidates = candidates.items, .count = candidates.count};
        if (!audition_run(project, &auditions[shape], err))
            return false;
    }
    if (project->arguments->keep && !keep(project, job, auditions, err))
        return false;
    for (size_t i = 0; i < candidates.count; i++)
        for (size_t shape = 0; shape < shapes; shape++)
            APPEND(project->arena, results->items, results->count, auditions[shape].judged[i]);
    return true;
}

static bool try_job(const struct project *project, struct job *job, struct candidates all,
                    struct judged_list *results, struct error *err)
{
    struct candidates fitting = {0};
    for (size_t i = 0; i < all.count; i++)
        if (can_judge(project, job, all.items[i].gpu))
            APPEND(project->arena, fitting.items, fitting.count, all.items[i]);
    for (size_t i = 0; i < fitting.count && project->arguments->dry_run; i++)
        note(project->notes, NOTE_INFO, "%s would be judged as %s", fitting.items[i].file,
             job_label(project->arena, job));
    if (!fitting.count || project->arguments->dry_run)
        return true;
    if (!project->arguments->keep)
        return lookup_entry(project, job, err) && try_shapes(project, job, fitting, results, err);

    int lock = lookup_lock(project, job, true, err);
    if (lock < 0)
        return false;
    bool ok = try_shapes(project, job, fitting, results, err);
    close(lock);
    return ok;
}

/* Of a kernel's several shapes, a candidate may decline all but one. */
static bool is_rejected(const struct judged *judged, struct judged_list results)
{
    for (size_t i = 0; i < results.count && judged->verdict.outcome == OUTCOME_DECLINED; i++)
        if (results.items[i].file == judged->file && judged_passed(&results.items[i]))
            return false;
    return !judged_passed(judged);
}

static const char *fate(const struct arguments *arguments, const struct judged *judged)
{
    if (judged->kept)
        return "kept: the next build emits it";
    if (arguments->keep && judged_passed(judged))
        return "not kept, since it is not clearly the fastest";
    return arguments->quick && judged_passed(judged) ? "only the cheap checks were made" : NULL;
}

static bool report(const struct project *project, struct judged_list results, struct error *err)
{
    struct arena *arena = project->arena;
    struct strings rejected = {0};
    for (struct judged *judged = results.items; judged < results.items + results.count; judged++) {
        const char *end = fate(project->arguments, judged);
        if (end)
            judged->remark =
                judged->remark ? arena_printf(arena, "%s; %s", judged->remark, end) : end;
        if (!project->arguments->json)
            judged_print(arena, judged, stdout);
        if (is_rejected(judged, results) && !strings_has(rejected, judged->file))
            strings_add(arena, &rejected, judged->file);
    }
    if (project->arguments->json)
        project_print_json(project, judged_to_json(arena, "candidates", results));
    return !rejected.count ||
           error_set(err, "rejected: %.2000s", strings_join(arena, rejected, ", "));
}

bool try_run(const struct project *project, struct error *err)
{
    const struct arguments *arguments = project->arguments;
    if (arguments->keep && arguments->quick)
        return error_usage(err, "--keep needs every check, so it cannot go with --quick");

    struct jobs jobs;
    struct candidates candidates = {0};
    struct judged_list results = {0};
    if (!project_jobs(project, (struct strings){arguments->operands.items, 1}, &jobs, err) ||
        !read_candidates(project, jobs, &candidates, err))
        return false;
    for (size_t i = 0; i < jobs.count; i++)
        if (!try_job(project, &jobs.items[i], candidates, &results, err))
            return false;
    return report(project, results, err);
}
