#include "store/entry.h"

#include "base/text.h"
#include "store/envelope.h"

#include <limits.h>
#include <math.h>
#include <string.h>

/* Bounds the work that a crafted entry can cause. */
enum { MOST_WINNERS = 4096 };

static const char *source_name(struct arena *arena, size_t shape)
{
    return arena_printf(arena, "source %zu", shape);
}

static struct json *effort_to_json(const struct effort *effort)
{
    struct json *json = json_new_object();
    json_put_number(json, "rounds", effort->rounds);
    json_put_number(json, "ideas", effort->ideas);
    json_put_number(json, "variants", effort->variants);
    json_put_number(json, "beam", effort->beam);
    json_put_number(json, "sweep", effort->sweep);
    json_put_number(json, "max_time", effort->max_time);
    return json;
}

static struct effort effort_from_json(const struct json *json)
{
    return (struct effort){
        .rounds = (int)json_integer(json, "rounds", 0),
        .ideas = (int)json_integer(json, "ideas", 0),
        .variants = (int)json_integer(json, "variants", 0),
        .beam = (int)json_integer(json, "beam", 0),
        .sweep = (int)json_integer(json, "sweep", 0),
        .max_time = json_number(json, "max_time", 0),
    };
}

static struct json *winner_to_json(const struct winner *winner)
{
    struct json *json = json_new_object();
    json_put_bool(json, "unbeaten", !winner->source);
    json_put_number(json, "judge_version", winner->judge_version);
    json_put_measured(json, "reference_seconds", winner->reference_seconds);
    json_put(json, "verdict", verdict_to_json(&winner->verdict));
    json_put(json, "device", device_to_json(&winner->device));
    struct json *trail = json_put(json, "trail", json_new_array());
    for (size_t i = 0; i < winner->trail_length; i++)
        json_put(trail, NULL, step_to_json(&winner->trail[i]));
    return json;
}

static bool winner_from_json(struct arena *arena, const struct json *json, const char *source,
                             struct winner *winner)
{
    *winner = (struct winner){
        .source = source,
        .reference_seconds = json_number(json, "reference_seconds", 0),
        .device = device_from_json(arena, json_get(json, "device")),
        .judge_version = (int)json_integer(json, "judge_version", 0),
    };
    for (const struct json *at = json_first(json_get(json, "trail")); at; at = json_next(at))
        APPEND(arena, winner->trail, winner->trail_length, step_from_json(arena, at));

    if (!verdict_from_json(arena, json_get(json, "verdict"), &winner->verdict))
        return false;
    if (json_bool(json, "unbeaten", false))
        return !source;
    return source && winner->verdict.outcome == OUTCOME_PASSED;
}

static struct json *entry_to_json(const struct entry *entry)
{
    struct json *json = json_new_object();
    json_put_string(json, "name", entry->name);
    json_put_string(json, "arch", entry->arch);
    json_put_string(json, "key", entry->key.hex);
    json_put_string(json, "reasoners", entry->reasoners);
    json_put(json, "effort", effort_to_json(&entry->effort));
    struct json *winners = json_put(json, "winners", json_new_array());
    for (size_t i = 0; i < entry->winner_count; i++)
        json_put(winners, NULL, winner_to_json(&entry->winners[i]));
    return json;
}

static bool entry_from_json(struct arena *arena, const struct json *json,
                            const struct envelope *envelope, struct entry *entry)
{
    *entry = (struct entry){
        .arch = json_copy_string(arena, json, "arch", NULL),
        .name = json_copy_string(arena, json, "name", NULL),
        .material = envelope_find(envelope, "material"),
        .reasoners = json_copy_string(arena, json, "reasoners", ""),
        .effort = effort_from_json(json_get(json, "effort")),
    };
    for (const struct json *at = json_first(json_get(json, "winners")); at; at = json_next(at)) {
        const char *source = envelope_find(envelope, source_name(arena, entry->winner_count));
        struct winner winner;
        if (entry->winner_count == MOST_WINNERS || !winner_from_json(arena, at, source, &winner))
            return false;
        APPEND(arena, entry->winners, entry->winner_count, winner);
    }
    return hash_parse(json_string(json, "key", ""), &entry->key) && entry->arch && entry->name &&
           entry->material && entry->winner_count;
}

void entry_encode(const struct entry *entry, struct buffer *out)
{
    struct arena *arena = arena_new();
    struct json *json = entry_to_json(entry);
    struct envelope envelope = {.json = json_print(arena, json, true)};
    json_free(json);

    APPEND(arena, envelope.texts, envelope.text_count,
           (struct envelope_text){"material", entry->material});
    for (size_t i = 0; i < entry->winner_count; i++)
        if (entry->winners[i].source)
            APPEND(arena, envelope.texts, envelope.text_count,
                   (struct envelope_text){source_name(arena, i), entry->winners[i].source});
    envelope_write(&envelope, out);
    arena_free(arena);
}

bool entry_decode(struct arena *arena, const char *bytes, size_t length, struct entry *entry,
                  struct error *err)
{
    struct envelope envelope;
    if (!envelope_read(arena, bytes, length, &envelope, err))
        return false;
    struct json *json = json_parse(envelope.json, strlen(envelope.json));
    bool ok = entry_from_json(arena, json, &envelope, entry);
    json_free(json);
    return ok || error_set(err, "it lacks a part, or has a winner that did not pass");
}

/* 64 hex digits under ac/ is what HTTP caches made for Bazel accept. The format is part of the
 * name, so that two releases can share a remote. */
char *entry_object_name(struct arena *arena, struct hash key, const char *arch)
{
    const char *variant = arena_printf(arena, "%d %s", ENTRY_FORMAT, arch);
    return arena_printf(arena, ENTRY_PREFIX "%s%s", key.hex, hash_text(variant).hex);
}

bool entry_is_unbeaten(const struct entry *entry)
{
    for (size_t i = 0; i < entry->winner_count; i++)
        if (entry->winners[i].source)
            return false;
    return true;
}

static int oldest_judge(const struct entry *entry)
{
    int oldest = INT_MAX;
    for (size_t i = 0; i < entry->winner_count; i++)
        if (entry->winners[i].judge_version < oldest)
            oldest = entry->winners[i].judge_version;
    return oldest;
}

static double speedup(const struct winner *winner)
{
    return winner->source ? winner->reference_seconds / winner->verdict.seconds : 1;
}

/* How many times as fast as `other` the winner is. */
static double advantage(const struct winner *winner, const struct winner *other)
{
    bool both = winner->source && other->source;
    if (both && text_equal(winner->source, other->source))
        return 1;
    if (both && text_equal(winner->device.name, other->device.name) &&
        winner->device.units == other->device.units)
        return other->verdict.seconds / winner->verdict.seconds;
    return speedup(winner) / speedup(other);
}

bool entry_is_better(const struct entry *entry, const struct entry *other)
{
    if (oldest_judge(entry) != oldest_judge(other))
        return oldest_judge(entry) > oldest_judge(other);
    double lead = 0;
    for (size_t i = 0; i < entry->winner_count && i < other->winner_count; i++)
        lead += log(advantage(&entry->winners[i], &other->winners[i]));
    return lead > 0;
}
