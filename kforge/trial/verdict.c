#include "trial/verdict.h"

#include "base/text.h"

#include <math.h>

/* Two processes running the same code differ by more than the samples within either do. */
static const double LEAST_GAIN = 0.02;

static const char *const outcome_names[OUTCOME_COUNT] = {
    [OUTCOME_PASSED] = "passed",       [OUTCOME_NO_COMPILE] = "did not compile",
    [OUTCOME_FORBIDDEN] = "forbidden", [OUTCOME_DECLINED] = "declined",
    [OUTCOME_CRASHED] = "crashed",     [OUTCOME_TIMED_OUT] = "timed out",
    [OUTCOME_WRONG] = "wrong",         [OUTCOME_FALSE_TIME] = "false time",
};

struct verdict verdict_new(enum outcome outcome)
{
    return (struct verdict){
        .outcome = outcome, .check = "", .evidence = "", .code = "", .profile.instructions = ""};
}

const char *outcome_name(enum outcome outcome)
{
    return outcome_names[outcome];
}

double verdict_uncertainty(const struct verdict *verdict)
{
    return 1.25 * verdict->noise / sqrt(fmax(verdict->samples, 1));
}

bool verdict_beats(const struct verdict *challenger, const struct verdict *holder)
{
    if (challenger->outcome != OUTCOME_PASSED || holder->outcome != OUTCOME_PASSED)
        return challenger->outcome == OUTCOME_PASSED;
    double margin =
        LEAST_GAIN + 3 * hypot(verdict_uncertainty(challenger), verdict_uncertainty(holder));
    return challenger->seconds * (1 + margin) < holder->seconds;
}

static struct json *profile_to_json(const struct profile *profile)
{
    struct json *json = json_new_object();
    json_put_measured(json, "bandwidth", profile->bandwidth);
    json_put_measured(json, "bandwidth_share", profile->bandwidth_share);
    json_put_number(json, "launches", profile->launches);
    json_put_number(json, "blocks", profile->blocks);
    json_put_number(json, "threads", profile->threads);
    json_put_number(json, "shared_bytes", profile->shared_bytes);
    json_put_measured(json, "occupancy", profile->occupancy);
    json_put_number(json, "registers", profile->registers);
    json_put_number(json, "spill_bytes", profile->spill_bytes);
    json_put_string(json, "instructions", profile->instructions);
    return json;
}

static struct profile profile_from_json(struct arena *arena, const struct json *json)
{
    return (struct profile){
        .bandwidth = json_number(json, "bandwidth", 0),
        .bandwidth_share = json_number(json, "bandwidth_share", 0),
        .launches = (int)json_integer(json, "launches", 0),
        .blocks = (int)json_integer(json, "blocks", 0),
        .threads = (int)json_integer(json, "threads", 0),
        .shared_bytes = (int)json_integer(json, "shared_bytes", 0),
        .occupancy = json_number(json, "occupancy", 0),
        .registers = (int)json_integer(json, "registers", 0),
        .spill_bytes = (int)json_integer(json, "spill_bytes", 0),
        .instructions = json_copy_string(arena, json, "instructions", ""),
    };
}

struct json *verdict_to_json(const struct verdict *verdict)
{
    struct json *json = json_new_object();
    json_put_string(json, "outcome", outcome_name(verdict->outcome));
    json_put_string(json, "check", verdict->check);
    json_put_string(json, "evidence", verdict->evidence);
    json_put_string(json, "code", verdict->code);
    json_put_measured(json, "seconds", verdict->seconds);
    json_put_measured(json, "noise", verdict->noise);
    json_put_number(json, "samples", verdict->samples);
    json_put_measured(json, "error", verdict->error);
    json_put(json, "profile", profile_to_json(&verdict->profile));
    return json;
}

bool verdict_from_json(struct arena *arena, const struct json *json, struct verdict *verdict)
{
    enum outcome outcome = 0;
    const char *name = json_string(json, "outcome", "");
    while (outcome < OUTCOME_COUNT && !text_equal(outcome_names[outcome], name))
        outcome++;

    *verdict = (struct verdict){
        .outcome = outcome,
        .check = json_copy_string(arena, json, "check", ""),
        .evidence = json_copy_string(arena, json, "evidence", ""),
        .code = json_copy_string(arena, json, "code", ""),
        .seconds = json_number(json, "seconds", 0),
        .noise = json_number(json, "noise", 0),
        .samples = (int)json_integer(json, "samples", 0),
        .error = json_number(json, "error", 0),
        .profile = profile_from_json(arena, json_get(json, "profile")),
    };
    return outcome < OUTCOME_COUNT;
}

struct json *device_to_json(const struct device *device)
{
    struct json *json = json_new_object();
    json_put_string(json, "name", device->name);
    json_put_string(json, "toolkit", device->toolkit);
    json_put_string(json, "confinement", device->confinement);
    json_put_number(json, "units", device->units);
    json_put_number(json, "cache_bytes", (double)device->cache_bytes);
    json_put_number(json, "shared_bytes", (double)device->shared_bytes);
    json_put_measured(json, "copy_rate", device->copy_rate);
    return json;
}

struct device device_from_json(struct arena *arena, const struct json *json)
{
    return (struct device){
        .name = json_copy_string(arena, json, "name", ""),
        .toolkit = json_copy_string(arena, json, "toolkit", ""),
        .confinement = json_copy_string(arena, json, "confinement", ""),
        .units = (int)json_integer(json, "units", 0),
        .cache_bytes = json_integer(json, "cache_bytes", 0),
        .shared_bytes = json_integer(json, "shared_bytes", 0),
        .copy_rate = json_number(json, "copy_rate", 0),
    };
}
