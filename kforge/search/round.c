#include "search/round.h"

#include "search/rank.h"
#include "search/sweep.h"

/* A sweep goes in waves: wide enough to compile in parallel, and each guided by those before. */
enum { WAVES = 3, NARROWEST_WAVE = 4 };

/* Until a search meets the device, what is cached tells of it and of the reference's time. */
static struct baseline known_baseline(const struct run *run)
{
    const struct winner *incumbent = run->options->incumbent;
    struct baseline baseline = run->journal->baseline;
    if (!run->journal->measured && incumbent) {
        baseline.device = incumbent->device;
        baseline.reference.seconds = incumbent->reference_seconds;
    }
    return baseline;
}

static struct history history_of(const struct run *run)
{
    const struct journal *journal = run->journal;
    const struct search_options *options = run->options;
    struct history history = {
        .kernel = options->kernel,
        .shape = &options->kernel->shapes[options->shape],
        .arch = options->arch,
        .baseline = known_baseline(run),
        .round = (int)journal->round_count + !journal_open_round(journal),
        .unmeasured = !journal->measured && !options->incumbent,
        .folder = journal->folder,
    };
    for (size_t i = 0; i < journal->idea_count; i++)
        APPEND(run->arena, history.ideas, history.idea_count, journal->ideas[i]);
    for (size_t i = 0; i < journal->attempt_count; i++)
        if (journal->attempts[i]->judged)
            APPEND(run->arena, history.attempts, history.attempt_count, journal->attempts[i]);
    return history;
}

static struct attempts beam_of(const struct run *run)
{
    return rank_beam(run->arena, run->journal, (size_t)run->options->effort.beam);
}

bool round_can_sweep(const struct run *run, const char *reasoner)
{
    struct arena *scratch = arena_new();
    bool own = text_equal(reasoner, REASONER_OF_KNOBS);
    bool can = (own || run->options->effort.sweep > 0) &&
               (own ? sweep_pick_own : sweep_pick)(scratch, run->journal, run->names, 1).count;
    arena_free(scratch);
    return can;
}

bool round_open(struct run *run, struct reasoner *reasoner, struct error *err)
{
    struct journal *journal = run->journal;
    struct attempts beam = beam_of(run);
    struct idea_request *requests = arena_alloc(run->arena, beam.count, sizeof *requests);
    for (size_t i = 0; i < beam.count; i++)
        requests[i] = (struct idea_request){
            .parent = beam.items[i],
            .wanted = (size_t)run->options->effort.ideas,
            .partner = i == 0 && beam.items[0] && beam.count > 1 ? beam.items[1] : NULL,
        };
    struct history history = history_of(run);
    if (!reasoner->ops->think(reasoner, run->arena, &history, requests, beam.count, err))
        return false;

    size_t known = journal->idea_count, proposed = 0;
    for (size_t i = 0; i < beam.count; i++)
        proposed += requests[i].count;
    if (!proposed && !round_can_sweep(run, reasoner->name))
        return true;
    if (!record_round(journal, reasoner->name, requests, beam.count, err))
        return false;
    for (size_t i = known; i < journal->idea_count; i++)
        run_report(run, (struct search_progress){.event = SEARCH_IDEA, .idea = journal->ideas[i]});
    return true;
}

static bool implement(struct run *run, struct reasoner *reasoner, struct error *err)
{
    struct journal *journal = run->journal;
    struct draft_request *requests = NULL;
    size_t count = 0, wanted = (size_t)run->options->effort.variants;
    for (size_t i = 0; i < journal->idea_count; i++)
        if (journal->ideas[i]->round == (int)journal->round_count)
            APPEND(run->arena, requests, count,
                   (struct draft_request){.idea = journal->ideas[i], .wanted = wanted});
    struct history history = history_of(run);
    return (!count ||
            reasoner->ops->implement(reasoner, run->arena, &history, requests, count, err)) &&
           record_drafts(journal, requests, count, err);
}

static bool has_attempt(const struct journal *journal, const struct draft *draft)
{
    for (size_t i = 0; i < journal->attempt_count; i++)
        if (journal->attempts[i]->draft == draft)
            return true;
    return false;
}

static bool plan_best_guess(struct run *run, const struct draft *draft, struct error *err)
{
    if (draft->fault)
        return record_unusable(run->journal, draft, "answer", draft->fault, err);
    struct arena *scratch = arena_new();
    struct bindings *settings;
    size_t count;
    struct error why;
    bool ok =
        sweep_settings(scratch, draft->source, run->names, &settings, &count, &why)
            ? record_attempt(run->journal, draft, settings[0], false, err)
            : record_unusable(
                  run->journal, draft, "knobs",
                  text_trim(scratch, arena_printf(scratch, "%s\n%s", why.message, why.quote)), err);
    arena_free(scratch);
    return ok;
}

