#include "provider/fault.h"

#include "base/text.h"
#include "provider/keys.h"

#include <stdlib.h>
#include <string.h>

enum { LONGEST_WORDS = 600 };

/* Marks are looked for anywhere in an error, which spares us knowing each provider's fields. */
static const char *const spent[] = {
    "insufficient_quota", "credit_balance", "spend_limit", "billing_error", "PerDay", "Daily", NULL,
};
static const char *const bad_key[] = {
    "authentication_error", "invalid_api_key", "API_KEY_INVALID", "permission_error", NULL,
};
static const char *const against_policy[] = {
    "content_policy_violation", "content_filter", "invalid_prompt", "flagged_input", NULL,
};
static const char *const too_long[] = {
    "context_length",    "context length",
    "context size",      "context window",
    "context_size",      "context limit",
    "request_too_large", "prompt is too long",
    "input token count", NULL,
};
static const char *const about_the_limit[] = {
    "max_tokens",        "max_completion_tokens", "maxOutputTokens",
    "in the completion", "output tokens",         NULL,
};
static const char *const bad_request[] = {"invalid_request_error", "not_found", NULL};

static bool has_mark(const char *text, const char *const *marks)
{
    for (; *marks; marks++)
        if (strstr(text, *marks))
            return true;
    return false;
}

/* `status` is 0 if neither the response nor the error states one. */
static enum fault_kind classify(int status, const char *text)
{
    if (status == 402 || has_mark(text, spent))
        return FAULT_FATAL;
    if (has_mark(text, against_policy))
        return FAULT_REFUSAL;
    if (status == 401 || status == 403 || has_mark(text, bad_key))
        return FAULT_KEY;
    if (status == 413 || has_mark(text, too_long))
        return FAULT_QUESTION;
    if (status == 408 || status == 409 || status == 429 || (status >= 500 && status != 501))
        return FAULT_PASSING;
    return status || has_mark(text, bad_request) ? FAULT_FATAL : FAULT_PASSING;
}

struct fault fault_new(struct arena *arena, enum fault_kind kind, const char *words)
{
    /* Keys go first: cutting the text could leave a part of one that is no longer recognised. */
    struct strings pieces = text_split(arena, keys_redact(arena, words), " \t\r\n");
    const char *line = text_printable(arena, strings_join(arena, pieces, " "));
    return (struct fault){
        .kind = kind,
        .words = text_shorten(arena, line, LONGEST_WORDS),
        .delay = -1,
    };
}

static struct fault judge(struct arena *arena, int status, const char *text, const char *words)
{
    struct fault fault = fault_new(arena, classify(status, text), words);
    if (status == 400 && has_mark(text, about_the_limit)) {
        fault.limit_misnamed = strstr(text, "unsupported_parameter") != NULL;
        fault.limit_too_high = !fault.limit_misnamed;
    }
    return fault;
}

static const char *with_status(struct arena *arena, int status, const char *message)
{
    if (!status)
        return message;
    return arena_printf(arena, "HTTP %d%s%s", status, *message ? ": " : "", message);
}

/* The error proper: an object, or in some servers a string. */
static const struct json *find_error(const struct json *body)
{
    if (json_is_array(body))
        body = json_first(body);
    const struct json *inner = json_get(body, "error");
    if (json_is_object(inner))
        return json_get(inner, "error") ? find_error(inner) : inner;
    if (json_string(inner, NULL, NULL))
        return inner;
    return text_equal(json_string(body, "object", ""), "error") ? body : NULL;
}

bool fault_is_in(const struct json *body)
{
    return find_error(body) != NULL;
}

/* Gemini's is in the body, as in "34.07s". */
static double asked_delay(const struct json *error)
{
    for (const struct json *detail = json_first(json_get(error, "details")); detail;
         detail = json_next(detail)) {
        const char *delay = json_string(detail, "retryDelay", NULL);
        if (delay)
            return strtod(delay, NULL);
    }
    return -1;
}

struct fault fault_from_json(struct arena *arena, int status, const struct json *body)
{
    const struct json *error = fault_is_in(body) ? find_error(body) : body;
    const char *text = json_print(arena, error, false);
    const char *message = json_string(error, "message", json_string(error, NULL, text));

    long long code = json_integer(error, "code", 0);
    if (!status && code >= 400 && code < 600)
        status = (int)code;
    struct fault fault = judge(arena, status, text, with_status(arena, status, message));
    fault.delay = asked_delay(error);
    return fault;
}

struct fault fault_from_text(struct arena *arena, int status, const char *body)
{
    struct json *parsed = json_parse(body, strlen(body));
    /* A gateway's page may hold any words, so only its status counts. */
    struct fault fault = parsed ? fault_from_json(arena, status, parsed)
                                : judge(arena, status, "", with_status(arena, status, body));
    json_free(parsed);
    return fault;
}
