/* Google's Gemini API. */
#include "provider/protocol.h"

#include "base/text.h"

#include <ctype.h>
#include <string.h>

static const char *path(struct arena *arena, const char *model)
{
    if (text_starts(model, "models/"))
        model += strlen("models/");
    struct buffer escaped = {0};
    for (const unsigned char *at = (const unsigned char *)model; *at; at++)
        buffer_printf(&escaped, isalnum(*at) || strchr("-._", *at) ? "%c" : "%%%02X", *at);
    return arena_printf(arena, "/v1beta/models/%s:streamGenerateContent?alt=sse",
                        buffer_finish(&escaped, arena));
}

static struct json *put_text(struct json *container, const char *key, const char *text)
{
    struct json *content = json_put(container, key, json_new_object());
    struct json *parts = json_put(content, "parts", json_new_array());
    json_put_string(json_put(parts, NULL, json_new_object()), "text", text);
    return content;
}

static const char *level_name(const char *level)
{
    return text_equal(level, "minimal")  ? "MINIMAL"
           : text_equal(level, "low")    ? "LOW"
           : text_equal(level, "medium") ? "MEDIUM"
                                         : "HIGH";
}

static void put_effort(struct json *config, struct thinking_effort effort)
{
    if (!effort.level && !effort.tokens)
        return;
    struct json *thinking = json_put(config, "thinkingConfig", json_new_object());
    if (effort.level && !text_equal(effort.level, "none"))
        json_put_string(thinking, "thinkingLevel", level_name(effort.level));
    else
        json_put_number(thinking, "thinkingBudget", (double)effort.tokens);
}

static struct json *request(struct arena *arena, const struct wording *wording,
                            const struct question *question)
{
    (void)arena;
    struct json *body = json_new_object();
    if (*question->system)
        put_text(body, "systemInstruction", question->system);
    struct json *contents = json_put(body, "contents", json_new_array());
    json_put_string(put_text(contents, NULL, question->user), "role", "user");

    struct json *config = json_put(body, "generationConfig", json_new_object());
    json_put_number(config, "maxOutputTokens", (double)wording->max_tokens);
    put_effort(config, wording->effort);
    return body;
}

static void read_parts(struct reply *reply, const struct json *parts)
{
    for (const struct json *part = json_first(parts); part; part = json_next(part)) {
        const char *text = json_string(part, "text", "");
        if (json_bool(part, "thought", false))
            reply->thinking += strlen(text);
        else
            buffer_puts(&reply->text, text);
    }
}

static enum answer_stop stop_for(const char *finish)
{
    static const char *const refusals[] = {"SAFETY", "RECITATION", "BLOCKLIST",
                                           "PROHIBITED_CONTENT", "SPII"};
    for (size_t i = 0; i < COUNT_OF(refusals); i++)
        if (text_equal(finish, refusals[i]))
            return ANSWER_REFUSED;
    if (text_equal(finish, "MAX_TOKENS") || text_equal(finish, "CONTINUATION"))
        return ANSWER_TRUNCATED;
    return text_equal(finish, "STOP") ? ANSWER_DONE : ANSWER_FAILED;
}

/* Thoughts are counted apart from the answer, and billed like it. */
static void read_usage(struct usage *total, const struct json *usage)
{
    long long answer = 0, thoughts = 0;
    protocol_count(&total->input, usage, "promptTokenCount");
    protocol_count(&total->cached, usage, "cachedContentTokenCount");
    protocol_count(&answer, usage, "candidatesTokenCount");
    protocol_count(&thoughts, usage, "thoughtsTokenCount");
    if (answer + thoughts > total->output)
        total->output = answer + thoughts;
}

static void read_event(struct arena *arena, struct reply *reply, const struct json *event)
{
    const struct json *candidate = json_first(json_get(event, "candidates"));
    const char *finish = json_string(candidate, "finishReason", NULL);
    const char *block = json_string(json_get(event, "promptFeedback"), "blockReason", NULL);

    read_parts(reply, json_get(json_get(candidate, "content"), "parts"));
    read_usage(&reply->usage, json_get(event, "usageMetadata"));
    if (block)
        reply_stop(reply, ANSWER_REFUSED, arena_printf(arena, "the prompt was blocked: %s", block));
    else if (finish)
        reply_stop(reply, stop_for(finish),
                   arena_printf(arena, "the answer ended with '%s'", finish));
}

const struct protocol gemini_protocol = {
    .home = "https://generativelanguage.googleapis.com",
    .url_variable = "GOOGLE_GEMINI_BASE_URL",
    .credentials = {{"GOOGLE_API_KEY", "x-goog-api-key: "}, {"GEMINI_API_KEY", "x-goog-api-key: "}},
    .path = path,
    .request = request,
    .read = read_event,
};