static bool plan_drafts(struct run *run, struct error *err)
{
    const struct journal *journal = run->journal;
    for (size_t i = 0; i < journal->draft_count; i++)
        if (!has_attempt(journal, journal->drafts[i]) &&
            !plan_best_guess(run, journal->drafts[i], err))
            return false;
    return true;
}

static bool is_pending(const struct attempt *attempt)
{
    return !attempt->judged;
}

static bool is_pending_guess(const struct attempt *attempt)
{
    return !attempt->judged && !attempt->swept;
}

static bool is_uncompiled(const struct attempt *attempt)
{
    return !attempt->judged && !attempt->compiled;
}

static bool is_swept(const struct attempt *attempt)
{
    return attempt->swept;
}

/* Among the open round's attempts. */
static struct attempts attempts_that(const struct run *run, bool (*are)(const struct attempt *))
{
    const struct journal *journal = run->journal;
    struct attempts found = {0};
    for (size_t i = 0; i < journal->attempt_count; i++) {
        const struct attempt *attempt = journal->attempts[i];
        if (attempt->round == (int)journal->round_count && are(attempt))
            APPEND(run->arena, found.items, found.count, attempt);
    }
    return found;
}

/* Judges what is pending or, without the hardware, at least compiles it. */
static bool try_pending(struct run *run, bool paid, struct error *err)
{
    if (!attempts_that(run, is_pending).count)
        return true;
    if (!run_probe(run, err))
        return false;
    if (run->hardware == HARDWARE_ABSENT) {
        struct attempts uncompiled = attempts_that(run, is_uncompiled);
        return !uncompiled.count || run_compile(run, uncompiled, err);
    }
    for (;;) {
        struct attempts guesses = attempts_that(run, is_pending_guess);
        bool owed = paid && guesses.count;
        struct attempts pending = owed ? guesses : attempts_that(run, is_pending);
        if (!pending.count || (owed ? run_is_past_deadline(run) : run_is_out_of_time(run)))
            return true;
        if (!run_screen(run, pending, owed, err))
            return false;
    }
}

static bool has_certificate(const struct attempt *attempt)
{
    return attempt->certified && !attempt->outdated;
}

static bool is_vouched_for(const struct journal *journal, const struct attempt *attempt)
{
    for (size_t i = 0; i < journal->attempt_count && !attempt->draft->rejections; i++)
        if (journal->attempts[i]->draft == attempt->draft && has_certificate(journal->attempts[i]))
            return true;
    return has_certificate(attempt);
}

/* A flaw that only the full checks find would otherwise pass to every child, and sink them all in
 * the finals. One setting stands for its draft. */
static bool audit_beam(struct run *run, const struct reasoner *reasoner, struct error *err)
{
    while (reasoner && reasoner->costly && !run_is_out_of_time(run)) {
        struct attempts beam = beam_of(run), unchecked = {0};
        for (size_t i = 0; i < beam.count; i++)
            if (beam.items[i] && !is_vouched_for(run->journal, beam.items[i]))
                APPEND(run->arena, unchecked.items, unchecked.count, beam.items[i]);
        if (unchecked.count && !run_probe(run, err))
            return false;
        if (!unchecked.count || run->hardware == HARDWARE_ABSENT)
            break;
        struct heat heat;
        if (!run_certify(run, unchecked, &heat, err) || !record_audit(run->journal, &heat, err))
            return false;
    }
    return true;
}

static int repairs_behind(const struct draft *draft)
{
    return draft->mends ? 1 + repairs_behind(draft->mends->draft) : 0;
}

/* The failure to send back, if nothing is left of the draft. */
static const struct attempt *failure_of(const struct journal *journal, const struct draft *draft)
{
    const struct attempt *failure = NULL;
    for (size_t i = 0; i < journal->attempt_count; i++) {
        const struct attempt *attempt = journal->attempts[i];
        if (attempt->draft != draft)
            continue;
        bool passed = attempt->verdict.outcome == OUTCOME_PASSED;
        if (!attempt->judged || (passed && !attempt->duplicate && !rank_is_discredited(draft)))
            return NULL;
        /* A rejection says more than a setting that did not compile. */
        if (!passed && (!failure || attempt->verdict.outcome > failure->verdict.outcome))
            failure = attempt;
    }
    return failure;
}

