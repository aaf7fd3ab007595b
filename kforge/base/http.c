#include "base/http.h"

#include "base/file.h"
#include "base/footprint.h"
#include "base/host.h"
#include "base/libcurl.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>
#include <time.h>

enum { CONNECT_SECONDS = 10, HEADER_LIMIT = 256 * 1024 };

struct transfer {
    struct http_transfer shown; /* first, since callers hold a pointer to it */
    struct http *http;
    struct transfer *next;
    struct arena *arena;

    CURL *handle;
    struct curl_slist *request_headers;
    char curl_error[CURL_ERROR_SIZE];

    struct strings headers;
    size_t header_bytes, body_bytes, limit;
    curl_off_t sent;
    double silence, last_activity;
};

struct http {
    const struct libcurl *curl;
    CURLM *multi;
    struct transfer *transfers;
};

bool http_is_url(const char *url)
{
    return text_starts(url, "http://") || text_starts(url, "https://");
}

bool http_is_loopback(const char *url)
{
    if (!http_is_url(url))
        return false;
    const char *authority = strchr(url, '/') + 2;
    static const char *const hosts[] = {"localhost", "127.0.0.1", "[::1]"};
    for (size_t i = 0; i < COUNT_OF(hosts); i++) {
        if (!text_starts(authority, hosts[i]))
            continue;
        const char *rest = authority + strlen(hosts[i]);
        if (*rest == ':')
            rest += 1 + strspn(rest + 1, "0123456789");
        return *rest == '/' || !*rest;
    }
    return false;
}

struct http *http_open(struct error *err)
{
    const struct libcurl *curl = libcurl_load(err);
    if (!curl)
        return NULL;
    CURLM *multi = curl->multi_init();
    if (!multi) {
        (void)error_set(err, "libcurl cannot make a set of transfers");
        return NULL;
    }
    struct http *http = must_realloc(NULL, sizeof *http);
    *http = (struct http){.curl = curl, .multi = multi};
    return http;
}

void http_close(struct http *http)
{
    http->curl->multi_cleanup(http->multi);
    free(http);
}

/* The first end stands: libcurl also reports a transfer that we broke off, in vaguer words. */
static void end(struct transfer *transfer, enum http_state state, const char *reason)
{
    if (transfer->shown.state != HTTP_RUNNING)
        return;
    transfer->shown.state = state;
    snprintf(transfer->shown.reason, sizeof transfer->shown.reason, "%s", reason);
}

static bool count_bytes(struct transfer *transfer, size_t *total, size_t length, size_t limit)
{
    transfer->last_activity = host_now();
    *total += length;
    if (*total > limit)
        end(transfer, HTTP_TOO_LARGE,
            arena_printf(transfer->arena, "the response is over the limit of %s",
                         text_bytes(transfer->arena, (double)limit)));
    return *total <= limit;
}

static long info_number(const struct transfer *transfer, CURLINFO what)
{
    long number = 0;
    transfer->http->curl->easy_getinfo(transfer->handle, what, &number);
    return number;
}

static size_t receive_header(char *bytes, size_t size, size_t count, void *context)
{
    struct transfer *transfer = context;
    size_t length = size * count;
    if (!count_bytes(transfer, &transfer->header_bytes, length, HEADER_LIMIT))
        return 0;

    struct arena *arena = transfer->arena;
    const char *line = text_trim(arena, arena_strndup(arena, bytes, length));
    if (text_starts(line, "HTTP/")) /* those before were a proxy's, or an interim response's */
        transfer->headers = (struct strings){0};
    else if (*line)
        strings_add(arena, &transfer->headers, line);
    else
        transfer->shown.status = (int)info_number(transfer, CURLINFO_RESPONSE_CODE);
    return length;
}

static size_t receive_body(char *bytes, size_t size, size_t count, void *context)
{
    struct transfer *transfer = context;
    size_t length = size * count;
    if (!count_bytes(transfer, &transfer->body_bytes, length, transfer->limit))
        return 0;
    buffer_add(&transfer->shown.body, bytes, length);
    return length;
}

/* A libcurl that came with kforge may look for the certificates of another distribution. */
static const char *trusted_certificates(void)
{
    static const char *const variables[] = {"SSL_CERT_FILE", "CURL_CA_BUNDLE"};
    static const char *const bundles[] = {
        "/etc/ssl/certs/ca-certificates.crt",
        "/etc/pki/tls/certs/ca-bundle.crt",
        "/etc/ssl/ca-bundle.pem",
    };
    for (size_t i = 0; i < COUNT_OF(variables); i++) {
        const char *path = getenv(variables[i]);
        if (path && *path)
            return path;
    }
    for (size_t i = 0; i < COUNT_OF(bundles); i++)
        if (file_exists(bundles[i]))
            return bundles[i];
    return NULL;
}

