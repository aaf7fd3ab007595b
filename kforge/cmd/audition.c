#include "cmd/audition.h"

#include "report/describe.h"

/* The sources for one screening, each being a candidate at one setting. */
struct sweep {
    const struct project *project;
    struct audition *audition;
    struct strings sources, settings;
    size_t *owners; /* each source's candidate */
    size_t count;
    struct verdict *verdicts;
};

/* Starts the candidate at its best guess. That alone needs no screening before the final checks. */
static bool add_settings(struct sweep *sweep, size_t owner, struct error *err)
{
    const struct project *project = sweep->project;
    struct arena *arena = project->arena;
    struct audition *audition = sweep->audition;
    const struct kernel *kernel = audition->job->kernel;
    const struct candidate *candidate = &audition->candidates[owner];

    struct bindings names = shape_bindings(arena, kernel, &kernel->shapes[audition->shape]);
    struct bindings *choices;
    size_t count, most = 1 + (size_t)project->config.effort.sweep;
    if (!knobs_expand(arena, &candidate->knobs, names, &choices, &count, err))
        return false;
    if (!count)
        return error_at(err, (struct location){.file = candidate->file},
                        "no setting of its knobs meets its 'require' lines at %s",
                        shape_text(arena, kernel, &kernel->shapes[audition->shape]));
    if (count > most) {
        note(project->notes, NOTE_INFO, "%s: trying %zu of its %zu settings; --sweep tries more",
             candidate->file, most, count);
        count = most;
    }

    audition->judged[owner] = (struct judged){
        .job = audition->job,
        .shape = audition->shape,
        .file = candidate->file,
        .setting = knobs_text(arena, choices[0]),
        .source = knobs_apply(arena, candidate->text, choices[0]),
    };
    for (size_t i = 0; i < count && (count > 1 || project->arguments->quick); i++) {
        strings_add(arena, &sweep->sources, knobs_apply(arena, candidate->text, choices[i]));
        strings_add(arena, &sweep->settings, knobs_text(arena, choices[i]));
        APPEND(arena, sweep->owners, sweep->count, owner);
    }
    return true;
}

static bool take_verdict(void *context, size_t index, const struct verdict *verdict)
{
    struct sweep *sweep = context;
    sweep->verdicts[index] = *verdict;
    return true;
}

bool audition_is_faster(const struct verdict *verdict, const struct verdict *other)
{
    return verdict->outcome == OUTCOME_PASSED &&
           (other->outcome != OUTCOME_PASSED || verdict->seconds < other->seconds);
}

/* Moves each candidate to its fastest setting that passed; with none, it stays at its first. */
static bool screen(struct sweep *sweep, struct judge *judge, struct error *err)
{
    const struct project *project = sweep->project;
    sweep->verdicts = arena_alloc(project->arena, sweep->count, sizeof *sweep->verdicts);
    if (sweep->count && !judge->ops->screen(judge, project->arena, sweep->sources,
                                            (struct verdict_sink){take_verdict, sweep}, err))
        return false;

    for (size_t i = 0; i < sweep->count; i++) {
        struct judged *judged = &sweep->audition->judged[sweep->owners[i]];
        const struct verdict *verdict = &sweep->verdicts[i];
        if (*sweep->settings.items[i])
            note(project->notes, NOTE_INFO, "%s with %s: %s", judged->file,
                 sweep->settings.items[i],
                 describe_verdict(project->arena, verdict, judged->baseline.reference.seconds));
        bool first = i == 0 || sweep->owners[i - 1] != sweep->owners[i];
        if (first || audition_is_faster(verdict, &judged->verdict)) {
            judged->source = sweep->sources.items[i];
            judged->setting = sweep->settings.items[i];
            judged->verdict = *verdict;
        }
    }
    return true;
}

static bool certify(struct arena *arena, struct audition *audition, struct judge *judge,
                    struct error *err)
{
    const struct entry *entry = audition->job->entry;
    const char *incumbent = entry ? entry->winners[audition->shape].source : NULL;
    struct strings sources = {0};
    for (size_t i = 0; i < audition->count; i++)
        strings_add(arena, &sources, audition->judged[i].source);
    if (incumbent)
        strings_add(arena, &sources, incumbent);

    struct verdict reference, *verdicts = arena_alloc(arena, sources.count, sizeof *verdicts);
    if (!judge->ops->certify(judge, arena, sources, verdicts, &reference, err))
        return false;
    const struct verdict *last = &verdicts[sources.count - 1];
    audition->holder = incumbent && audition_is_faster(last, &reference) ? *last : reference;

    for (size_t i = 0; i < audition->count; i++) {
        struct judged *judged = &audition->judged[i];
        judged->verdict = verdicts[i];
        judged->baseline.reference = reference;
        if (incumbent && judged_passed(judged))
            judged->remark = arena_printf(arena, "beside it, the present winner: %s",
                                          describe_verdict(arena, last, reference.seconds));
    }
    return true;
}

static bool judge_all(struct sweep *sweep, struct judge *judge, struct error *err)
{
    const struct project *project = sweep->project;
    struct audition *audition = sweep->audition;
    const char *label = job_shape_label(project->arena, audition->job, audition->shape);

    struct baseline baseline;
    console_live(project->console, label, 0, "checking the reference");
    if (!judge->ops->baseline(judge, project->arena, &baseline, err))
        return false;
    note(project->notes, NOTE_INFO, "%s: judging on %s", label,
         describe_device(project->arena, &baseline.device));
    for (size_t i = 0; i < audition->count; i++)
        audition->judged[i].baseline = baseline;

    console_live(project->console, label, 0, "judging");
    return screen(sweep, judge, err) &&
           (project->arguments->quick || certify(project->arena, audition, judge, err));
}

bool audition_run(const struct project *project, struct audition *audition, struct error *err)
{
    struct sweep sweep = {.project = project, .audition = audition};
    audition->judged = arena_alloc(project->arena, audition->count, sizeof *audition->judged);
    for (size_t i = 0; i < audition->count; i++)
        if (!add_settings(&sweep, i, err))
            return false;

    struct judge *judge = project_judge(project, audition->job, audition->shape, true);
    bool ok = judge_all(&sweep, judge, err);
    judge->ops->close(judge);
    console_hide(project->console);
    return ok;
}
