#include "search/run.h"

#include "base/host.h"
#include "kernel/knobs.h"
#include "search/rank.h"

#include <math.h>

enum { CARRIED_TO_ANOTHER_DEVICE = 4 };

void run_report(const struct run *run, struct search_progress progress)
{
    const struct search_options *options = run->options;
    const struct journal *journal = run->journal;
    if (!options->report)
        return;
    double left = options->effort.max_time - journal_elapsed(journal);
    if (options->deadline)
        left = fmin(left, options->deadline - host_now());
    progress.round = (int)journal->round_count;
    progress.reference_seconds = journal->baseline.reference.seconds;
    progress.best_seconds = rank_best(journal)->seconds;
    progress.seconds_left = fmax(left, 0);
    options->report(options->context, &progress);
}

bool run_has_judged(const struct run *run)
{
    for (size_t i = 0; i < run->journal->attempt_count; i++)
        if (run->journal->attempts[i]->judged && !attempt_is_seed(run->journal->attempts[i]))
            return true;
    return false;
}

bool run_is_past_deadline(const struct run *run)
{
    return run->options->deadline && host_now() >= run->options->deadline;
}

bool run_is_out_of_time(const struct run *run)
{
    return run_is_past_deadline(run) ||
           (journal_elapsed(run->journal) >= run->time_limit && run_has_judged(run));
}

/* Times from two kinds of device cannot be ranked together, so the leaders are timed again. */
static bool adopt_baseline(struct run *run, struct error *err)
{
    struct journal *journal = run->journal;
    const char *device = run->baseline.device.name;
    if (journal->measured && text_equal(journal->baseline.device.name, device))
        return true;

    struct attempts leaders = rank_beam(run->arena, journal, CARRIED_TO_ANOTHER_DEVICE);
    struct attempts again = {0};
    for (size_t i = 0; i < leaders.count; i++)
        if (leaders.items[i] && !text_equal(leaders.items[i]->device, device))
            APPEND(run->arena, again.items, again.count, leaders.items[i]);
    return record_baseline(journal, &run->baseline, again, err);
}

static bool time_again(struct run *run, struct error *err)
{
    const struct journal *journal = run->journal;
    struct attempts pending = {0};
    for (size_t i = 0; i < journal->attempt_count; i++)
        if (journal->attempts[i]->again && !journal->attempts[i]->judged)
            APPEND(run->arena, pending.items, pending.count, journal->attempts[i]);
    return !pending.count || run_screen(run, pending, true, err);
}

bool run_probe(struct run *run, struct error *err)
{
    struct judge *judge = run->options->judge;
    if (run->hardware != HARDWARE_UNKNOWN)
        return true;
    run_report(run, (struct search_progress){.event = SEARCH_BASELINE});
    if (judge->ops->baseline(judge, run->arena, &run->baseline, err)) {
        run->hardware = HARDWARE_PRESENT;
        if (!adopt_baseline(run, err))
            return false;
        run_report(run, (struct search_progress){.event = SEARCH_BASELINE});
        return time_again(run, err);
    }
    run->hardware = HARDWARE_ABSENT;
    run->absence = *err;
    return err->status == STATUS_WAITING;
}

bool run_need_hardware(struct run *run, struct error *err)
{
    if (!run_probe(run, err))
        return false;
    if (run->hardware == HARDWARE_ABSENT)
        *err = run->absence;
    return run->hardware == HARDWARE_PRESENT;
}

static struct strings sources_of(struct arena *arena, struct attempts attempts)
{
    struct strings sources = {0};
    for (size_t i = 0; i < attempts.count; i++)
        strings_add(
            arena, &sources,
            knobs_apply(arena, attempts.items[i]->draft->source, attempts.items[i]->setting));
    return sources;
}

static bool take_verdict(struct run *run, const struct attempt *attempt,
                         const struct verdict *verdict, struct error *err)
{
    if (!record_verdict(run->journal, attempt, verdict, err))
        return false;
    run->trials++;
    run_report(run, (struct search_progress){
                        .event = SEARCH_VERDICT, .idea = attempt->idea, .attempt = attempt});
    return true;
}

struct screening {
    struct run *run;
    struct attempts attempts;
    bool paid;
    size_t heard;
    bool stopped, recorded;
    struct error *err;
};

static void report_next(const struct screening *screening)
{
    for (size_t i = 0; i < screening->attempts.count; i++) {
        const struct attempt *attempt = screening->attempts.items[i];
        if (!attempt->judged) {
            run_report(screening->run,
                       (struct search_progress){.event = SEARCH_TRYING, .idea = attempt->idea});
            return;
        }
    }
}

static bool hear(void *context, size_t index, const struct verdict *verdict)
{
    struct screening *screening = context;
    struct run *run = screening->run;
    screening->heard++;
    screening->recorded = screening->recorded && take_verdict(run, screening->attempts.items[index],
                                                              verdict, screening->err);
    screening->stopped = !screening->recorded ||
                         (screening->paid ? run_is_past_deadline(run) : run_is_out_of_time(run));
    if (!screening->stopped)
        report_next(screening);
    return !screening->stopped;
}

bool run_screen(struct run *run, struct attempts attempts, bool paid, struct error *err)
{
    struct judge *judge = run->options->judge;
    struct error unrecorded;
    struct screening screening = {
        .run = run, .attempts = attempts, .paid = paid, .recorded = true, .err = &unrecorded};
    report_next(&screening);
    bool ok = judge->ops->screen(judge, run->arena, sources_of(run->arena, attempts),
                                 (struct verdict_sink){hear, &screening}, err);
    if (screening.stopped) {
        if (!screening.recorded)
            *err = unrecorded;
        return screening.recorded;
    }
    return ok && (screening.heard || error_set(err, "the judge gave no verdict"));
}

bool run_compile(struct run *run, struct attempts attempts, struct error *err)
{
    struct judge *judge = run->options->judge;
    struct verdict *verdicts = arena_alloc(run->arena, attempts.count, sizeof *verdicts);
    bool ok =
        judge->ops->compile(judge, run->arena, sources_of(run->arena, attempts), verdicts, err);
    for (size_t i = 0; ok && i < attempts.count; i++)
        ok = verdicts[i].outcome == OUTCOME_PASSED
                 ? record_compiled(run->journal, attempts.items[i], err)
                 : take_verdict(run, attempts.items[i], &verdicts[i], err);
    return ok;
}

bool run_certify(struct run *run, struct attempts entrants, struct heat *heat, struct error *err)
{
    struct judge *judge = run->options->judge;
    if (!run_need_hardware(run, err))
        return false;
    *heat = (struct heat){
        .entrants = entrants.items,
        .verdicts = arena_alloc(run->arena, entrants.count, sizeof *heat->verdicts),
        .count = entrants.count,
        .baseline = run->baseline,
    };
    return judge->ops->certify(judge, run->arena, sources_of(run->arena, entrants), heat->verdicts,
                               &heat->baseline.reference, err);
}
