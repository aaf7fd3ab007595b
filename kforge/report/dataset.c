#include "report/dataset.h"

#include "kernel/knobs.h"
#include "search/rank.h"

#include <math.h>

enum { DATASET_FORMAT = 1 };

/* So that a slow program that is right scores above a wrong one. */
static const double REWARD_FOR_PASSING = 0.3;

static void put_attempt(struct json *json, const char *key, const struct attempt *attempt)
{
    json_put_number(json, key, attempt ? (double)attempt->id : NAN);
}

static void put_message(struct json *messages, const char *role, const char *content)
{
    struct json *message = json_put(messages, NULL, json_new_object());
    json_put_string(message, "role", role);
    json_put_string(message, "content", content);
}

/* The exchange that a tag names, as a chat; empty for the rules. */
static void put_messages(struct json *json, const struct transcript *transcript, const char *tag)
{
    const struct exchange *exchange = transcript_find(transcript, tag);
    struct json *messages = json_put(json, "messages", json_new_array());
    if (!exchange || !exchange->answered)
        return;
    put_message(messages, "system", exchange->question.system);
    put_message(messages, "user", exchange->question.user);
    put_message(messages, "assistant", exchange->answer.text);
}

static struct json *idea_json(const struct transcript *transcript, const struct idea *idea)
{
    struct json *json = json_new_object();
    json_put_number(json, "id", (double)idea->id);
    json_put_string(json, "author", idea->author ? idea->author : idea->reasoner);
    json_put_string(json, "family", idea->round ? family_name(idea->family) : NULL);
    json_put_string(json, "text", idea->text);
    json_put_string(json, "why", idea->why);
    json_put_string(json, "shows", idea->shows);
    put_messages(json, transcript, idea->tag);
    return json;
}

static void put_outcome(struct json *json, const struct attempt *attempt)
{
    bool passed = rank_has_passed(attempt);
    json_put(json, "verdict", verdict_to_json(&attempt->verdict));
    json_put_string(json, "device", attempt->device);
    json_put_bool(json, "certified", attempt->certified);
    json_put_bool(json, "duplicate", attempt->duplicate);
    json_put_number(json, "seconds", passed ? attempt->verdict.seconds : NAN);
    json_put_number(json, "reference_seconds",
                    attempt->reference_seconds > 0 ? attempt->reference_seconds : NAN);
    json_put_measured(json, "reward", passed ? REWARD_FOR_PASSING + rank_speedup(attempt) : 0);
}

static struct json *attempt_json(struct arena *arena, const struct recorded *search,
                                 const struct attempt *attempt)
{
    const struct journal *journal = search->journal;
    const struct draft *draft = attempt->draft;
    struct json *json = json_new_object();
    json_put_number(json, "format", DATASET_FORMAT);
    json_put_string(json, "name", search->job->kernel->name);
    json_put_string(json, "key", journal->key);
    json_put_string(json, "arch", journal->arch);
    json_put_string(json, "shape", journal->shape);
    json_put_number(json, "search", search->number);
    json_put_number(json, "round", attempt->round);
    put_attempt(json, "attempt", attempt);
    put_attempt(json, "parent", attempt->idea->parent);
    put_attempt(json, "partner", attempt->idea->partner);
    put_attempt(json, "mends", draft->mends);
    json_put(json, "idea", idea_json(search->transcript, attempt->idea));
    json_put_number(json, "draft", (double)draft->id);
    json_put_string(json, "author", draft->author ? draft->author : attempt->idea->reasoner);
    put_messages(json, search->transcript, draft->tag);
    json_put_string(json, "code", draft->source);
    json_put_string(json, "setting", knobs_text(arena, attempt->setting));
    json_put_bool(json, "swept", attempt->swept);
    put_outcome(json, attempt);
    return json;
}

void dataset_print(const struct recorded *search, FILE *stream)
{
    for (size_t i = 0; i < search->journal->attempt_count; i++) {
        if (!search->journal->attempts[i]->judged)
            continue;
        struct arena *arena = arena_new();
        struct json *json = attempt_json(arena, search, search->journal->attempts[i]);
        fprintf(stream, "%s\n", text_printable(arena, json_print(arena, json, false)));
        json_free(json);
        arena_free(arena);
    }
}
