/* http.h: HTTP and HTTPS transfers, several at once; the adapter for libcurl.
 *
 * No redirect is followed, so a request's headers reach only the host that its URL names. The usual
 * proxy variables apply, except to this machine's own addresses. SSL_CERT_FILE or CURL_CA_BUNDLE
 * may name the certificates to trust. */
#ifndef KFORGE_HTTP_H
#define KFORGE_HTTP_H

#include "base/buffer.h"
#include "base/error.h"
#include "base/text.h"

struct http_request {
    const char *method, *url;
    struct strings headers;      /* "Name: value" */
    const char *user, *password; /* for basic authentication; NULL: none */
    const char *s3_region;       /* instead, sign for S3 with them as the key's id and secret */
    const void *body;            /* NULL: none; borrowed until the transfer is finished */
    size_t length;
    size_t limit;   /* the most bytes of body to receive */
    double silence; /* seconds without a byte either way that break the transfer */
};

enum http_state {
    HTTP_RUNNING,
    HTTP_COMPLETE,    /* with any status */
    HTTP_UNREACHABLE, /* no connection was made */
    HTTP_UNTRUSTED,   /* the server's certificate could not be verified */
    HTTP_BROKEN,      /* cut off, or silent for too long */
    HTTP_TOO_LARGE,
};

struct http_transfer {
    enum http_state state;
    int status;         /* 0 until the headers have arrived */
    struct buffer body; /* grows as it arrives; a reader of a stream may empty it */
    char reason[256];   /* for any state after HTTP_COMPLETE */
};

/* A set of transfers that share connections. Finish them all before closing it. */
struct http *http_open(struct error *err);
void http_close(struct http *http);

/* NULL for a URL that is not http or https, or a header with a line break in it. */
struct http_transfer *http_start(struct http *http, const struct http_request *request,
                                 struct error *err);

/* Moves every transfer on, after waiting up to `seconds` for something to happen. */
void http_wait(struct http *http, double seconds);

/* The value of a response header, or NULL. */
const char *http_header(const struct http_transfer *transfer, const char *name);

/* The seconds that the response's Retry-After asks for; negative if it has none. */
double http_retry_after(const struct http_transfer *transfer);

/* Frees a transfer, abandoning it if it still runs. NULL is allowed. */
void http_finish(struct http_transfer *transfer);

bool http_is_url(const char *url);
bool http_is_loopback(const char *url);

#endif
