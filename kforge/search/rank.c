#include "search/rank.h"

#include <stdlib.h>

enum { MOST_REJECTIONS = 2 };

bool rank_is_discredited(const struct draft *draft)
{
    return draft->rejections >= MOST_REJECTIONS;
}

bool rank_has_passed(const struct attempt *attempt)
{
    return attempt->judged && attempt->verdict.outcome == OUTCOME_PASSED &&
           !rank_is_discredited(attempt->draft);
}

double rank_speedup(const struct attempt *attempt)
{
    return attempt->verdict.seconds > 0 ? attempt->reference_seconds / attempt->verdict.seconds : 0;
}

const struct attempt *rank_outcome(struct attempts attempts, const struct idea *idea)
{
    const struct attempt *pass = NULL, *failure = NULL;
    for (size_t i = 0; i < attempts.count; i++) {
        const struct attempt *attempt = attempts.items[i];
        const struct verdict *verdict = &attempt->verdict;
        if (attempt->idea != idea || !attempt->judged)
            continue;
        if (rank_has_passed(attempt) && (!pass || verdict->seconds < pass->verdict.seconds))
            pass = attempt;
        if (verdict->outcome != OUTCOME_PASSED &&
            (!failure || verdict->outcome >= failure->verdict.outcome))
            failure = attempt;
    }
    return pass ? pass : failure;
}

bool rank_is_timed(const struct journal *journal, const struct attempt *attempt)
{
    return rank_has_passed(attempt) &&
           (!journal->measured || text_equal(attempt->device, journal->baseline.device.name));
}

static bool is_ranked(const struct journal *journal, const struct attempt *attempt)
{
    return rank_is_timed(journal, attempt) && !attempt->duplicate;
}

static int compare_attempts(const void *left, const void *right)
{
    const struct attempt *a = *(const struct attempt *const *)left;
    const struct attempt *b = *(const struct attempt *const *)right;
    if (a->verdict.seconds != b->verdict.seconds)
        return a->verdict.seconds < b->verdict.seconds ? -1 : 1;
    return (a->id > b->id) - (a->id < b->id);
}

struct attempts rank_all(struct arena *arena, const struct journal *journal)
{
    struct attempts ranked = {0};
    for (size_t i = 0; i < journal->attempt_count; i++)
        if (is_ranked(journal, journal->attempts[i]))
            APPEND(arena, ranked.items, ranked.count, journal->attempts[i]);
    if (ranked.count)
        qsort(ranked.items, ranked.count, sizeof(const struct attempt *), compare_attempts);
    return ranked;
}

static const struct attempt *leader_until(const struct journal *journal, int last_round)
{
    const struct attempt *leader = NULL;
    for (size_t i = 0; i < journal->attempt_count; i++) {
        const struct attempt *attempt = journal->attempts[i];
        if (attempt->round <= last_round && is_ranked(journal, attempt) &&
            (!leader || attempt->verdict.seconds < leader->verdict.seconds))
            leader = attempt;
    }
    return leader;
}

static bool leads_reference(const struct journal *journal, const struct attempt *attempt)
{
    return !journal->measured || attempt->verdict.seconds < journal->baseline.reference.seconds;
}

static const struct verdict *best_until(const struct journal *journal, int last_round)
{
    const struct attempt *leader = leader_until(journal, last_round);
    return leader && leads_reference(journal, leader) ? &leader->verdict
                                                      : &journal->baseline.reference;
}

const struct verdict *rank_best(const struct journal *journal)
{
    return best_until(journal, (int)journal->round_count);
}

static bool has_idea(struct attempts beam, const struct idea *idea)
{
    for (size_t i = 0; i < beam.count; i++)
        if (beam.items[i] && beam.items[i]->idea == idea)
            return true;
    return false;
}

struct attempts rank_beam(struct arena *arena, const struct journal *journal, size_t width)
{
    struct attempts ranked = rank_all(arena, journal), beam = {0};
    bool has_reference = false;
    for (size_t i = 0; i <= ranked.count; i++) {
        const struct attempt *attempt = i < ranked.count ? ranked.items[i] : NULL;
        if (!has_reference && beam.count < width &&
            (!attempt || !leads_reference(journal, attempt))) {
            APPEND(arena, beam.items, beam.count, NULL);
            has_reference = true;
        }
        if (attempt && beam.count < width && !has_idea(beam, attempt->idea))
            APPEND(arena, beam.items, beam.count, attempt);
    }
    return beam;
}

bool rank_has_gained(const struct journal *journal)
{
    return verdict_beats(rank_best(journal), best_until(journal, (int)journal->round_count - 1));
}