/* Failures that a visit to the hardware found wait for the next round, which saves a visit. */
static size_t list_repairs(const struct run *run, const struct reasoner *reasoner,
                           struct draft_request **requests)
{
    const struct journal *journal = run->journal;
    size_t count = 0;
    if (!reasoner || !reasoner->ops->repair || journal_open_round(journal)->visited ||
        run_is_out_of_time(run))
        return 0;
    for (size_t i = 0; i < journal->draft_count; i++) {
        const struct draft *draft = journal->drafts[i];
        const struct attempt *failed = failure_of(journal, draft);
        if (failed && !draft->sent_back && repairs_behind(draft) < run->options->repairs &&
            text_equal(draft->idea->reasoner, reasoner->name))
            APPEND(run->arena, *requests, count,
                   (struct draft_request){.idea = draft->idea, .wanted = 1, .failed = failed});
    }
    return count;
}

static bool try_and_repair(struct run *run, struct reasoner *reasoner, struct error *err)
{
    for (;;) {
        if (!plan_drafts(run, err) || !try_pending(run, !reasoner || reasoner->costly, err) ||
            !audit_beam(run, reasoner, err))
            return false;
        struct draft_request *requests = NULL;
        size_t count = list_repairs(run, reasoner, &requests);
        if (!count)
            return !attempts_that(run, is_pending).count || run_need_hardware(run, err);
        struct history history = history_of(run);
        if (!reasoner->ops->repair(reasoner, run->arena, &history, requests, count, err) ||
            !record_drafts(run->journal, requests, count, err))
            return false;
    }
}

/* The open round's settings, with those that a climbing reasoner has left over. */
static size_t sweep_allowance(const struct run *run, const struct reasoner *reasoner)
{
    const struct journal *journal = run->journal;
    size_t each = (size_t)run->options->effort.sweep, used = 0;
    if (!reasoner || !reasoner->climbs)
        return each;
    int rounds = journal_rounds_of(journal, reasoner->name), open = (int)journal->round_count;
    for (size_t i = 0; i < journal->attempt_count; i++) {
        const struct attempt *attempt = journal->attempts[i];
        used += attempt->swept && attempt->round > open - rounds && attempt->round < open;
    }
    size_t earned = each * (size_t)rounds;
    return used < earned ? earned - used : 0;
}

/* Tuning a draft is wasted if the next round replaces it. */
static bool is_climbing(const struct run *run, const struct reasoner *reasoner)
{
    return reasoner && reasoner->climbs && !attempts_that(run, is_swept).count &&
           journal_rounds_of(run->journal, reasoner->name) < run->options->effort.rounds &&
           rank_has_gained(run->journal);
}

static struct picks pick_wave(struct arena *arena, const struct run *run, size_t allowed)
{
    if (text_equal(journal_open_round(run->journal)->reasoner, REASONER_OF_KNOBS)) {
        size_t jobs = (size_t)run->options->jobs;
        return sweep_pick_own(arena, run->journal, run->names,
                              jobs < NARROWEST_WAVE ? NARROWEST_WAVE : jobs);
    }
    size_t used = attempts_that(run, is_swept).count;
    size_t left = used < allowed ? allowed - used : 0, width = (allowed + WAVES - 1) / WAVES;
    width = width < NARROWEST_WAVE ? NARROWEST_WAVE : width;
    return sweep_pick(arena, run->journal, run->names, left < width ? left : width);
}

static bool plan_wave(struct run *run, size_t allowed, struct error *err)
{
    struct arena *scratch = arena_new();
    struct picks picks = pick_wave(scratch, run, allowed);
    bool ok = true;
    for (size_t i = 0; ok && i < picks.count; i++)
        ok = record_attempt(run->journal, picks.items[i].draft, picks.items[i].setting, true, err);
    arena_free(scratch);
    return ok;
}

static bool sweep(struct run *run, const struct reasoner *reasoner, struct error *err)
{
    size_t allowed = is_climbing(run, reasoner) ? 0 : sweep_allowance(run, reasoner);
    while (!run_is_out_of_time(run)) {
        size_t planned = run->journal->attempt_count;
        if (!plan_wave(run, allowed, err))
            return false;
        if (run->journal->attempt_count == planned)
            break;
        if (!try_pending(run, false, err))
            return false;
    }
    return true;
}

bool round_finish(struct run *run, struct reasoner *reasoner, struct error *err)
{
    struct journal *journal = run->journal;
    bool unwritten = reasoner && !journal_open_round(journal)->implemented;
    if (unwritten && !run_is_out_of_time(run) && !implement(run, reasoner, err))
        return false;
    if (!try_and_repair(run, reasoner, err) || !run_probe(run, err))
        return false;
    /* A sweep alone is not worth waiting for the hardware: the next round's takes it up. */
    if (run->hardware == HARDWARE_PRESENT &&
        (!sweep(run, reasoner, err) || !audit_beam(run, reasoner, err)))
        return false;
    return record_close(journal, rank_has_gained(journal), err);
}
