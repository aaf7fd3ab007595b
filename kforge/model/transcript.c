#include "model/transcript.h"

#include "base/file.h"

#include <string.h>

enum { TRANSCRIPT_FORMAT = 1 };

static const char *const stop_names[] = {[ANSWER_DONE] = "done",
                                         [ANSWER_TRUNCATED] = "truncated",
                                         [ANSWER_REFUSED] = "refused",
                                         [ANSWER_FAILED] = "failed"};

const char *transcript_stop_name(enum answer_stop stop)
{
    return stop_names[stop];
}

static struct exchange *find(const struct transcript *transcript, const char *id)
{
    for (size_t i = transcript->count; i-- > 0;)
        if (text_equal(transcript->exchanges[i]->question.id, id))
            return transcript->exchanges[i];
    return NULL;
}

const struct exchange *transcript_find(const struct transcript *transcript, const char *id)
{
    return find(transcript, id);
}

static const char *passage_of(const struct transcript *transcript, const struct json *record,
                              const char *key)
{
    long long index = json_integer(record, key, -1);
    bool known = index >= 0 && (size_t)index < transcript->passages.count;
    return known ? transcript->passages.items[index] : NULL;
}

static bool apply_question(struct transcript *transcript, const struct json *record)
{
    struct arena *arena = transcript->arena;
    const char *system = passage_of(transcript, record, "system");
    const char *shared = passage_of(transcript, record, "shared");
    if (!system || !shared)
        return false;
    struct exchange *exchange = arena_alloc(arena, 1, sizeof *exchange);
    exchange->model = json_copy_string(arena, record, "model", "");
    exchange->question = (struct question){
        .id = json_copy_string(arena, record, "id", ""),
        .system = system,
        .user = arena_printf(arena, "%s%s", shared, json_string(record, "rest", "")),
        .shared = strlen(shared),
        .max_tokens = json_integer(record, "max_tokens", 0),
    };
    APPEND(arena, transcript->exchanges, transcript->count, exchange);
    return true;
}

static bool apply_answer(struct transcript *transcript, const struct json *record)
{
    struct exchange *exchange = find(transcript, json_string(record, "id", ""));
    enum answer_stop stop = 0;
    while (stop < COUNT_OF(stop_names) &&
           !text_equal(stop_names[stop], json_string(record, "stop", "")))
        stop++;
    if (!exchange || exchange->answered || stop == COUNT_OF(stop_names))
        return false;

    exchange->answered = true;
    exchange->answer = (struct answer){
        .stop = stop,
        .text = json_copy_string(transcript->arena, record, "text", ""),
        .reason = json_copy_string(transcript->arena, record, "reason", ""),
        .usage = {.input = json_integer(record, "input", 0),
                  .cached = json_integer(record, "cached", 0),
                  .cache_write = json_integer(record, "cache_write", 0),
                  .output = json_integer(record, "output", 0),
                  .cost = json_number(record, "cost", 0),
                  .priced = json_get(record, "cost") != NULL,
                  .estimated = json_bool(record, "estimated", false)},
    };
    return true;
}

static bool apply(void *context, const struct json *record)
{
    struct transcript *transcript = context;
    const char *kind = json_string(record, "record", "");
    if (text_equal(kind, "question"))
        return apply_question(transcript, record);
    if (text_equal(kind, "answer"))
        return apply_answer(transcript, record);
    strings_add(transcript->arena, &transcript->passages,
                json_copy_string(transcript->arena, record, "text", ""));
    return text_equal(kind, "passage");
}

struct transcript *transcript_read(struct arena *arena, const char *folder, struct error *err)
{
    struct transcript *transcript = arena_alloc(arena, 1, sizeof *transcript);
    transcript->arena = arena;
    transcript->book = (struct logbook){.path = path_join(arena, folder, "exchanges.jsonl"),
                                        .format = TRANSCRIPT_FORMAT,
                                        .apply = apply,
                                        .context = transcript};
    return logbook_read(&transcript->book, err) ? transcript : NULL;
}

static bool intern(struct transcript *transcript, const char *text, size_t *index,
                   struct error *err)
{
    for (*index = 0; *index < transcript->passages.count; ++*index)
        if (text_equal(transcript->passages.items[*index], text))
            return true;
    struct json *record = logbook_record("passage");
    json_put_string(record, "text", text);
    return logbook_add(&transcript->book, record, err);
}

bool transcript_ask(struct transcript *transcript, const char *model,
                    const struct question *question, struct error *err)
{
    size_t system, shared;
    if (!intern(transcript, question->system, &system, err) ||
        !intern(transcript, arena_strndup(transcript->arena, question->user, question->shared),
                &shared, err))
        return false;
    struct json *record = logbook_record("question");
    json_put_string(record, "id", question->id);
    json_put_string(record, "model", model);
    json_put_number(record, "max_tokens", (double)question->max_tokens);
    json_put_number(record, "system", (double)system);
    json_put_number(record, "shared", (double)shared);
    json_put_string(record, "rest", question->user + question->shared);
    return logbook_add(&transcript->book, record, err);
}

bool transcript_answer(struct transcript *transcript, const char *id, const struct answer *answer,
                       struct error *err)
{
    struct json *record = logbook_record("answer");
    json_put_string(record, "id", id);
    json_put_string(record, "stop", stop_names[answer->stop]);
    json_put_string(record, "reason", answer->reason);
    json_put_number(record, "input", (double)answer->usage.input);
    json_put_number(record, "cached", (double)answer->usage.cached);
    json_put_number(record, "cache_write", (double)answer->usage.cache_write);
    json_put_number(record, "output", (double)answer->usage.output);
    json_put_bool(record, "estimated", answer->usage.estimated);
    if (answer->usage.priced)
        json_put_number(record, "cost", answer->usage.cost);
    json_put_string(record, "text", answer->text);
    return logbook_add(&transcript->book, record, err);
}