static void set_connection(const struct libcurl *curl, CURL *handle, const char *url)
{
    curl->easy_setopt(handle, CURLOPT_URL, url);
    curl->easy_setopt(handle, CURLOPT_CONNECTTIMEOUT, (long)CONNECT_SECONDS);
    curl->easy_setopt(handle, CURLOPT_TCP_KEEPALIVE, 1L);
#if CURL_AT_LEAST_VERSION(7, 87, 0)
    /* Otherwise abandoning a transfer waits for a name server that does not answer. */
    curl->easy_setopt(handle, CURLOPT_QUICK_EXIT, 1L);
#endif
    if (http_is_loopback(url))
        curl->easy_setopt(handle, CURLOPT_PROXY, "");
    const char *certificates = trusted_certificates();
    if (certificates)
        curl->easy_setopt(handle, CURLOPT_CAINFO, certificates);
}

static void set_request(struct transfer *transfer, const struct http_request *request)
{
    const struct libcurl *curl = transfer->http->curl;
    CURL *handle = transfer->handle;

    /* An empty Expect saves a round trip, or a second's wait on a server that ignores it. Some
     * versions of libcurl would sign it without sending it. */
    struct curl_slist *headers = request->s3_region ? NULL : curl->slist_append(NULL, "Expect:");
    for (size_t i = 0; i < request->headers.count; i++)
        headers = curl->slist_append(headers, request->headers.items[i]);
    transfer->request_headers = headers;

    curl->easy_setopt(handle, CURLOPT_CUSTOMREQUEST, request->method);
    curl->easy_setopt(handle, CURLOPT_NOBODY, (long)text_equal(request->method, "HEAD"));
    curl->easy_setopt(handle, CURLOPT_USERAGENT, "kforge");
    curl->easy_setopt(handle, CURLOPT_HTTPHEADER, headers);
    if (request->body) {
        curl->easy_setopt(handle, CURLOPT_POSTFIELDS, request->body);
        curl->easy_setopt(handle, CURLOPT_POSTFIELDSIZE_LARGE, (curl_off_t)request->length);
    }
}

/* A libcurl that cannot sign must not get the secret, which it would send as a password. */
static void set_credentials(struct transfer *transfer, const struct http_request *request)
{
    const struct libcurl *curl = transfer->http->curl;
    if (request->s3_region &&
        curl->easy_setopt(transfer->handle, CURLOPT_AWS_SIGV4,
                          arena_printf(transfer->arena, "aws:amz:%s:s3", request->s3_region))) {
        end(transfer, HTTP_BROKEN, "S3 needs libcurl 7.75 or later");
    } else if (request->user) {
        curl->easy_setopt(transfer->handle, CURLOPT_USERNAME, request->user);
        curl->easy_setopt(transfer->handle, CURLOPT_PASSWORD, request->password);
    }
}

static void set_receivers(struct transfer *transfer)
{
    const struct libcurl *curl = transfer->http->curl;
    curl->easy_setopt(transfer->handle, CURLOPT_HEADERFUNCTION, receive_header);
    curl->easy_setopt(transfer->handle, CURLOPT_HEADERDATA, transfer);
    curl->easy_setopt(transfer->handle, CURLOPT_WRITEFUNCTION, receive_body);
    curl->easy_setopt(transfer->handle, CURLOPT_WRITEDATA, transfer);
    curl->easy_setopt(transfer->handle, CURLOPT_ERRORBUFFER, transfer->curl_error);
}

/* The messages quote neither URL nor header value, since both may hold a secret. */
static bool check_request(const struct http_request *request, struct error *err)
{
    if (!http_is_url(request->url))
        return error_set(err, "a URL must start with http:// or https://");
    for (size_t i = 0; i < request->headers.count; i++) {
        const char *header = request->headers.items[i];
        if (strpbrk(header, "\r\n"))
            return error_set(err, "the value for the header %.*s has a line break in it",
                             (int)strcspn(header, ":"), header);
    }
    return true;
}

struct http_transfer *http_start(struct http *http, const struct http_request *request,
                                 struct error *err)
{
    footprint_spoil();
    if (!check_request(request, err))
        return NULL;
    struct arena *arena = arena_new();
    struct transfer *transfer = arena_alloc(arena, 1, sizeof *transfer);
    *transfer = (struct transfer){
        .http = http,
        .next = http->transfers,
        .arena = arena,
        .handle = http->curl->easy_init(),
        .limit = request->limit,
        .silence = request->silence,
        .last_activity = host_now(),
    };
    http->transfers = transfer;

