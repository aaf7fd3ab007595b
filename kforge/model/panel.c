#include "model/panel.h"

#include "base/file.h"

#include <math.h>
#include <string.h>

/* An answer with less than this share of the usual room would only be cut off. */
static const double LEAST_ROOM = 0.25;

static const char *short_name(struct arena *arena, const char *name, const char *batch_model)
{
    if (text_starts(name, "batch:"))
        return batch_model && *batch_model ? arena_printf(arena, "batch:%s", batch_model) : "batch";
    if (text_starts(name, "command:"))
        return arena_printf(arena, "command:%s", path_name(name + strlen("command:")));
    return name;
}

/* Entries list their reasoners with spaces between them. */
const char *panel_label(struct arena *arena, const char *name, const char *batch_model)
{
    const char *label = text_printable(arena, short_name(arena, name, batch_model));
    return strings_join(arena, text_split(arena, label, " \t\n"), "_");
}

struct panel *panel_open(struct arena *arena, const struct panel_options *options,
                         struct error *err)
{
    struct panel *panel = arena_alloc(arena, 1, sizeof *panel);
    *panel = (struct panel){.arena = arena, .options = *options};
    for (size_t i = 0; i < options->models.count; i++) {
        const char *name = options->models.items[i];
        struct member member = {.label = panel_label(arena, name, options->provider.batch_model),
                                .provider = provider_open(arena, name, &options->provider, err)};
        if (!member.provider)
            return NULL;
        member.price = price_find(options->prices, member.label);
        APPEND(arena, panel->members, panel->count, member);
    }
    return panel;
}

/* Questions that go out together, because the budget covers the most that they can cost. */
struct wave {
    struct panel *panel;
    const struct hearing *hearing;
    struct arena *arena;
    struct budget left;
    struct query **queries;
    size_t count;

    const struct member *member; /* who is being asked */
    struct query **asked;
};

static struct usage spent(const struct hearing *hearing)
{
    struct arena *arena = arena_new();
    struct usage total = spending_total(spending_of(arena, hearing->transcript));
    arena_free(arena);
    return total;
}

static struct budget budget_left(const struct hearing *hearing)
{
    struct usage usage = spent(hearing);
    struct budget budget = hearing->budget;
    return (struct budget){
        budget.tokens ? budget.tokens - (double)(usage.input + usage.output) : INFINITY,
        budget.dollars ? budget.dollars - usage.cost : INFINITY,
    };
}

static struct usage worst_case(const struct member *member, const struct question *question,
                               long long output)
{
    long long input = provider_estimate_tokens(strlen(question->system) + strlen(question->user));
    return price_usage(member->price,
                       (struct usage){.input = input, .cache_write = input, .output = output});
}

static double room_for_answer(const struct member *member, const struct question *question,
                              struct budget left)
{
    struct usage asking = worst_case(member, question, 0);
    double room = left.tokens - (double)asking.input;
    if (left.dollars < asking.cost)
        return 0;
    if (member->price && member->price->output > 0)
        room = fmin(room, (left.dollars - asking.cost) / member->price->output * 1e6);
    return room;
}

/* Only a wave's first question takes less room than usual: the others can wait for what it leaves.
 */
static bool admit(struct wave *wave, struct query *query)
{
    const struct member *member = &wave->panel->members[query->member];
    double usual = (double)wave->panel->options.answer_tokens;
    double room = fmin(room_for_answer(member, &query->question, wave->left), usual);
    if (room < (wave->count ? usual : fmax(LEAST_ROOM * usual, 1)))
        return false;
    query->question.max_tokens = (long long)room;
    struct usage most = worst_case(member, &query->question, query->question.max_tokens);
    wave->left.tokens -= (double)(most.input + most.output);
    wave->left.dollars -= most.cost;
    APPEND(wave->arena, wave->queries, wave->count, query);
    return true;
}

static void report(void *context, struct ask_progress asking)
{
    const struct wave *wave = context;
    const struct panel *panel = wave->panel;
    const struct hearing *hearing = wave->hearing;
    if (!panel->report)
        return;
    struct panel_progress progress = {.model = wave->member->label,
                                      .subject = hearing->subject,
                                      .total = hearing->count,
                                      .usage = spent(hearing)};
    for (size_t i = 0; i < hearing->count; i++)
        progress.answered += hearing->queries[i].exchange != NULL;
    progress.usage.output += asking.tokens;
    progress.usage.cost +=
        price_usage(wave->member->price, (struct usage){.output = asking.tokens}).cost;
    panel->report(panel->context, &progress);
}

static bool take(void *context, size_t index, const struct answer *given, struct error *err)
{
    struct wave *wave = context;
    struct panel *panel = wave->panel;
    struct transcript *transcript = wave->hearing->transcript;
    struct query *query = wave->asked[index];
    struct answer answer = *given;
    answer.usage = price_usage(wave->member->price, answer.usage);
    if (!transcript_answer(transcript, query->question.id, &answer, err))
        return false;

    query->exchange = transcript_find(transcript, query->question.id);
    spending_add(panel->arena, &panel->spending,
                 (struct account){wave->member->label, 1, answer.usage});
    if (answer.stop != ANSWER_DONE)
        note(panel->options.provider.notes, NOTE_WARNING, "%s: %s: answer %s%s%s",
             wave->hearing->kernel, wave->member->label, transcript_stop_name(answer.stop),
             *answer.reason ? ": " : "", answer.reason);
    return true;
}

