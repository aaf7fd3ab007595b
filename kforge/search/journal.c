#include "search/journal.h"

#include "base/file.h"
#include "base/host.h"

#include <ctype.h>

enum { JOURNAL_FORMAT = 1 };

static const char *text_of(struct journal *journal, const struct json *json, const char *key)
{
    return json_copy_string(journal->arena, json, key, "");
}

static bool index_of(const struct json *json, const char *key, size_t count, size_t *index)
{
    long long number = json_integer(json, key, -1);
    *index = (size_t)number;
    return number >= 0 && *index < count;
}

static struct attempt *attempt_of(const struct journal *journal, const struct json *json,
                                  const char *key)
{
    size_t index;
    return index_of(json, key, journal->attempt_count, &index) ? journal->attempts[index] : NULL;
}

/* The key may be absent, but may not name an attempt that has no verdict. */
static bool optional_attempt(const struct journal *journal, const struct json *json,
                             const char *key, const struct attempt **attempt)
{
    *attempt = attempt_of(journal, json, key);
    return *attempt ? (*attempt)->judged : !json_get(json, key);
}

struct round *journal_open_round(const struct journal *journal)
{
    struct round *last = journal->round_count ? &journal->rounds[journal->round_count - 1] : NULL;
    return last && !last->closed ? last : NULL;
}

int journal_rounds_of(const struct journal *journal, const char *reasoner)
{
    int count = 0;
    for (size_t i = 0; i < journal->round_count; i++)
        count += text_equal(journal->rounds[i].reasoner, reasoner);
    return count;
}

bool attempt_is_seed(const struct attempt *attempt)
{
    return attempt->idea->round == 0;
}

static struct idea *add_idea(struct journal *journal, const struct json *json, const char *reasoner,
                             int round)
{
    struct idea *idea = arena_alloc(journal->arena, 1, sizeof *idea);
    *idea = (struct idea){
        .id = journal->idea_count,
        .text = text_of(journal, json, "text"),
        .why = text_of(journal, json, "why"),
        .shows = text_of(journal, json, "shows"),
        .tag = text_of(journal, json, "tag"),
        .author = json_copy_string(journal->arena, json, "author", NULL),
        .round = round,
        .reasoner = reasoner,
    };
    APPEND(journal->arena, journal->ideas, journal->idea_count, idea);
    return idea;
}

static struct draft *add_draft(struct journal *journal, const struct json *json,
                               const struct idea *idea)
{
    struct draft *draft = arena_alloc(journal->arena, 1, sizeof *draft);
    *draft = (struct draft){
        .id = journal->draft_count,
        .idea = idea,
        .source = text_of(journal, json, "source"),
        .how = text_of(journal, json, "how"),
        .tag = text_of(journal, json, "tag"),
        .author = json_copy_string(journal->arena, json, "author", NULL),
        .fault = json_copy_string(journal->arena, json, "fault", NULL),
    };
    APPEND(journal->arena, journal->drafts, journal->draft_count, draft);
    return draft;
}

static struct attempt *add_attempt(struct journal *journal, const struct draft *draft,
                                   struct bindings setting)
{
    struct attempt *attempt = arena_alloc(journal->arena, 1, sizeof *attempt);
    *attempt = (struct attempt){
        .id = journal->attempt_count,
        .idea = draft->idea,
        .draft = draft,
        .setting = setting,
        .verdict = verdict_new(OUTCOME_NO_COMPILE),
        .round = (int)journal->round_count,
        .device = "",
    };
    APPEND(journal->arena, journal->attempts, journal->attempt_count, attempt);
    return attempt;
}

static bool repeats_code(const struct journal *journal, const struct attempt *attempt)
{
    for (size_t i = 0; i < journal->attempt_count && *attempt->verdict.code; i++) {
        const struct attempt *other = journal->attempts[i];
        if (other->judged && text_equal(other->verdict.code, attempt->verdict.code) &&
            text_equal(other->device, attempt->device))
            return true;
    }
    return false;
}

static bool set_verdict(struct journal *journal, struct attempt *attempt, const struct json *json)
{
    if (attempt->judged ||
        !verdict_from_json(journal->arena, json_get(json, "verdict"), &attempt->verdict))
        return false;
    attempt->device = text_of(journal, json, "device");
    if (text_equal(attempt->device, journal->baseline.device.name))
        attempt->reference_seconds = journal->baseline.reference.seconds;
    attempt->duplicate = repeats_code(journal, attempt);
    attempt->judged = true;
    return true;
}

