/* batch:FOLDER leaves questions in a folder, and finds their answers there on a later run. */
#include "base/hash.h"
#include "base/text.h"
#include "provider/backend.h"
#include "provider/tray.h"

#include <ctype.h>
#include <string.h>

enum {
    MOST_TRIES = 3,
    READABLE_ID = 28, /* with the hash and the try, a custom_id stays within 64 characters */
};

struct batch {
    struct provider *provider;
    const struct ask *ask;
    struct tray tray;
    size_t waiting;
};

/* The hash keeps apart the searches that share a folder. It leaves out the token limit, which may
 * follow a budget and so differ when the question is asked again. */
static const char *custom_id(struct batch *batch, const struct question *question, int try)
{
    struct arena *arena = batch->tray.arena;
    const struct provider_options *options = &batch->provider->options;
    const char *fields[] = {options->batch_model ? options->batch_model : "",
                            options->effort ? options->effort : "", question->id, question->system,
                            question->user};
    struct buffer material = {0};
    for (size_t i = 0; i < COUNT_OF(fields); i++)
        buffer_add(&material, fields[i], strlen(fields[i]) + 1);
    struct hash hash = hash_bytes(material.data, material.length);
    buffer_free(&material);

    char *readable = arena_printf(arena, "%.*s", READABLE_ID, question->id);
    for (char *at = readable; *at; at++)
        if (!isalnum((unsigned char)*at))
            *at = '-';
    return arena_printf(arena, "%s-%s-%d", readable, hash.hex, try);
}

static void offer(struct batch *batch, const struct question *question, const char *id)
{
    struct wording wording = {
        .model = batch->provider->options.batch_model,
        .effort = batch->provider->effort,
        .max_tokens = question->max_tokens,
        .completion_limit = true,
    };
    struct json *request = json_new_object();
    json_put_string(request, "custom_id", id);
    json_put_string(request, "method", "POST");
    json_put_string(request, "url", "/v1/chat/completions");
    json_put(request, "body", openai_protocol.request(batch->tray.arena, &wording, question));
    tray_offer(&batch->tray, id, request);
    json_free(request);
    batch->waiting++;
}

/* vLLM may put the completion straight into "response", and its errors beside a null body. */
static void read_result(struct arena *arena, const struct tray_line *line, struct reply *reply)
{
    struct json *result = json_parse(line->text, strlen(line->text));
    const struct json *response = json_get(result, "response");
    const struct json *body = json_get(response, "body") ? json_get(response, "body") : response;
    long long code = json_integer(response, "status_code", 0);
    int status = code >= 300 && code < 600 ? (int)code : 0;

    if (fault_is_in(result))
        reply->fault = fault_from_json(arena, status, result);
    else if (status)
        reply->fault = fault_from_json(arena, status, body);
    else
        protocol_read(&openai_protocol, arena, reply, body);
    if (!reply->stopped && !reply->fault.kind)
        reply->fault =
            fault_new(arena, FAULT_FATAL, "this result has no response.body.choices[0].message");
    json_free(result);
}

/* Reads the first result for `id` that is an answer, or else the last. NULL if there is none. */
static const struct tray_line *find_result(struct batch *batch, const char *id, struct reply *reply)
{
    const struct tray_line *found = NULL;
    for (size_t i = 0; i < batch->tray.count && (!found || reply->fault.kind); i++) {
        const struct tray_line *line = &batch->tray.lines[i];
        if (line->kind == TRAY_RESULT && text_equal(line->id, id)) {
            reply_free(reply);
            read_result(batch->tray.arena, line, reply);
            found = line;
        }
    }
    return found;
}

static bool take_result(struct batch *batch, size_t index, const struct reply *reply,
                        struct location where, struct error *err)
{
    struct fault fault = reply->fault;
    if (fault.kind == FAULT_KEY || fault.kind == FAULT_FATAL) {
        error_fill(err, STATUS_FAILED, where, "%s; remove the result to ask again", fault.words);
        return false;
    }
    struct usage usage = {0};
    reply_add_usage(reply, &batch->ask->questions[index], &usage);
    struct answer answer = fault.kind ? reply_fault_answer(fault, usage)
                                      : reply_answer(batch->tray.arena, reply, usage);
    return batch->ask->take(batch->ask->context, index, &answer, err);
}

/* A request that expired or met an outage is offered again, under the next try's id. */
static bool serve(struct batch *batch, size_t index, struct error *err)
{
    const struct question *question = &batch->ask->questions[index];
    struct reply reply = {0};
    const struct tray_line *result;
    const char *id;
    int try = 0;
    do {
        id = custom_id(batch, question, ++try);
        result = find_result(batch, id, &reply);
    } while (result && reply.fault.kind == FAULT_PASSING && try < MOST_TRIES);

    bool ok = !result || take_result(batch, index, &reply, result->where, err);
    if (!result)
        offer(batch, question, id);
    reply_free(&reply);
    return ok;
}

static enum ask_end serve_all(struct batch *batch, struct error *err)
{
    const struct ask *ask = batch->ask;
    const char *folder = batch->provider->target;
    size_t open;
    for (size_t i = 0; i < ask->count; i++)
        if (!serve(batch, i, err))
            return ASK_FAILED;
    if (!tray_save(&batch->tray, &open, err))
        return ASK_FAILED;
    ask_report(ask, ask->count - batch->waiting, 0, 0);
    if (!batch->waiting)
        return ASK_ANSWERED;

    const char *first =
        open ? arena_printf(batch->tray.arena, "submit %s, then ", batch->tray.requests_path) : "";
    (void)error_status(err, STATUS_WAITING,
                       "waiting for %zu answer%s: %sput the results in %s as NAME.jsonl and run "
                       "kforge again",
                       batch->waiting, batch->waiting == 1 ? "" : "s", first, folder);
    return ASK_WAITING;
}

enum ask_end batch_ask(struct provider *provider, const struct ask *ask, struct error *err)
{
    struct batch batch = {.provider = provider, .ask = ask};
    bool opened = tray_open(&batch.tray, provider->target, err);
    enum ask_end end = opened ? serve_all(&batch, err) : ASK_FAILED;
    tray_close(&batch.tray);
    return end;
}
