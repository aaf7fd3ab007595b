#include "search/sweep.h"

#include "kernel/knobs.h"
#include "search/rank.h"
#include "search/surrogate.h"
#include "source/names.h"

#include <math.h>

enum { TRIES_WITHOUT_A_PASS = 3, OWN_TRIES_WITHOUT_A_PASS = 48 };

/* What giving a knob another value is expected to add to the logarithm of the time. */
static const double COST_UNTRIED = 0.02;
static const double COST_TRIED = 0.04;  /* on top of its measured effect */
static const double COST_PICKED = 0.15; /* its effect is about to be measured */
static const double COST_FAILED = 0.5;

struct trial {
    struct bindings setting;
    enum { TRIAL_PICKED, TRIAL_FAILED, TRIAL_TIMED } state;
    double seconds;
};

/* One draft's part in a sweep. */
struct lane {
    const struct draft *draft;
    struct trial *trials;
    size_t trial_count;
    struct trial best; /* the fastest, or failing that the first */
    bool closed;
    struct bindings *settings; /* listed once the lane is first picked */
    size_t setting_count;
};

bool sweep_settings(struct arena *arena, const char *source, struct bindings names,
                    struct bindings **settings, size_t *count, struct error *err)
{
    struct knobs knobs;
    return knobs_parse(arena, source, "candidate", &knobs, err) &&
           knobs_expand(arena, &knobs, names, settings, count, err) &&
           (*count || error_set(err, "no setting of the knobs meets the 'require' lines"));
}

/* Whether the two agree on every knob but `except`, which may be past the last. */
static bool agree(struct bindings a, struct bindings b, size_t except)
{
    for (size_t i = 0; i < a.count; i++)
        if (i != except && a.items[i].value != b.items[i].value)
            return false;
    return true;
}

static bool was_tried(const struct lane *lane, struct bindings setting)
{
    for (size_t i = 0; i < lane->trial_count; i++)
        if (agree(lane->trials[i].setting, setting, setting.count))
            return true;
    return false;
}

/* The mean effect of the value, against the best trial's, among trials that differ in nothing else.
 * NAN if there is no such pair. */
static double paired_effect(const struct lane *lane, size_t knob, long long value)
{
    double sum = 0;
    int pairs = 0;
    const struct trial *end = lane->trials + lane->trial_count;
    for (const struct trial *a = lane->trials; a < end; a++) {
        if (a->state != TRIAL_TIMED || a->setting.items[knob].value != value)
            continue;
        for (const struct trial *b = lane->trials; b < end; b++) {
            if (b->state == TRIAL_TIMED && agree(a->setting, b->setting, knob) &&
                b->setting.items[knob].value == lane->best.setting.items[knob].value) {
                sum += log(a->seconds / b->seconds);
                pairs++;
            }
        }
    }
    return pairs ? sum / pairs : NAN;
}

static double cost_of_value(const struct lane *lane, size_t knob, long long value)
{
    double fastest = INFINITY;
    bool picked = false, failed = false;
    for (size_t i = 0; i < lane->trial_count; i++) {
        const struct trial *trial = &lane->trials[i];
        if (trial->setting.items[knob].value != value)
            continue;
        picked = picked || trial->state == TRIAL_PICKED;
        failed = failed || trial->state == TRIAL_FAILED;
        if (trial->state == TRIAL_TIMED)
            fastest = fmin(fastest, trial->seconds);
    }
    if (isinf(fastest))
        return failed ? COST_FAILED : picked ? COST_PICKED : COST_UNTRIED;
    double effect = paired_effect(lane, knob, value);
    return COST_TRIED + (isnan(effect) ? log(fastest / lane->best.seconds) : effect);
}

/* The costs of one knob's values, worked out once each. */
struct costs {
    struct cost {
        long long value;
        double cost;
    } * items;
    size_t count;
};

static double cost_of_change(struct arena *arena, const struct lane *lane, struct costs *known,
                             size_t knob, long long value)
{
    if (value == lane->best.setting.items[knob].value)
        return 0;
    for (size_t i = 0; i < known->count; i++)
        if (known->items[i].value == value)
            return known->items[i].cost;
    double cost = cost_of_value(lane, knob, value);
    APPEND(arena, known->items, known->count, (struct cost){value, cost});
    return cost;
}

/* The untried setting that should be fastest if the knobs' effects multiply. NULL if none is left.
 */
static const struct bindings *most_promising(struct arena *arena, const struct lane *lane)
{
    size_t knob_count = lane->best.setting.count;
    struct costs *known = arena_alloc(arena, knob_count, sizeof *known);
    const struct bindings *choice = NULL;
    double least = INFINITY;
    for (size_t i = 0; i < lane->setting_count && lane->settings[i].count == knob_count; i++) {
        const struct bindings *setting = &lane->settings[i];
        double cost = 0;
        for (size_t knob = 0; knob < knob_count; knob++)
            cost += cost_of_change(arena, lane, &known[knob], knob, setting->items[knob].value);
        if (cost < least && !was_tried(lane, *setting)) {
            least = cost;
            choice = setting;
        }
    }
    return choice;
}

/* Another setting may fit the compiler or the device, but will not mend a wrong result. */
static bool may_be_the_setting(enum outcome outcome)
{
    return outcome == OUTCOME_NO_COMPILE || outcome == OUTCOME_DECLINED ||
           outcome == OUTCOME_CRASHED;
}