static bool read_baseline(struct journal *journal, const struct json *json,
                          struct baseline *baseline)
{
    baseline->device = device_from_json(journal->arena, json_get(json, "device"));
    return verdict_from_json(journal->arena, json_get(json, "reference"), &baseline->reference);
}

static bool apply_search(struct journal *journal, const struct json *record)
{
    journal->name = text_of(journal, record, "name");
    journal->key = text_of(journal, record, "key");
    journal->arch = text_of(journal, record, "arch");
    journal->shape = text_of(journal, record, "shape");
    return true;
}

static bool apply_seed(struct journal *journal, const struct json *record)
{
    const struct idea *idea = add_idea(journal, record, "incumbent", 0);
    struct attempt *seed =
        add_attempt(journal, add_draft(journal, record, idea), (struct bindings){0});
    seed->certified = true;
    return set_verdict(journal, seed, record);
}

static bool apply_baseline(struct journal *journal, const struct json *record)
{
    for (const struct json *id = json_first(json_get(record, "again")); id; id = json_next(id)) {
        const struct attempt *earlier = attempt_of(journal, id, NULL);
        if (!earlier)
            return false;
        struct attempt *attempt = add_attempt(journal, earlier->draft, earlier->setting);
        attempt->again = true;
        attempt->certified = earlier->certified;
        attempt->outdated = earlier->outdated;
    }
    journal->measured = true;
    return read_baseline(journal, record, &journal->baseline);
}

static bool apply_round(struct journal *journal, const struct json *record)
{
    if (journal_open_round(journal))
        return false;
    struct round round = {.reasoner = text_of(journal, record, "reasoner")};
    APPEND(journal->arena, journal->rounds, journal->round_count, round);

    for (const struct json *it = json_first(json_get(record, "ideas")); it; it = json_next(it)) {
        struct idea *idea = add_idea(journal, it, round.reasoner, (int)journal->round_count);
        if (!family_parse(json_string(it, "family", ""), &idea->family) ||
            !optional_attempt(journal, it, "parent", &idea->parent) ||
            !optional_attempt(journal, it, "partner", &idea->partner))
            return false;
    }
    return true;
}

static bool apply_drafts(struct journal *journal, const struct json *record)
{
    struct round *round = journal_open_round(journal);
    if (!round)
        return false;
    round->implemented = true;

    size_t index;
    for (const struct json *id = json_first(json_get(record, "sent_back")); id;
         id = json_next(id)) {
        if (!index_of(id, NULL, journal->draft_count, &index))
            return false;
        journal->drafts[index]->sent_back = true;
    }
    for (const struct json *it = json_first(json_get(record, "drafts")); it; it = json_next(it))
        if (!index_of(it, "idea", journal->idea_count, &index) ||
            !optional_attempt(journal, it, "mends",
                              &add_draft(journal, it, journal->ideas[index])->mends))
            return false;
    return true;
}

static bool apply_attempt(struct journal *journal, const struct json *record)
{
    size_t index;
    const struct json *knobs = json_get(record, "setting");
    if (!index_of(record, "draft", journal->draft_count, &index) || !json_is_object(knobs))
        return false;
    struct bindings setting = {0};
    for (const struct json *knob = json_first(knobs); knob; knob = json_next(knob))
        bindings_add(journal->arena, &setting, arena_strdup(journal->arena, json_key(knob)),
                     json_integer(knob, NULL, 0));

    struct attempt *attempt = add_attempt(journal, journal->drafts[index], setting);
    attempt->swept = json_bool(record, "swept", false);
    return !json_get(record, "verdict") || set_verdict(journal, attempt, record);
}

static bool apply_compiled(struct journal *journal, const struct json *record)
{
    struct attempt *attempt = attempt_of(journal, record, "attempt");
    if (attempt)
        attempt->compiled = true;
    return attempt != NULL;
}

static bool apply_verdict(struct journal *journal, const struct json *record)
{
    struct attempt *attempt = attempt_of(journal, record, "attempt");
    struct round *round = journal_open_round(journal);
    if (attempt && round && attempt->compiled)
        round->visited = true;
    return attempt && set_verdict(journal, attempt, record);
}

/* A pass leaves the screening's time, which is the one that other attempts can be ranked by. */
static void take_certificate(struct journal *journal, struct attempt *attempt,
                             const struct verdict *verdict)
{
    attempt->certified = verdict->outcome == OUTCOME_PASSED;
    if (attempt->certified)
        return;
    const char *code = attempt->verdict.code;
    attempt->verdict = *verdict;
    attempt->verdict.code = code;
    journal->drafts[attempt->draft->id]->rejections++;
}

