/* address.h: where a remote's URL leads, and which credentials go there.
 *
 * Credentials come from the environment, or from the URL itself, and from nowhere else. No message
 * quotes a URL, since it may hold a password. */
#ifndef KFORGE_ADDRESS_H
#define KFORGE_ADDRESS_H

#include "base/error.h"
#include "base/text.h"

struct address {
    const char *label; /* the URL without its password */
    const char *base;  /* an http or https URL that ends in a slash */
    bool is_s3;
    struct strings headers;
    const char *user, *password, *s3_region; /* as in struct http_request */
    const char *advice;                      /* for when the server denies us */
};

bool address_is_url(const char *place);

/* Whether it is an http, https or s3 URL that kforge can use. A failure has STATUS_USAGE. */
bool address_check(struct arena *arena, const char *url, struct error *err);

/* "host" or "host:port", in lower case. */
char *address_host(struct arena *arena, const char *url);

/* The user's token or login goes to a web server only if it is `credited`. The AWS variables go to
 * Amazon, or to the endpoint that the environment names. */
bool address_resolve(struct arena *arena, const char *url, bool credited, struct address *address,
                     struct error *err);

#endif