static struct lane lane_of(struct arena *arena, const struct journal *journal,
                           const struct draft *draft)
{
    struct lane lane = {.draft = draft};
    bool hopeless = draft->sent_back || draft->rejections;
    for (size_t i = 0; i < journal->attempt_count; i++) {
        const struct attempt *attempt = journal->attempts[i];
        bool timed = rank_is_timed(journal, attempt) && attempt->verdict.seconds > 0;
        if (attempt->draft != draft || (attempt->verdict.outcome == OUTCOME_PASSED && !timed) ||
            (lane.trial_count && attempt->setting.count != lane.best.setting.count))
            continue;
        struct trial trial = {attempt->setting, timed ? TRIAL_TIMED : TRIAL_FAILED,
                              timed ? attempt->verdict.seconds : INFINITY};
        if (!lane.trial_count || trial.seconds < lane.best.seconds)
            lane.best = trial;
        APPEND(arena, lane.trials, lane.trial_count, trial);
        hopeless = hopeless || (!timed && !may_be_the_setting(attempt->verdict.outcome));
    }
    lane.closed = !lane.best.setting.count || (hopeless && lane.best.state != TRIAL_TIMED);
    return lane;
}

/* The time that tuning might bring the draft down to: half of its first, less and less as it is
 * explored. */
static double hope(const struct lane *lane, double best_seconds)
{
    bool timed = lane->best.state == TRIAL_TIMED;
    if (lane->closed || (!timed && lane->trial_count >= TRIES_WITHOUT_A_PASS))
        return INFINITY;
    double seconds = timed ? lane->best.seconds : 1.6 * best_seconds;
    return seconds * (1 - 0.5 / sqrt((double)lane->trial_count));
}

/* NULL once no draft can hope to come near the best. */
static struct lane *most_hopeful(struct lane *lanes, size_t count, double best_seconds)
{
    struct lane *choice = NULL;
    double least = 1.25 * best_seconds;
    for (size_t i = 0; i < count; i++) {
        if (hope(&lanes[i], best_seconds) < least) {
            least = hope(&lanes[i], best_seconds);
            choice = &lanes[i];
        }
    }
    return choice;
}

bool sweep_is_own(const struct idea *idea)
{
    return idea->round && text_equal(idea->reasoner, REASONER_OF_KNOBS);
}

struct picks sweep_pick(struct arena *arena, const struct journal *journal, struct bindings names,
                        size_t wanted)
{
    struct lane *lanes = arena_alloc(arena, journal->draft_count, sizeof *lanes);
    for (size_t i = 0; i < journal->draft_count; i++) {
        lanes[i] = lane_of(arena, journal, journal->drafts[i]);
        lanes[i].closed |= sweep_is_own(journal->drafts[i]->idea);
    }

    struct picks picks = {0};
    double best_seconds = rank_best(journal)->seconds;
    while (picks.count < wanted) {
        struct lane *lane = most_hopeful(lanes, journal->draft_count, best_seconds);
        if (!lane)
            break;
        struct error ignored; /* the draft's first attempt has reported it */
        bool listed =
            lane->settings || sweep_settings(arena, lane->draft->source, names, &lane->settings,
                                             &lane->setting_count, &ignored);
        const struct bindings *setting = listed ? most_promising(arena, lane) : NULL;
        lane->closed = !setting;
        if (setting) {
            APPEND(arena, lane->trials, lane->trial_count, (struct trial){.setting = *setting});
            APPEND(arena, picks.items, picks.count, (struct pick){lane->draft, *setting});
        }
    }
    return picks;
}

static struct sample *samples_of(struct arena *arena, const struct lane *lane)
{
    struct names trials = {0};
    for (struct trial *trial = lane->trials; trial < lane->trials + lane->trial_count; trial++)
        names_put(arena, &trials, knobs_text(arena, trial->setting), trial);
    struct sample *samples = arena_alloc(arena, lane->setting_count, sizeof *samples);
    for (size_t i = 0; i < lane->setting_count; i++) {
        const struct trial *trial = names_get(&trials, knobs_text(arena, lane->settings[i]));
        samples[i] = (struct sample){lane->settings[i], trial != NULL, trial ? trial->seconds : 0};
    }
    return samples;
}

struct picks sweep_pick_own(struct arena *arena, const struct journal *journal,
                            struct bindings names, size_t wanted)
{
    struct picks picks = {0};
    struct lane lane = {0};
    for (size_t i = 0; i < journal->draft_count; i++)
        if (sweep_is_own(journal->drafts[i]->idea))
            lane = lane_of(arena, journal, journal->drafts[i]);
    struct error ignored; /* the draft's first attempt has reported it */
    if (!lane.draft ||
        (lane.best.state != TRIAL_TIMED && lane.trial_count >= OWN_TRIES_WITHOUT_A_PASS) ||
        !sweep_settings(arena, lane.draft->source, names, &lane.settings, &lane.setting_count,
                        &ignored))
        return picks;

    size_t *chosen = arena_alloc(arena, wanted, sizeof *chosen);
    size_t count = surrogate_choose(samples_of(arena, &lane), lane.setting_count, chosen, wanted);
    for (size_t i = 0; i < count; i++)
        APPEND(arena, picks.items, picks.count,
               (struct pick){lane.draft, lane.settings[chosen[i]]});
    return picks;
}