static bool read_heat(struct journal *journal, const struct json *record, struct heat *heat)
{
    *heat = (struct heat){.judge_version = (int)json_integer(record, "judge", 0)};
    size_t verdict_count = 0;
    for (const struct json *it = json_first(json_get(record, "entrants")); it; it = json_next(it)) {
        struct attempt *attempt = attempt_of(journal, it, "attempt");
        struct verdict verdict;
        if (!attempt || !verdict_from_json(journal->arena, json_get(it, "verdict"), &verdict))
            return false;
        take_certificate(journal, attempt, &verdict);
        attempt->outdated = heat->judge_version != JUDGE_VERSION;
        APPEND(journal->arena, heat->entrants, heat->count, attempt);
        APPEND(journal->arena, heat->verdicts, verdict_count, verdict);
    }
    return optional_attempt(journal, record, "incumbent", &heat->incumbent) &&
           read_baseline(journal, record, &heat->baseline);
}

static bool apply_audit(struct journal *journal, const struct json *record)
{
    struct heat heat;
    return read_heat(journal, record, &heat);
}

static bool apply_finals(struct journal *journal, const struct json *record)
{
    struct heat heat;
    if (!read_heat(journal, record, &heat))
        return false;
    APPEND(journal->arena, journal->heats, journal->heat_count, heat);
    return true;
}

static bool apply_close(struct journal *journal, const struct json *record)
{
    struct round *round = journal_open_round(journal);
    if (!round)
        return false;
    round->closed = true;
    round->gained = json_bool(record, "gained", false);
    return true;
}

static bool apply_end(struct journal *journal, const struct json *record)
{
    strings_add(journal->arena, &journal->finished, text_of(journal, record, "reasoner"));
    journal->ending = text_of(journal, record, "why");
    return true;
}

static const struct {
    const char *name;
    bool (*apply)(struct journal *journal, const struct json *record);
} kinds[] = {
    {"search", apply_search},     {"seed", apply_seed},       {"baseline", apply_baseline},
    {"round", apply_round},       {"drafts", apply_drafts},   {"attempt", apply_attempt},
    {"compiled", apply_compiled}, {"verdict", apply_verdict}, {"audit", apply_audit},
    {"close", apply_close},       {"end", apply_end},         {"finals", apply_finals},
};

static bool apply(void *context, const struct json *record)
{
    struct journal *journal = context;
    journal->spent = json_number(record, "spent", journal->spent);
    for (size_t i = 0; i < COUNT_OF(kinds); i++)
        if (text_equal(kinds[i].name, json_string(record, "record", "")))
            return (journal->name || kinds[i].apply == apply_search) &&
                   kinds[i].apply(journal, record);
    return false;
}

struct journal *journal_read(struct arena *arena, const char *folder, struct error *err)
{
    struct journal *journal = arena_alloc(arena, 1, sizeof *journal);
    *journal = (struct journal){
        .arena = arena,
        .folder = folder,
        .book = {.path = path_join(arena, folder, "journal.jsonl"),
                 .format = JOURNAL_FORMAT,
                 .apply = apply,
                 .context = journal},
        .baseline = {device_from_json(arena, NULL), verdict_new(OUTCOME_PASSED)},
    };
    if (!logbook_read(&journal->book, err))
        return NULL;
    journal->origin = host_now() - journal->spent;
    return journal;
}

double journal_elapsed(const struct journal *journal)
{
    return host_now() - journal->origin - (journal->excused ? *journal->excused : 0);
}

void journal_excuse(struct journal *journal, const double *seconds)
{
    journal->excused = seconds;
    journal->origin -= seconds ? *seconds : 0;
}

char *journal_current(struct arena *arena, const char *home)
{
    return path_join(arena, home, "current");
}

bool journal_list(struct arena *arena, const char *home, struct strings *folders, struct error *err)
{
    struct strings names = {0};
    *folders = (struct strings){0};
    if (file_is_folder(home) && !file_list(arena, home, &names, err))
        return false;
    for (size_t i = 0; i < names.count; i++)
        if (isdigit((unsigned char)names.items[i][0]) || text_equal(names.items[i], "current"))
            strings_add(arena, folders, path_join(arena, home, names.items[i]));
    return true;
}