static bool write_down(struct wave *wave, const struct query *query, struct error *err)
{
    struct transcript *transcript = wave->hearing->transcript;
    const struct exchange *earlier = transcript_find(transcript, query->question.id);
    return (earlier && !earlier->answered && text_equal(earlier->model, wave->member->label)) ||
           transcript_ask(transcript, wave->member->label, &query->question, err);
}

static bool ask_member(struct wave *wave, size_t index, struct error *err)
{
    struct member *member = &wave->panel->members[index];
    struct question *questions = NULL;
    size_t count = 0, asked_count = 0;
    wave->member = member;
    for (size_t i = 0; i < wave->count; i++) {
        if (wave->queries[i]->member != index)
            continue;
        if (!write_down(wave, wave->queries[i], err))
            return false;
        APPEND(wave->arena, questions, count, wave->queries[i]->question);
        APPEND(wave->arena, wave->asked, asked_count, wave->queries[i]);
    }
    if (!count)
        return true;

    if (!member->unreachable) {
        struct ask ask = {.questions = questions,
                          .count = count,
                          .take = take,
                          .report = report,
                          .context = wave};
        note(wave->panel->options.provider.notes, NOTE_INFO, "  asking %s for %s: %zu question%s",
             member->label, wave->hearing->subject, count, count == 1 ? "" : "s");
        report(wave, (struct ask_progress){0});
        enum ask_end end = provider_ask(member->provider, &ask, err);
        if (end != ASK_UNREACHABLE)
            return end == ASK_ANSWERED;
        member->unreachable = arena_strdup(wave->panel->arena, err->message);
    }
    return error_status(err, STATUS_WAITING, "the model is out of reach: %s", member->unreachable);
}

/* One model's absence does not keep the others from answering. */
static bool ask_wave(struct wave *wave, struct error *err)
{
    if (wave->panel->options.silent)
        return error_status(err, STATUS_WAITING, "%s are to be asked for on the other machine",
                            wave->hearing->subject);
    bool waiting = false;
    for (size_t i = 0; i < wave->panel->count; i++) {
        struct error why;
        if (ask_member(wave, i, &why))
            continue;
        *err = why;
        if (why.status != STATUS_WAITING)
            return false;
        waiting = true;
    }
    return !waiting;
}

static bool has_any_answer(const struct transcript *transcript)
{
    for (size_t i = 0; i < transcript->count; i++)
        if (transcript->exchanges[i]->answered &&
            transcript->exchanges[i]->answer.stop != ANSWER_FAILED)
            return true;
    return false;
}

/* Until some question has been answered, a failure lies with the set-up, and is worth a new try. */
static void recall(const struct transcript *transcript, struct query *query)
{
    const struct exchange *earlier = transcript_find(transcript, query->question.id);
    query->exchange = earlier && earlier->answered && has_any_answer(transcript) ? earlier : NULL;
    if (earlier && !earlier->answered)
        query->question = earlier->question;
}

static bool check_hearing(const struct panel *panel, const struct hearing *hearing,
                          struct error *err)
{
    size_t unasked = 0;
    for (size_t i = 0; i < hearing->count; i++) {
        const struct exchange *exchange = hearing->queries[i].exchange;
        if (exchange && !has_any_answer(hearing->transcript))
            return error_set(err, "%s gave no answer: %s", exchange->model,
                             exchange->answer.reason);
        unasked += !exchange;
    }
    if (unasked && !hearing->transcript->count)
        return error_usage(err,
                           "max_tokens or max_cost does not cover one question about %s and "
                           "its answer; raise it, or lower answer_tokens",
                           hearing->kernel);
    if (unasked)
        note(
            panel->options.provider.notes, NOTE_WARNING,
            "%s: max_tokens or max_cost leaves no room for %zu of %zu questions for %s (spent: %s)",
            hearing->kernel, unasked, hearing->count, hearing->subject,
            usage_text(hearing->transcript->arena, spent(hearing)));
    return true;
}

bool panel_hear(struct panel *panel, const struct hearing *hearing, struct error *err)
{
    for (size_t i = 0; i < hearing->count; i++)
        recall(hearing->transcript, &hearing->queries[i]);
    for (;;) {
        struct wave wave = {.panel = panel,
                            .hearing = hearing,
                            .arena = hearing->transcript->arena,
                            .left = budget_left(hearing)};
        for (size_t i = 0; i < hearing->count; i++)
            if (!hearing->queries[i].exchange && !admit(&wave, &hearing->queries[i]))
                break;
        if (!wave.count)
            return check_hearing(panel, hearing, err);
        if (!ask_wave(&wave, err))
            return false;
    }
}
