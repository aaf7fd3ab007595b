#include "search/record.h"

#include <math.h>

static bool add(struct journal *journal, struct json *record, struct error *err)
{
    json_put_number(record, "spent", round(journal_elapsed(journal) * 1e3) / 1e3);
    return logbook_add(&journal->book, record, err);
}

static void put_text(struct json *json, const char *key, const char *text)
{
    if (text && *text)
        json_put_string(json, key, text);
}

static void put_attempt(struct json *json, const char *key, const struct attempt *attempt)
{
    if (attempt)
        json_put_number(json, key, (double)attempt->id);
}

static void put_baseline(struct json *record, const struct baseline *baseline)
{
    json_put(record, "device", device_to_json(&baseline->device));
    json_put(record, "reference", verdict_to_json(&baseline->reference));
}

bool record_search(struct journal *journal, const struct kernel *kernel, const char *arch,
                   const char *shape, struct error *err)
{
    struct json *record = logbook_record("search");
    put_text(record, "name", kernel->name);
    put_text(record, "key", kernel->key.hex);
    put_text(record, "arch", arch);
    put_text(record, "shape", shape);
    return add(journal, record, err);
}

bool record_seed(struct journal *journal, const struct winner *incumbent, struct error *err)
{
    struct json *record = logbook_record("seed");
    size_t steps = incumbent->trail_length;
    put_text(record, "text", steps ? incumbent->trail[steps - 1].idea : "An earlier winner.");
    put_text(record, "source", incumbent->source);
    put_text(record, "device", incumbent->device.name);
    json_put(record, "verdict", verdict_to_json(&incumbent->verdict));
    return add(journal, record, err);
}

bool record_baseline(struct journal *journal, const struct baseline *baseline,
                     struct attempts again, struct error *err)
{
    struct json *record = logbook_record("baseline");
    put_baseline(record, baseline);
    struct json *ids = json_put(record, "again", json_new_array());
    for (size_t i = 0; i < again.count; i++)
        put_attempt(ids, NULL, again.items[i]);
    return add(journal, record, err);
}

static struct json *idea_to_json(const struct idea *idea, const struct attempt *parent)
{
    struct json *json = json_new_object();
    put_attempt(json, "parent", parent);
    put_attempt(json, "partner", idea->partner);
    put_text(json, "family", family_name(idea->family));
    put_text(json, "text", idea->text);
    put_text(json, "why", idea->why);
    put_text(json, "shows", idea->shows);
    put_text(json, "author", idea->author);
    put_text(json, "tag", idea->tag);
    return json;
}

bool record_round(struct journal *journal, const char *reasoner,
                  const struct idea_request *requests, size_t count, struct error *err)
{
    struct json *record = logbook_record("round");
    put_text(record, "reasoner", reasoner);
    struct json *ideas = json_put(record, "ideas", json_new_array());
    for (size_t i = 0; i < count; i++)
        for (size_t j = 0; j < requests[i].count; j++)
            json_put(ideas, NULL, idea_to_json(&requests[i].ideas[j], requests[i].parent));
    return add(journal, record, err);
}

static struct json *draft_to_json(const struct draft *draft, const struct draft_request *request)
{
    struct json *json = json_new_object();
    json_put_number(json, "idea", (double)request->idea->id);
    put_attempt(json, "mends", request->failed);
    put_text(json, "how", draft->how);
    put_text(json, "author", draft->author);
    put_text(json, "tag", draft->tag);
    put_text(json, "fault", draft->fault);
    put_text(json, "source", draft->source);
    return json;
}

bool record_drafts(struct journal *journal, const struct draft_request *requests, size_t count,
                   struct error *err)
{
    struct json *record = logbook_record("drafts");
    struct json *sent_back = json_put(record, "sent_back", json_new_array());
    size_t most = 0;
    for (size_t i = 0; i < count; i++) {
        most = requests[i].count > most ? requests[i].count : most;
        if (requests[i].failed)
            json_put_number(sent_back, NULL, (double)requests[i].failed->draft->id);
    }

    /* Drafts are tried in this order, so a short budget reaches every idea's first. */
    struct json *drafts = json_put(record, "drafts", json_new_array());
    for (size_t variant = 0; variant < most; variant++)
        for (size_t i = 0; i < count; i++)
            if (variant < requests[i].count)
                json_put(drafts, NULL, draft_to_json(&requests[i].drafts[variant], &requests[i]));
    return add(journal, record, err);
}

static struct json *attempt_record(const struct draft *draft, struct bindings setting)
{
    struct json *record = logbook_record("attempt");
    json_put_number(record, "draft", (double)draft->id);
    struct json *knobs = json_put(record, "setting", json_new_object());
    for (size_t i = 0; i < setting.count; i++)
        json_put_number(knobs, setting.items[i].name, (double)setting.items[i].value);
    return record;
}

bool record_attempt(struct journal *journal, const struct draft *draft, struct bindings setting,
                    bool swept, struct error *err)
{
    struct json *record = attempt_record(draft, setting);
    json_put_bool(record, "swept", swept);
    return add(journal, record, err);
}

bool record_unusable(struct journal *journal, const struct draft *draft, const char *check,
                     const char *evidence, struct error *err)
{
    struct verdict verdict = verdict_new(OUTCOME_NO_COMPILE);
    verdict.check = check;
    verdict.evidence = evidence;
    struct json *record = attempt_record(draft, (struct bindings){0});
    json_put(record, "verdict", verdict_to_json(&verdict));
    return add(journal, record, err);
}

bool record_compiled(struct journal *journal, const struct attempt *attempt, struct error *err)
{
    struct json *record = logbook_record("compiled");
    put_attempt(record, "attempt", attempt);
    return add(journal, record, err);
}

bool record_verdict(struct journal *journal, const struct attempt *attempt,
                    const struct verdict *verdict, struct error *err)
{
    struct json *record = logbook_record("verdict");
    put_attempt(record, "attempt", attempt);
    put_text(record, "device", journal->baseline.device.name);
    json_put(record, "verdict", verdict_to_json(verdict));
    return add(journal, record, err);
}

static struct json *heat_record(const char *kind, const struct heat *heat)
{
    struct json *record = logbook_record(kind);
    json_put_number(record, "judge", JUDGE_VERSION);
    put_attempt(record, "incumbent", heat->incumbent);
    put_baseline(record, &heat->baseline);
    struct json *entrants = json_put(record, "entrants", json_new_array());
    for (size_t i = 0; i < heat->count; i++) {
        struct json *entrant = json_put(entrants, NULL, json_new_object());
        put_attempt(entrant, "attempt", heat->entrants[i]);
        json_put(entrant, "verdict", verdict_to_json(&heat->verdicts[i]));
    }
    return record;
}

bool record_audit(struct journal *journal, const struct heat *heat, struct error *err)
{
    return add(journal, heat_record("audit", heat), err);
}

bool record_close(struct journal *journal, bool gained, struct error *err)
{
    struct json *record = logbook_record("close");
    json_put_bool(record, "gained", gained);
    return add(journal, record, err);
}

bool record_end(struct journal *journal, const char *reasoner, const char *why, struct error *err)
{
    struct json *record = logbook_record("end");
    put_text(record, "reasoner", reasoner);
    put_text(record, "why", why);
    return add(journal, record, err);
}

bool record_finals(struct journal *journal, const struct heat *heat, struct error *err)
{
    return add(journal, heat_record("finals", heat), err);
}