    set_connection(http->curl, transfer->handle, request->url);
    set_request(transfer, request);
    set_credentials(transfer, request);
    set_receivers(transfer);
    if (http->curl->multi_add_handle(http->multi, transfer->handle) != CURLM_OK)
        end(transfer, HTTP_BROKEN, "libcurl cannot start the transfer");
    return &transfer->shown;
}

static enum http_state state_after(const struct transfer *transfer, CURLcode code)
{
    switch (code) {
    case CURLE_OK:
        return HTTP_COMPLETE;
    case CURLE_COULDNT_RESOLVE_PROXY:
    case CURLE_COULDNT_RESOLVE_HOST:
    case CURLE_COULDNT_CONNECT:
    case CURLE_OPERATION_TIMEDOUT: /* libcurl times only the connecting */
        return HTTP_UNREACHABLE;
    case CURLE_PEER_FAILED_VERIFICATION:
    case CURLE_SSL_CACERT_BADFILE:
        return HTTP_UNTRUSTED;
    default: /* a proxy may have refused to connect us */
        return info_number(transfer, CURLINFO_HTTP_CONNECTCODE) >= 300 ? HTTP_UNREACHABLE
                                                                       : HTTP_BROKEN;
    }
}

static void collect_ends(struct http *http)
{
    int queued;
    for (const CURLMsg *message; (message = http->curl->multi_info_read(http->multi, &queued));) {
        CURLcode code = message->data.result;
        for (struct transfer *each = http->transfers; each; each = each->next)
            if (message->msg == CURLMSG_DONE && each->handle == message->easy_handle)
                end(each, state_after(each, code),
                    each->curl_error[0] ? each->curl_error : http->curl->easy_strerror(code));
    }
}

/* libcurl's own test is of an average speed, which a stream of rare keep-alives would fail. */
static void end_if_silent(struct transfer *transfer)
{
    const struct libcurl *curl = transfer->http->curl;
    curl_off_t sent = 0;
    curl->easy_getinfo(transfer->handle, CURLINFO_SIZE_UPLOAD_T, &sent);
    if (sent != transfer->sent)
        transfer->last_activity = host_now();
    transfer->sent = sent;
    if (host_now() - transfer->last_activity < transfer->silence)
        return;

    end(transfer, HTTP_BROKEN,
        arena_printf(transfer->arena, "nothing arrived for %s",
                     text_seconds(transfer->arena, transfer->silence)));
    curl->multi_remove_handle(transfer->http->multi, transfer->handle);
}

void http_wait(struct http *http, double seconds)
{
    int running;
    http->curl->multi_poll(http->multi, NULL, 0, (int)ceil(seconds * 1000), NULL);
    http->curl->multi_perform(http->multi, &running);
    collect_ends(http);
    for (struct transfer *each = http->transfers; each; each = each->next)
        if (each->shown.state == HTTP_RUNNING)
            end_if_silent(each);
}

const char *http_header(const struct http_transfer *transfer, const char *name)
{
    struct strings headers = ((const struct transfer *)transfer)->headers;
    size_t length = strlen(name);
    for (size_t i = 0; i < headers.count; i++) {
        const char *line = headers.items[i];
        if (strncasecmp(line, name, length) == 0 && line[length] == ':')
            return line + length + 1 + strspn(line + length + 1, " \t");
    }
    return NULL;
}

static double delay_in_header(const struct http_transfer *transfer, const char *name)
{
    const char *value = http_header(transfer, name);
    if (!value)
        return -1;
    char *rest;
    double number = strtod(value, &rest);
    return rest != value && !*rest && number >= 0 ? number : -1;
}

double http_retry_after(const struct http_transfer *transfer)
{
    double milliseconds = delay_in_header(transfer, "retry-after-ms");
    if (milliseconds >= 0)
        return milliseconds / 1000;
    double seconds = delay_in_header(transfer, "retry-after");
    const char *date = http_header(transfer, "retry-after");
    if (seconds >= 0 || !date)
        return seconds;
    time_t when = ((const struct transfer *)transfer)->http->curl->getdate(date, NULL);
    return when < 0 ? -1 : fmax(0, difftime(when, time(NULL)));
}

void http_finish(struct http_transfer *transfer)
{
    if (!transfer)
        return;
    struct transfer *whole = (struct transfer *)transfer;
    struct http *http = whole->http;
    struct transfer **link = &http->transfers;
    while (*link != whole)
        link = &(*link)->next;
    *link = whole->next;

    http->curl->multi_remove_handle(http->multi, whole->handle);
    http->curl->easy_cleanup(whole->handle);
    http->curl->slist_free_all(whole->request_headers);
    buffer_free(&transfer->body);
    arena_free(whole->arena);
}
