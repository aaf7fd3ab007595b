/* Anthropic's Messages. */
#include "provider/protocol.h"

#include "base/text.h"

#include <string.h>

enum { SMALLEST_BUDGET = 1024 };

static const char *path(struct arena *arena, const char *model)
{
    (void)arena, (void)model;
    return "/v1/messages";
}

void anthropic_add_text(struct json *blocks, const char *text, bool cached)
{
    struct json *block = json_put(blocks, NULL, json_new_object());
    json_put_string(block, "type", "text");
    json_put_string(block, "text", text);
    if (cached)
        json_put_string(json_put(block, "cache_control", json_new_object()), "type", "ephemeral");
}

/* The service refuses a block of nothing but space. */
static bool is_blank(const char *text)
{
    return !text[strspn(text, " \t\r\n")];
}

static void put_user(struct arena *arena, struct json *message, const struct question *question)
{
    json_put_string(message, "role", "user");
    struct json *blocks = json_put(message, "content", json_new_array());
    const char *shared = arena_strndup(arena, question->user, question->shared);
    const char *rest = question->user + question->shared;
    if (is_blank(shared) || is_blank(rest)) {
        anthropic_add_text(blocks, question->user, !is_blank(shared));
        return;
    }
    anthropic_add_text(blocks, shared, true);
    anthropic_add_text(blocks, rest, false);
}

static struct json *put_thinking(struct json *body, const char *type)
{
    struct json *thinking = json_put(body, "thinking", json_new_object());
    json_put_string(thinking, "type", type);
    return thinking;
}

/* The budget has to stay under the limit, and the answer needs room too. */
static void put_budget(struct json *body, long long budget, long long limit)
{
    if (budget < SMALLEST_BUDGET)
        budget = SMALLEST_BUDGET;
    if (budget > limit * 3 / 4)
        budget = limit * 3 / 4;
    if (budget >= SMALLEST_BUDGET)
        json_put_number(put_thinking(body, "enabled"), "budget_tokens", (double)budget);
}

static void put_level(struct json *body, const char *level)
{
    if (text_equal(level, "none")) {
        put_thinking(body, "disabled");
        return;
    }
    put_thinking(body, "adaptive");
    json_put_string(json_put(body, "output_config", json_new_object()), "effort",
                    text_equal(level, "minimal") ? "low" : level);
}

static struct json *request(struct arena *arena, const struct wording *wording,
                            const struct question *question)
{
    struct json *body = json_new_object();
    json_put_string(body, "model", wording->model);
    json_put_number(body, "max_tokens", (double)wording->max_tokens);
    if (!is_blank(question->system))
        anthropic_add_text(json_put(body, "system", json_new_array()), question->system, true);
    struct json *messages = json_put(body, "messages", json_new_array());
    put_user(arena, json_put(messages, NULL, json_new_object()), question);

    if (wording->effort.level)
        put_level(body, wording->effort.level);
    else if (wording->effort.tokens)
        put_budget(body, wording->effort.tokens, wording->max_tokens);
    json_put_bool(body, "stream", wording->stream);
    return body;
}

/* Each count is cumulative, and input_tokens leaves out what the cache served or stored. */
static void read_usage(struct usage *total, const struct json *usage)
{
    long long uncached = total->input - total->cached - total->cache_write;
    protocol_count(&uncached, usage, "input_tokens");
    protocol_count(&total->cached, usage, "cache_read_input_tokens");
    protocol_count(&total->cache_write, usage, "cache_creation_input_tokens");
    protocol_count(&total->output, usage, "output_tokens");
    total->input = uncached + total->cached + total->cache_write;
}

/* A content block, or a delta of one. */
static void read_block(struct reply *reply, const struct json *block)
{
    const char *type = json_string(block, "type", "");
    if (text_equal(type, "text") || text_equal(type, "text_delta"))
        buffer_puts(&reply->text, json_string(block, "text", ""));
    reply->thinking += strlen(json_string(block, "thinking", ""));
}

static void read_stop(struct arena *arena, struct reply *reply, const struct json *message)
{
    const char *reason = json_string(message, "stop_reason", NULL);
    if (!reason)
        return;
    const char *words = json_string(json_get(message, "stop_details"), "explanation",
                                    arena_printf(arena, "the answer ended with '%s'", reason));
    if (text_equal(reason, "end_turn") || text_equal(reason, "stop_sequence"))
        reply_stop(reply, ANSWER_DONE, words);
    else if (text_equal(reason, "max_tokens") || text_starts(reason, "model_context_window"))
        reply_stop(reply, ANSWER_TRUNCATED, words);
    else
        reply_stop(reply, text_equal(reason, "refusal") ? ANSWER_REFUSED : ANSWER_FAILED, words);
}

static void read_message(struct arena *arena, struct reply *reply, const struct json *message)
{
    for (const struct json *block = json_first(json_get(message, "content")); block;
         block = json_next(block))
        read_block(reply, block);
    read_usage(&reply->usage, json_get(message, "usage"));
    read_stop(arena, reply, message);
}

static void read_event(struct arena *arena, struct reply *reply, const struct json *event)
{
    const char *type = json_string(event, "type", "");
    if (text_equal(type, "message")) {
        read_message(arena, reply, event);
    } else if (text_equal(type, "message_start")) {
        read_message(arena, reply, json_get(event, "message"));
    } else if (text_equal(type, "content_block_start")) {
        read_block(reply, json_get(event, "content_block"));
    } else if (text_equal(type, "content_block_delta")) {
        read_block(reply, json_get(event, "delta"));
    } else if (text_equal(type, "message_delta")) {
        read_usage(&reply->usage, json_get(event, "usage"));
        read_stop(arena, reply, json_get(event, "delta"));
    } else if (text_equal(type, "message_stop")) {
        reply->closed = true;
    }
}

const struct protocol anthropic_protocol = {
    .home = "https://api.anthropic.com",
    .url_variable = "ANTHROPIC_BASE_URL",
    .credentials = {{"ANTHROPIC_API_KEY", "x-api-key: "},
                    {"ANTHROPIC_AUTH_TOKEN", "Authorization: Bearer "}},
    .header = "anthropic-version: 2023-06-01",
    .cache_needs_head_start = true,
    .path = path,
    .request = request,
    .read = read_event,
};
