#include "search/search.h"

#include "base/file.h"
#include "search/playoff.h"
#include "search/rank.h"
#include "search/round.h"

#include <errno.h>
#include <string.h>

enum { USUAL_PATIENCE = 2 };

/* Shares of the device's copy rate. A kernel that only reads can pass 1 a little; one that passes
 * it by more is not bound by that memory. */
static const double NEAR_LIMIT = 0.97, BEYOND_LIMIT = 1.25;

/* A processor's caches may hold any less, and then the copy rate is no limit. */
static const double LARGEST_CPU_CACHE = 256e6;

static bool is_near_limit(const struct run *run)
{
    const struct verdict *best = rank_best(run->journal);
    double share = best->profile.bandwidth_share, traffic = best->profile.bandwidth * best->seconds;
    return run->journal->round_count && share >= NEAR_LIMIT && share <= BEYOND_LIMIT &&
           (run->options->arch.gpu || traffic > LARGEST_CPU_CACHE);
}

static int flat_rounds_of(const struct journal *journal, const struct reasoner *reasoner)
{
    int count = 0;
    for (size_t i = 0; i < journal->round_count; i++)
        if (text_equal(journal->rounds[i].reasoner, reasoner->name))
            count = journal->rounds[i].gained ? 0 : count + 1;
    return count;
}

static const char *reason_to_stop(const struct run *run, const struct reasoner *reasoner)
{
    int patience = run->options->patience ? run->options->patience : USUAL_PATIENCE;
    if (journal_rounds_of(run->journal, reasoner->name) >= run->options->effort.rounds)
        return "its rounds are done";
    if (is_near_limit(run))
        return "the best is at the limit of the memory's bandwidth";
    if (flat_rounds_of(run->journal, reasoner) >= patience)
        return "its last rounds gained nothing";
    return run_is_out_of_time(run) ? "its time is spent" : NULL;
}

static bool is_cut_short(const struct run *run)
{
    return run_is_past_deadline(run) && !run_has_judged(run);
}

static bool end_turn(struct run *run, const struct reasoner *reasoner, const char *why,
                     struct error *err)
{
    note(run->options->notes, NOTE_DETAIL, "%s: the %s reasoner stops: %s",
         run->options->kernel->name, reasoner->name, why);
    return record_end(run->journal, reasoner->name, why, err);
}

/* Finishes the open round, or opens one, or ends the reasoner's turn. */
static bool advance(struct run *run, struct reasoner *reasoner, struct error *err)
{
    struct journal *journal = run->journal;
    const struct round *round = journal_open_round(journal);
    if (round)
        return round_finish(run, text_equal(round->reasoner, reasoner->name) ? reasoner : NULL,
                            err);
    if (!journal->measured && !(reasoner->costly ? run_probe : run_need_hardware)(run, err))
        return false;
    if (is_cut_short(run))
        return true;

    const char *why = reason_to_stop(run, reasoner);
    if (why)
        return end_turn(run, reasoner, why, err);
    return round_open(run, reasoner, err) &&
           (journal_open_round(journal) || end_turn(run, reasoner, "it has no more ideas", err));
}

/* The reference's own knobs get whatever time the other reasoners have left. */
static bool return_to_knobs(struct run *run, struct error *err)
{
    if (run_is_out_of_time(run) || !round_can_sweep(run, REASONER_OF_KNOBS))
        return true;
    return run_need_hardware(run, err) &&
           record_round(run->journal, REASONER_OF_KNOBS, NULL, 0, err) &&
           round_finish(run, NULL, err);
}

