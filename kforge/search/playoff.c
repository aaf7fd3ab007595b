#include "search/playoff.h"

#include "kernel/knobs.h"
#include "search/lineage.h"
#include "search/rank.h"

enum { USUAL_FINALISTS = 3, NEW_FROM_A_DRAFT = 2 };

/* Heats under another judge, or beside another incumbent, decide nothing. */
static bool heat_counts(const struct run *run, const struct heat *heat)
{
    return heat->judge_version == JUDGE_VERSION && heat->incumbent == run->incumbent;
}

static const struct heat *last_heat(const struct run *run)
{
    const struct journal *journal = run->journal;
    const struct heat *last = journal->heat_count ? &journal->heats[journal->heat_count - 1] : NULL;
    return last && heat_counts(run, last) ? last : NULL;
}

static bool has_run(const struct run *run, const struct attempt *attempt)
{
    for (size_t i = 0; i < run->journal->heat_count; i++) {
        const struct heat *heat = &run->journal->heats[i];
        for (size_t j = 0; j < heat->count && heat_counts(run, heat); j++)
            if (heat->entrants[j] == attempt)
                return true;
    }
    return false;
}

static bool is_sound(const struct attempt *attempt)
{
    return attempt->certified && !rank_is_discredited(attempt->draft);
}

/* The place in the heat of the fastest sound entrant but the incumbent; `count` if there is none.
 */
static size_t champion_of(const struct heat *heat)
{
    size_t champion = heat->count;
    for (size_t i = 0; i < heat->count; i++)
        if (heat->entrants[i] != heat->incumbent && is_sound(heat->entrants[i]) &&
            heat->verdicts[i].outcome == OUTCOME_PASSED &&
            (champion == heat->count ||
             heat->verdicts[i].seconds < heat->verdicts[champion].seconds))
            champion = i;
    return champion;
}

static size_t count_of_draft(struct attempts attempts, const struct draft *draft)
{
    size_t count = 0;
    for (size_t i = 0; i < attempts.count; i++)
        count += attempts.items[i]->draft == draft;
    return count;
}

/* The fastest that have not run, down to the first that has run and passed. */
static struct attempts next_challengers(const struct run *run)
{
    const struct journal *journal = run->journal;
    struct attempts ranked = rank_all(run->arena, journal), next = {0};
    size_t most = run->options->finalists ? (size_t)run->options->finalists : USUAL_FINALISTS;
    for (size_t i = 0; i < ranked.count && next.count < most; i++) {
        const struct attempt *attempt = ranked.items[i];
        if (attempt_is_seed(attempt))
            continue;
        if (has_run(run, attempt) ||
            attempt->verdict.seconds >= journal->baseline.reference.seconds)
            break;
        if (count_of_draft(next, attempt->draft) < NEW_FROM_A_DRAFT)
            APPEND(run->arena, next.items, next.count, attempt);
    }
    return next;
}

static bool hold_heat(struct run *run, struct error *err)
{
    const struct heat *last = last_heat(run);
    struct attempts entrants = {0}, challengers = next_challengers(run);
    if (run->incumbent && is_sound(run->incumbent))
        APPEND(run->arena, entrants.items, entrants.count, run->incumbent);
    if (last && champion_of(last) < last->count)
        APPEND(run->arena, entrants.items, entrants.count, last->entrants[champion_of(last)]);
    for (size_t i = 0; i < challengers.count; i++)
        APPEND(run->arena, entrants.items, entrants.count, challengers.items[i]);

    struct heat heat = {.baseline = run->journal->baseline};
    run_report(run, (struct search_progress){.event = SEARCH_FINALS});
    if (entrants.count && !run_certify(run, entrants, &heat, err))
        return false;
    heat.incumbent = run->incumbent;
    return record_finals(run->journal, &heat, err);
}

/* The winner's place in the heat; `count` for the reference. */
static size_t winner_of(const struct heat *heat)
{
    const struct verdict *reference = &heat->baseline.reference;
    bool defended = heat->count && heat->entrants[0] == heat->incumbent &&
                    is_sound(heat->incumbent) && !verdict_beats(reference, &heat->verdicts[0]);
    size_t champion = champion_of(heat);
    if (champion < heat->count && verdict_beats(&heat->verdicts[champion], reference) &&
        (!defended || verdict_beats(&heat->verdicts[champion], &heat->verdicts[0])))
        return champion;
    return defended ? 0 : heat->count;
}

static void announce(const struct run *run, const struct heat *heat, struct search_result *result)
{
    struct winner *winner = &result->winner;
    *winner = (struct winner){
        .verdict = heat->baseline.reference,
        .reference_seconds = heat->baseline.reference.seconds,
        .device = heat->baseline.device,
        .judge_version = heat->judge_version,
    };
    size_t place = winner_of(heat);
    if (place == heat->count)
        return;
    const struct attempt *attempt = heat->entrants[place];
    winner->source = knobs_apply(run->arena, attempt->draft->source, attempt->setting);
    winner->verdict = heat->verdicts[place];
    lineage_trace(run->arena, attempt, run->options->incumbent, winner);
    result->improved = attempt != heat->incumbent;
    if (result->improved)
        winner->trail[winner->trail_length - 1].seconds = winner->verdict.seconds;
}

bool playoff_run(struct run *run, struct search_result *result, struct error *err)
{
    while (!last_heat(run) || next_challengers(run).count) {
        /* Taking the baseline can change the ranking, so it comes before the choice of entrants. */
        bool contested = run->incumbent || next_challengers(run).count;
        if (((contested || !run->journal->measured) && !run_need_hardware(run, err)) ||
            !hold_heat(run, err))
            return false;
    }
    announce(run, last_heat(run), result);
    return true;
}
