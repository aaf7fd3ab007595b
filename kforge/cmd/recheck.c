#include "cmd/recheck.h"

#include "base/file.h"
#include "pytorch/helper.h"
#include "report/describe.h"
#include "target/toolchain.h"

#include <sys/stat.h>

#define TOOLKIT_TOPIC "toolkit-1" /* by a compiler's path, size and date: its version */
#define CHECK_TOPIC "check-1"     /* by check_name: PASSED, or how the winner failed */
#define OWN_TOPIC "own-1"         /* by a source's hash: that the rules wrote it here */
#define PASSED "passed"

/* One winner under this machine's toolkit. */
struct check {
    const struct project *project;
    struct job *job;
    size_t shape;
    const char *toolkit;
    bool runs; /* the hardware is present */
};

bool recheck_is_foreign(const struct project *project, const char *source)
{
    return !project_recall(project, OWN_TOPIC, hash_text(source));
}

void recheck_mark_own(const struct project *project, const char *source)
{
    project_remember(project, OWN_TOPIC, hash_text(source), "rules");
}

/* NULL if there is no compiler that works. */
static const char *find_toolkit(const struct project *project, struct arch arch)
{
    struct arena *arena = project->arena;
    enum language language = arch.gpu ? LANGUAGE_CUDA : LANGUAGE_C;
    struct compiler compiler;
    struct stat info;
    struct error ignored;
    if (!toolchain_find(arena, language, &compiler, &ignored) ||
        !file_status(compiler.program, &info))
        return NULL;

    struct hash name = hash_text(arena_printf(arena, "%s %lld %lld", compiler.program,
                                              (long long)info.st_size, (long long)info.st_mtime));
    const char *toolkit = project_recall(project, TOOLKIT_TOPIC, name);
    if (!toolkit && (toolkit = toolchain_version(arena, language, &ignored)))
        project_remember(project, TOOLKIT_TOPIC, name, toolkit);
    return toolkit;
}

static struct judge *open_judge(const struct project *project, const struct job *job, size_t shape,
                                struct strings *sources)
{
    const char *source = job->entry->winners[shape].source;
    *sources = (struct strings){0};
    strings_add(project->arena, sources, source);
    return project_judge(project, job, shape, recheck_is_foreign(project, source));
}

bool recheck_winner(const struct project *project, const struct job *job, size_t shape,
                    struct verdict *verdict, struct baseline *baseline, struct error *err)
{
    struct strings sources;
    struct judge *judge = open_judge(project, job, shape, &sources);
    bool ok =
        judge->ops->baseline(judge, project->arena, baseline, err) &&
        judge->ops->certify(judge, project->arena, sources, verdict, &baseline->reference, err);
    judge->ops->close(judge);
    return ok;
}

static bool compile_winner(const struct check *check, struct verdict *verdict, struct error *err)
{
    struct strings sources;
    struct judge *judge = open_judge(check->project, check->job, check->shape, &sources);
    bool ok = judge->ops->compile(judge, check->project->arena, sources, verdict, err);
    judge->ops->close(judge);
    return ok;
}

static struct hash check_name(const struct check *check)
{
    const struct job *job = check->job;
    return hash_text(arena_printf(check->project->arena, "%s %s %zu %s %d %d\n%s",
                                  job->kernel->key.hex, job->arch->name, check->shape,
                                  check->toolkit, JUDGE_VERSION, check->runs,
                                  job->entry->winners[check->shape].source));
}

/* PASSED, or why not. A fault that is not the winner's is not remembered. */
static const char *run_check(const struct check *check)
{
    const struct project *project = check->project;
    struct arena *arena = project->arena;
    const char *label = job_shape_label(arena, check->job, check->shape);
    note(project->notes, NOTE_INFO, "%s: %s the cached winner again, under %s", label,
         check->runs ? "judging" : "compiling", check->toolkit);

    struct verdict verdict;
    struct baseline baseline;
    struct error err;
    if (!(check->runs ? recheck_winner(project, check->job, check->shape, &verdict, &baseline, &err)
                      : compile_winner(check, &verdict, &err))) {
        note(project->notes, NOTE_WARNING, "%s: %s", label, err.message);
        return "its cached winner could not be checked here";
    }
    check->job->trials++;

    const char *result = PASSED;
    if (verdict.outcome != OUTCOME_PASSED) {
        result = arena_printf(arena, "its cached winner failed under %s: %s", check->toolkit,
                              describe_verdict(arena, &verdict, 0));
        note(project->notes, NOTE_WARNING, "%s: %s\n%s", label, result, verdict.evidence);
    }
    project_remember(project, CHECK_TOPIC, check_name(check), result);
    return result;
}

static const char *settle(const struct check *check)
{
    const struct project *project = check->project;
    const char *result = project_recall(project, CHECK_TOPIC, check_name(check));
    /* A hit needs no Python, so a module without it is checked as if its hardware were absent. */
    if (!result && check->runs && check->job->kernel->module && !helper_version(project->arena))
        return settle(&(struct check){project, check->job, check->shape, check->toolkit, false});
    if (result || !project->read_only)
        return result ? result : run_check(check);
    check->job->remark =
        arena_printf(project->arena, "a build checks it again first, under %s", check->toolkit);
    return PASSED;
}

const char *recheck_entry(const struct project *project, struct job *job)
{
    const char *toolkit = entry_is_unbeaten(job->entry) ? NULL : find_toolkit(project, *job->arch);
    /* The question is whether the winner holds under the toolkit of this machine, not a runner's.
     */
    struct project here = *project;
    here.fleet = NULL;
    for (size_t i = 0; toolkit && i < job->entry->winner_count; i++) {
        const struct winner *winner = &job->entry->winners[i];
        if (!winner->source ||
            (winner->judge_version >= JUDGE_VERSION && text_equal(winner->device.toolkit, toolkit)))
            continue;
        job->rechecked = true;
        const char *result =
            settle(&(struct check){&here, job, i, toolkit, arch_is_present(*job->arch)});
        if (!text_equal(result, PASSED))
            return result;
    }
    return NULL;
}