static bool take_turns(struct run *run, struct error *err)
{
    const struct search_options *options = run->options;
    struct journal *journal = run->journal;
    for (size_t i = 0; i < options->reasoner_count; i++) {
        struct reasoner *reasoner = options->reasoners[i];
        /* Each may use its even share of the time, and what those before it left. */
        run->time_limit =
            options->effort.max_time * (double)(i + 1) / (double)options->reasoner_count;
        while (!strings_has(journal->finished, reasoner->name) && !is_cut_short(run))
            if (!advance(run, reasoner, err))
                return false;
    }
    if (is_cut_short(run))
        return true;
    return (!journal_open_round(journal) || round_finish(run, NULL, err)) &&
           return_to_knobs(run, err);
}

static const struct attempt *find_seed(const struct journal *journal, const char *source)
{
    for (size_t i = 0; i < journal->attempt_count; i++)
        if (attempt_is_seed(journal->attempts[i]) &&
            text_equal(journal->attempts[i]->draft->source, source))
            return journal->attempts[i];
    return NULL;
}

static bool seat_incumbent(struct run *run, struct error *err)
{
    const struct winner *incumbent = run->options->incumbent;
    if (!incumbent || !incumbent->source)
        return true;
    if (!find_seed(run->journal, incumbent->source) && !record_seed(run->journal, incumbent, err))
        return false;
    run->incumbent = find_seed(run->journal, incumbent->source);
    return true;
}

static bool open_journal(struct run *run, struct error *err)
{
    const struct search_options *options = run->options;
    const struct kernel *kernel = options->kernel;
    const char *shape = shape_text(run->arena, kernel, &kernel->shapes[options->shape]);
    struct journal *journal =
        journal_read(run->arena, journal_current(run->arena, options->journal), err);
    run->journal = journal;
    if (!journal ||
        (!journal->name && !record_search(journal, kernel, options->arch.name, shape, err)))
        return false;
    if (!text_equal(journal->key, kernel->key.hex) ||
        !text_equal(journal->arch, options->arch.name) || !text_equal(journal->shape, shape))
        return error_set(err,
                         "%s is the journal of another search (%s for %s, key %s); move it away",
                         journal->folder, journal->name, journal->arch, journal->key);
    journal_excuse(journal, options->judge->queued);
    return true;
}

static void keep_incumbent(const struct run *run, struct search_result *result)
{
    const struct baseline *baseline = &run->journal->baseline;
    struct winner reference = {.verdict = baseline->reference,
                               .reference_seconds = baseline->reference.seconds,
                               .device = baseline->device,
                               .judge_version = JUDGE_VERSION};
    result->winner = run->options->incumbent ? *run->options->incumbent : reference;
    result->cut_short = true;
}

static bool is_barren(const struct journal *journal)
{
    for (size_t i = 0; i < journal->attempt_count; i++)
        if (journal->attempts[i]->judged && journal->attempts[i]->verdict.outcome == OUTCOME_PASSED)
            return false;
    return true;
}

bool search_run(struct arena *arena, const struct search_options *options,
                struct search_result *result, struct error *err)
{
    const struct kernel *kernel = options->kernel;
    struct run run = {
        .arena = arena,
        .options = options,
        .names = shape_bindings(arena, kernel, &kernel->shapes[options->shape]),
    };
    *result = (struct search_result){0};
    bool ok = open_journal(&run, err) && seat_incumbent(&run, err) &&
              (run.journal->heat_count || take_turns(&run, err));
    if (ok && !run.journal->heat_count && is_cut_short(&run))
        keep_incumbent(&run, result);
    else
        ok = ok && playoff_run(&run, result, err);
    result->trials = run.trials;
    result->barren = ok && is_barren(run.journal);
    return ok;
}

bool search_retire(const char *journal, struct error *err)
{
    struct arena *arena = arena_new();
    const char *current = journal_current(arena, journal), *past = NULL;
    for (int number = 1; !past || file_exists(past); number++)
        past = path_join(arena, journal, arena_printf(arena, "%04d", number));
    bool ok = rename(current, past) == 0 || errno == ENOENT ||
              error_set(err, "cannot rename %s: %s", current, strerror(errno));
    arena_free(arena);
    return ok;
}
