/* exchange.h: one request to a service, and the reading of its streamed response. */
#ifndef KFORGE_EXCHANGE_H
#define KFORGE_EXCHANGE_H

#include "base/http.h"
#include "provider/backend.h"
#include "provider/sse.h"

struct exchange {
    struct reply reply;
    bool begun; /* an event has arrived */

    struct arena *arena;
    const struct protocol *protocol;
    struct http_transfer *transfer;
    struct sse events;
};

struct exchange *exchange_start(struct http *http, const struct provider *provider,
                                const struct question *question, long long max_tokens,
                                struct error *err);

/* Reads what has arrived. True when it is over: the reply then has a fault, or else has stopped. */
bool exchange_advance(struct exchange *exchange);

/* Abandons it if it is not over. NULL is allowed. */
void exchange_free(struct exchange *exchange);

#endif
