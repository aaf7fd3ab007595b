/* OpenAI's Chat Completions, which llama.cpp, vLLM, Ollama and OpenRouter speak too. */
#include "provider/protocol.h"

#include "base/text.h"

#include <math.h>
#include <string.h>

static const char *path(struct arena *arena, const char *model)
{
    (void)arena, (void)model;
    return "/chat/completions";
}

static struct json *add_message(struct json *messages, const char *role)
{
    struct json *message = json_put(messages, NULL, json_new_object());
    json_put_string(message, "role", role);
    return message;
}

/* Caching is automatic, except for the Anthropic models behind OpenRouter. */
static void put_system(struct json *message, const struct wording *wording, const char *text)
{
    if (!wording->openrouter || !text_starts(wording->model, "anthropic/")) {
        json_put_string(message, "content", text);
        return;
    }
    anthropic_add_text(json_put(message, "content", json_new_array()), text, true);
}

static void put_effort(struct json *body, const struct wording *wording)
{
    struct thinking_effort effort = wording->effort;
    if (wording->openrouter && effort.level)
        json_put_string(json_put(body, "reasoning", json_new_object()), "effort", effort.level);
    else if (wording->openrouter && effort.tokens)
        json_put_number(json_put(body, "reasoning", json_new_object()), "max_tokens",
                        (double)effort.tokens);
    else if (effort.level)
        json_put_string(body, "reasoning_effort", effort.level);
}

static struct json *request(struct arena *arena, const struct wording *wording,
                            const struct question *question)
{
    (void)arena;
    struct json *body = json_new_object();
    if (wording->model)
        json_put_string(body, "model", wording->model);

    struct json *messages = json_put(body, "messages", json_new_array());
    if (*question->system)
        put_system(add_message(messages, "system"), wording, question->system);
    json_put_string(add_message(messages, "user"), "content", question->user);

    /* OpenAI's reasoning models refuse the old name, and Ollama ignores the new one. */
    json_put_number(body, wording->completion_limit ? "max_completion_tokens" : "max_tokens",
                    (double)wording->max_tokens);
    put_effort(body, wording);
    if (wording->stream) {
        json_put_bool(body, "stream", true);
        json_put_bool(json_put(body, "stream_options", json_new_object()), "include_usage", true);
    }
    return body;
}

static void read_message(struct reply *reply, const struct json *message)
{
    const struct json *content = json_get(message, "content");
    buffer_puts(&reply->text, json_string(content, NULL, ""));
    for (const struct json *part = json_first(content); part; part = json_next(part))
        if (text_equal(json_string(part, "type", ""), "text"))
            buffer_puts(&reply->text, json_string(part, "text", ""));

    buffer_puts(&reply->reason, json_string(message, "refusal", ""));
    reply->thinking +=
        strlen(json_string(message, "reasoning", json_string(message, "reasoning_content", "")));
}

static void read_finish(struct arena *arena, struct reply *reply, const char *finish)
{
    const char *words = arena_printf(arena, "the answer ended with '%s'", finish);
    if (text_equal(finish, "error") || text_equal(finish, "abort"))
        reply->fault = fault_new(arena, FAULT_PASSING, words);
    else if (reply->reason.length || text_equal(finish, "content_filter"))
        reply_stop(reply, ANSWER_REFUSED, words);
    else if (text_ends(finish, "length"))
        reply_stop(reply, ANSWER_TRUNCATED, words);
    else if (text_equal(finish, "tool_calls") || text_equal(finish, "function_call"))
        reply_stop(reply, ANSWER_FAILED, words);
    else /* "stop", which other servers also call "eos" or "end_turn" */
        reply_stop(reply, ANSWER_DONE, words);
}

static void read_usage(struct usage *total, const struct json *usage)
{
    const struct json *details = json_get(usage, "prompt_tokens_details");
    protocol_count(&total->input, usage, "prompt_tokens");
    protocol_count(&total->cached, details, "cached_tokens");
    protocol_count(&total->cache_write, details, "cache_write_tokens");
    protocol_count(&total->output, usage, "completion_tokens");

    double cost = json_number(usage, "cost", NAN);
    if (isfinite(cost) && cost >= 0) {
        total->cost = cost;
        total->priced = true;
    }
}

static void read_event(struct arena *arena, struct reply *reply, const struct json *event)
{
    const struct json *choice = json_first(json_get(event, "choices"));
    const struct json *delta = json_get(choice, "delta");
    const char *finish = json_string(choice, "finish_reason", "");

    read_message(reply, delta ? delta : json_get(choice, "message"));
    read_usage(&reply->usage, json_get(event, "usage"));
    if (fault_is_in(choice))
        reply->fault = fault_from_json(arena, 0, choice);
    else if (*finish)
        read_finish(arena, reply, finish);
    else if (!delta && json_get(choice, "message"))
        read_finish(arena, reply, "stop");
}

const struct protocol openai_protocol = {
    .home = "https://api.openai.com/v1",
    .url_variable = "OPENAI_BASE_URL",
    .credentials = {{"OPENAI_API_KEY", "Authorization: Bearer "}},
    .path = path,
    .request = request,
    .read = read_event,
};
