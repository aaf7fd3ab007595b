#include "provider/exchange.h"

#include "provider/service.h"

#include <string.h>

/* An event of 300 bytes for each of 128,000 tokens is under a third of this. */
enum { RESPONSE_LIMIT = 128 << 20 };

static void fail(struct exchange *exchange, enum fault_kind kind, const char *what,
                 const char *detail)
{
    struct arena *arena = exchange->arena;
    exchange->reply.fault = fault_new(arena, kind, arena_printf(arena, "%s%s", what, detail));
}

/* False if the text is not JSON. */
static bool read_json(struct exchange *exchange, const char *text)
{
    struct json *event = json_parse(text, strlen(text));
    if (!event)
        return false;
    protocol_read(exchange->protocol, exchange->arena, &exchange->reply, event);
    json_free(event);
    return true;
}

static void read_event(void *context, const char *data)
{
    struct exchange *exchange = context;
    struct reply *reply = &exchange->reply;
    if (reply->closed || reply->fault.kind)
        return;
    exchange->begun = true;
    if (text_starts(data, "[DONE]"))
        reply->closed = true;
    else if (!read_json(exchange, data))
        fail(exchange, FAULT_PASSING, "an event is not JSON: ", data);
}

static const char *word_request(struct arena *arena, const struct provider *provider,
                                const struct question *question, long long max_tokens)
{
    const struct service *service = provider->service;
    struct wording wording = {
        .model = provider->target,
        .effort = provider->effort,
        .max_tokens = max_tokens,
        .stream = true,
        .completion_limit = service->completion_limit,
        .openrouter = service->openrouter,
    };
    struct json *request = service->protocol->request(arena, &wording, question);
    const char *body = json_print(arena, request, false);
    json_free(request);
    /* Services refuse JSON that is not UTF-8, and a comment in the user's source may not be. */
    return text_printable(arena, body);
}

struct exchange *exchange_start(struct http *http, const struct provider *provider,
                                const struct question *question, long long max_tokens,
                                struct error *err)
{
    struct arena *arena = arena_new();
    const char *body = word_request(arena, provider, question, max_tokens);
    struct http_request request = {
        .method = "POST",
        .url = provider->service->url,
        .headers = provider->service->headers,
        .body = body,
        .length = strlen(body),
        .limit = RESPONSE_LIMIT,
        .silence = provider->options.timeout,
    };
    struct exchange *exchange = arena_alloc(arena, 1, sizeof *exchange);
    *exchange = (struct exchange){
        .arena = arena,
        .protocol = provider->service->protocol,
        .transfer = http_start(http, &request, err),
        .events = {.event = read_event, .context = exchange},
    };
    if (exchange->transfer)
        return exchange;
    arena_free(arena);
    return NULL;
}

static void read_error_response(struct exchange *exchange)
{
    const struct http_transfer *transfer = exchange->transfer;
    const char *location = http_header(transfer, "location");
    const char *body = buffer_text(&transfer->body);
    if (transfer->status < 400 && location)
        body = arena_printf(exchange->arena, "redirects are not followed; this one is to %s",
                            location);
    struct fault fault = fault_from_text(exchange->arena, transfer->status, body);

    const char *should_retry = http_header(transfer, "x-should-retry");
    if (should_retry && fault.kind == FAULT_PASSING && text_equal(should_retry, "false"))
        fault.kind = FAULT_FATAL;
    double delay = http_retry_after(transfer);
    if (delay >= 0)
        fault.delay = delay;
    exchange->reply.fault = fault;
}

static void read_broken_transfer(struct exchange *exchange)
{
    static const enum fault_kind kinds[] = {
        [HTTP_UNREACHABLE] = FAULT_UNREACHABLE,
        [HTTP_UNTRUSTED] = FAULT_FATAL,
        [HTTP_BROKEN] = FAULT_PASSING,
        [HTTP_TOO_LARGE] = FAULT_QUESTION,
    };
    fail(exchange, kinds[exchange->transfer->state], "", exchange->transfer->reason);
}

/* A gateway may answer without streaming, and Gemini sends some errors outside any event. */
static void read_rest(struct exchange *exchange)
{
    struct reply *reply = &exchange->reply;
    sse_flush(&exchange->events);
    const char *stray = buffer_text(&exchange->events.stray);
    if (!reply->fault.kind)
        read_json(exchange, stray);

    if (reply->stopped || reply->closed || reply->fault.kind)
        return;
    if (*stray && !exchange->begun)
        fail(exchange, FAULT_FATAL, "the response is not a model's answer: ", stray);
    else
        fail(exchange, FAULT_PASSING, "the stream ended before the answer did", "");
}

static bool is_success(int status)
{
    return status >= 200 && status < 300;
}

static void conclude(struct exchange *exchange)
{
    const struct http_transfer *transfer = exchange->transfer;
    if (transfer->status >= 300)
        read_error_response(exchange);
    else if (transfer->state == HTTP_COMPLETE)
        read_rest(exchange);
    else
        read_broken_transfer(exchange);
}

bool exchange_advance(struct exchange *exchange)
{
    struct http_transfer *transfer = exchange->transfer;
    struct reply *reply = &exchange->reply;
    if (is_success(transfer->status)) {
        sse_feed(&exchange->events, transfer->body.data, transfer->body.length);
        buffer_truncate(&transfer->body, 0);
    }
    if (!reply->closed && !reply->fault.kind) {
        if (transfer->state == HTTP_RUNNING)
            return false;
        conclude(exchange);
    }

    /* Once the model has stopped, only counts can be missing: not worth paying for it again. */
    if (reply->stopped)
        reply->fault = (struct fault){0};
    else if (!reply->fault.kind)
        reply_stop(reply, reply->reason.length ? ANSWER_REFUSED : ANSWER_DONE, "");
    return true;
}

void exchange_free(struct exchange *exchange)
{
    if (!exchange)
        return;
    http_finish(exchange->transfer);
    sse_free(&exchange->events);
    reply_free(&exchange->reply);
    arena_free(exchange->arena);
}
