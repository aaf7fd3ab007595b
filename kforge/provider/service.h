/* service.h: where a model is on the network, and which key may go there. */
#ifndef KFORGE_SERVICE_H
#define KFORGE_SERVICE_H

#include "base/text.h"
#include "provider/protocol.h"

struct service {
    const struct protocol *protocol;
    const char *base, *url;
    struct strings headers; /* with the key, if there is one */

    const char *key_origin; /* for messages: which key is sent, or why none is */
    bool lacks_key;         /* and is known to need one */
    bool key_in_clear;      /* it would cross a network unencrypted */

    bool openrouter;
    bool completion_limit; /* see struct wording; a server's complaint may also set it */
};

/* NULL, with STATUS_USAGE, for an unfit base URL. */
struct service *service_new(struct arena *arena, const struct protocol *protocol, const char *model,
                            const struct provider_options *options, struct error *err);

#endif
