#include "report/searches.h"

#include "model/spending.h"
#include "report/describe.h"
#include "search/lineage.h"
#include "search/rank.h"

#include <math.h>

enum { IDEA_WIDTH = 100 };

bool searches_read(struct arena *arena, const struct job *job, size_t shape, const char *home,
                   struct searches *searches, struct error *err)
{
    struct strings folders;
    if (!journal_list(arena, home, &folders, err))
        return false;
    for (size_t i = 0; i < folders.count; i++) {
        struct recorded search = {
            .job = job, .shape = shape, .number = (int)i + 1, .latest = i + 1 == folders.count};
        if (!(search.journal = journal_read(arena, folders.items[i], err)) ||
            !(search.transcript = transcript_read(arena, folders.items[i], err)))
            return false;
        APPEND(arena, searches->items, searches->count, search);
    }
    return true;
}

/* The fastest attempt so far, on whichever device, or NULL. */
static const struct attempt *best_by(const struct journal *journal, int round)
{
    const struct attempt *best = NULL;
    for (size_t i = 0; i < journal->attempt_count; i++) {
        const struct attempt *attempt = journal->attempts[i];
        if (attempt->round <= round && attempt->reference_seconds > 0 && rank_has_passed(attempt) &&
            (!best || rank_speedup(attempt) > rank_speedup(best)))
            best = attempt;
    }
    return best;
}

static const struct attempt *outcome_of(const struct journal *journal, const struct idea *idea)
{
    struct attempts all = {(const struct attempt **)journal->attempts, journal->attempt_count};
    return rank_outcome(all, idea);
}

static const char *outcome_text(struct arena *arena, const struct attempt *attempt)
{
    if (!attempt)
        return "not judged";
    const char *text = describe_verdict(arena, &attempt->verdict, attempt->reference_seconds);
    bool lacking = rank_has_passed(attempt) && !lineage_is_shown(attempt);
    return lacking ? arena_printf(arena, "%s, without all of '%s'", text, attempt->idea->shows)
                   : text;
}

static void put_round(struct arena *arena, struct buffer *out, const struct journal *journal,
                      int round)
{
    const struct attempt *best = best_by(journal, round);
    buffer_printf(
        out, "  round %d, %s: best so far %s\n", round, journal->rounds[round - 1].reasoner,
        best ? describe_time(arena, best->verdict.seconds, best->reference_seconds) : "none");
    for (size_t i = 0; i < journal->idea_count; i++) {
        const struct idea *idea = journal->ideas[i];
        if (idea->round == round)
            buffer_printf(out, "    %s: %s\n", outcome_text(arena, outcome_of(journal, idea)),
                          text_shorten(arena, idea->text, IDEA_WIDTH));
    }
}

static void put_search(struct arena *arena, struct buffer *out, const struct recorded *search)
{
    const struct journal *journal = search->journal;
    buffer_printf(out, "\nThe latest search of %s, %s after %s:\n",
                  job_shape_label(arena, search->job, search->shape),
                  journal->heat_count ? "finished" : "unfinished",
                  text_seconds(arena, journal->spent));
    for (int round = 1; round <= (int)journal->round_count; round++)
        put_round(arena, out, journal, round);
    if (journal->heat_count && journal->ending)
        buffer_printf(out, "  The last reasoner stopped because %s.\n", journal->ending);
    struct spending spending = spending_of(arena, search->transcript);
    for (size_t i = 0; i < spending.count; i++)
        buffer_printf(out, "  %s\n", account_text(arena, &spending.accounts[i]));
}

void searches_print(struct arena *arena, struct searches searches, FILE *stream)
{
    struct buffer out = {0};
    for (size_t i = 0; i < searches.count; i++)
        if (searches.items[i].latest)
            put_search(arena, &out, &searches.items[i]);
    fputs(text_printable(arena, buffer_finish(&out, arena)), stream);
}

static void put_time(struct json *json, const struct attempt *attempt)
{
    bool timed = attempt && rank_has_passed(attempt);
    json_put_number(json, "seconds", timed ? attempt->verdict.seconds : NAN);
    json_put_measured(json, "speedup", timed ? rank_speedup(attempt) : NAN);
}

static struct json *round_json(const struct journal *journal, int round)
{
    struct json *json = json_new_object();
    json_put_number(json, "round", round);
    json_put_string(json, "reasoner", journal->rounds[round - 1].reasoner);
    put_time(json, best_by(journal, round));
    struct json *ideas = json_put(json, "ideas", json_new_array());
    for (size_t i = 0; i < journal->idea_count; i++) {
        if (journal->ideas[i]->round != round)
            continue;
        const struct attempt *attempt = outcome_of(journal, journal->ideas[i]);
        struct json *idea = json_put(ideas, NULL, json_new_object());
        json_put_string(idea, "idea", journal->ideas[i]->text);
        json_put_string(idea, "outcome", attempt ? outcome_name(attempt->verdict.outcome) : NULL);
        put_time(idea, attempt);
    }
    return json;
}

static struct json *search_json(struct arena *arena, const struct recorded *search)
{
    const struct journal *journal = search->journal;
    struct json *json = json_new_object();
    json_put_string(json, "arch", journal->arch);
    json_put_string(json, "shape", journal->shape);
    json_put_bool(json, "finished", journal->heat_count > 0);
    json_put_number(json, "spent_seconds", journal->spent);
    json_put(json, "models", spending_to_json(spending_of(arena, search->transcript)));
    struct json *rounds = json_put(json, "rounds", json_new_array());
    for (int round = 1; round <= (int)journal->round_count; round++)
        json_put(rounds, NULL, round_json(journal, round));
    return json;
}

struct json *searches_to_json(struct arena *arena, struct searches searches)
{
    struct json *list = json_new_array();
    for (size_t i = 0; i < searches.count; i++)
        if (searches.items[i].latest)
            json_put(list, NULL, search_json(arena, &searches.items[i]));
    return list;
}
