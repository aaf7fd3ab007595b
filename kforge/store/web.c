/* A web server or an S3 bucket as a store: one GET or PUT for each value, many at once. */
#include "store/store.h"

#include "base/host.h"
#include "base/http.h"
#include "store/address.h"
#include "store/entry.h"
#include "store/keyring.h"

#include <math.h>
#include <string.h>

enum { AT_ONCE = 32, LONGEST_CODE = 60 };

/* Shorter waits are not held against a remote, or a long run would wear out a sound one. */
static const double PROMPT_SECONDS = 1;

struct web {
    struct store store;
    struct address address;
    struct http *http; /* opened by the first request, since loading libcurl is slow */
    double timeout, waited;
    bool patient;
};

struct flight {
    struct http_transfer *transfer; /* NULL: this slot is free */
    size_t index;
    bool is_retry;
};

/* One request for each name. */
struct errand {
    struct web *web;
    struct arena *arena;
    struct strings names;
    const char *body; /* NULL: GET */
    struct store_sink sink;
    size_t started, answered;
    struct flight flights[AT_ONCE];
};

static bool launch(const struct errand *errand, struct flight *flight, struct error *err)
{
    struct arena *arena = errand->arena;
    const struct address *address = &errand->web->address;
    const char *body = errand->body;
    struct http_request request = {
        .method = body ? "PUT" : "GET",
        .url = arena_printf(arena, "%s%s", address->base, errand->names.items[flight->index]),
        .user = address->user,
        .password = address->password,
        .s3_region = address->s3_region,
        .body = body,
        .length = body ? strlen(body) : 0,
        .limit = ENTRY_LIMIT,
        .silence = errand->web->timeout,
    };
    strings_add_all(arena, &request.headers, address->headers);
    if (body)
        strings_add(arena, &request.headers, "Content-Type: application/octet-stream");
    /* S3 insists on it, and libcurl before 8.0 leaves it out. */
    if (address->s3_region)
        strings_add(arena, &request.headers,
                    arena_printf(arena, "x-amz-content-sha256: %s",
                                 keyring_sha256(arena, body ? body : "")));
    flight->transfer = http_start(errand->web->http, &request, err);
    return flight->transfer != NULL;
}

/* The word by which S3 says what was wrong, or "". */
static const char *s3_code(struct arena *arena, const struct http_transfer *transfer)
{
    const char *code = strstr(buffer_text(&transfer->body), "<Code>");
    code = code ? code + strlen("<Code>") : "";
    size_t length = strcspn(code, "<");
    return text_printable(arena, arena_strndup(arena, code, length > LONGEST_CODE ? 0 : length));
}

static struct store_answer interpret(const struct errand *errand,
                                     const struct http_transfer *transfer)
{
    struct arena *arena = errand->arena;
    const struct address *address = &errand->web->address;
    int status = transfer->status;
    if (transfer->state == HTTP_TOO_LARGE && status == 200 && !errand->body)
        return (struct store_answer){STORE_DAMAGED, .why = transfer->reason};
    if (transfer->state != HTTP_COMPLETE)
        return (struct store_answer){STORE_FAILED, .why = transfer->reason};
    if (status / 100 == 2)
        return (struct store_answer){STORE_OK, .value = &transfer->body};

    const char *code = address->is_s3 ? s3_code(arena, transfer) : "";
    if (status == 404 && !errand->body && !text_equal(code, "NoSuchBucket"))
        return (struct store_answer){.status = STORE_MISS};
    bool denied = status == 401 || status == 403;
    const char *advice = denied              ? address->advice
                         : status / 100 != 3 ? NULL
                         : address->is_s3    ? "check AWS_REGION"
                                             : "redirects are not followed";
    const char *why = arena_printf(arena, "HTTP status %d%s%s%s%s", status, *code ? " " : "", code,
                                   advice ? "; " : "", advice ? advice : "");
    return (struct store_answer){denied ? STORE_DENIED : STORE_FAILED, .why = why};
}

/* A sound service under load sheds the odd request. */
static bool deserves_retry(const struct flight *flight)
{
    int status = flight->transfer->status;
    return !flight->is_retry && (status == 429 || status / 100 == 5);
}

static bool land(struct errand *errand, struct flight *flight, struct error *err)
{
    bool retry = deserves_retry(flight), ok = true;
    struct store_answer answer = interpret(errand, flight->transfer);
    if (answer.status != STORE_FAILED) {
        errand->sink.take(errand->sink.context, flight->index, answer);
        errand->answered++;
    } else if (!retry) {
        ok = error_set(err, "%s", answer.why);
    }
    http_finish(flight->transfer);
    *flight = (struct flight){.index = flight->index, .is_retry = true};
    return ok && (!retry || launch(errand, flight, err));
}

static bool tend(struct errand *errand, struct flight *flight, struct error *err)
{
    if (flight->transfer && flight->transfer->state != HTTP_RUNNING && !land(errand, flight, err))
        return false;
    if (flight->transfer || errand->started == errand->names.count)
        return true;
    *flight = (struct flight){.index = errand->started++};
    return launch(errand, flight, err);
}

static bool fly(struct errand *errand, double deadline, struct error *err)
{
    for (;; http_wait(errand->web->http, 0.05)) {
        for (size_t i = 0; i < AT_ONCE; i++) {
            if (!tend(errand, &errand->flights[i], err))
                return false;
            if (errand->answered == errand->names.count)
                return true;
            if (host_now() > deadline)
                return error_set(err, "it has kept us waiting for %s, which is remote_timeout",
                                 text_seconds(errand->arena, errand->web->timeout));
        }
    }
}

static bool run(struct errand errand, struct error *err)
{
    struct web *web = errand.web;
    if (!web->http && !(web->http = http_open(err)))
        return false;
    errand.arena = arena_new();
    double start = host_now();
    bool ok = fly(&errand, web->patient ? INFINITY : start + web->timeout - web->waited, err);
    if (host_now() - start > PROMPT_SECONDS)
        web->waited += host_now() - start;
    for (size_t i = 0; i < AT_ONCE; i++)
        http_finish(errand.flights[i].transfer);
    arena_free(errand.arena);
    return ok;
}

static bool web_get(struct store *store, struct strings names, struct store_sink sink,
                    struct error *err)
{
    return run((struct errand){.web = (struct web *)store, .names = names, .sink = sink}, err);
}

struct receipt {
    enum store_status status;
    struct error *err;
};

static void take_receipt(void *context, size_t index, struct store_answer answer)
{
    (void)index;
    struct receipt *receipt = context;
    receipt->status = answer.status;
    if (answer.status != STORE_OK)
        (void)error_set(receipt->err, "%s", answer.why);
}

static enum store_status web_put(struct store *store, const char *name, const char *value,
                                 struct error *err)
{
    struct receipt receipt = {STORE_FAILED, err};
    struct errand errand = {.web = (struct web *)store,
                            .names = {&name, 1},
                            .body = value,
                            .sink = {take_receipt, &receipt}};
    return run(errand, err) ? receipt.status : STORE_FAILED;
}

static void web_close(struct store *store)
{
    struct web *web = (struct web *)store;
    if (web->http)
        http_close(web->http);
}

struct store *store_open_web(struct arena *arena, const struct address *address, double timeout,
                             bool patient)
{
    static const struct store_ops ops = {.get = web_get, .put = web_put, .close = web_close};
    struct web *web = arena_alloc(arena, 1, sizeof *web);
    *web = (struct web){{&ops, address->label}, *address, .timeout = timeout, .patient = patient};
    return &web->store;
}
