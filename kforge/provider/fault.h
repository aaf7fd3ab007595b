/* fault.h: what a provider's error means for us. One reader serves every provider's layout, since
 * gateways pass on each other's errors. */
#ifndef KFORGE_FAULT_H
#define KFORGE_FAULT_H

#include "base/json.h"

enum fault_kind {
    FAULT_NONE,
    FAULT_PASSING,     /* the same request may succeed later */
    FAULT_UNREACHABLE, /* no connection was made */
    FAULT_QUESTION,    /* this question cannot be answered, but others may be */
    FAULT_REFUSAL,     /* this question is against the provider's policy */
    FAULT_KEY,
    FAULT_FATAL, /* no question can be answered */
};

struct fault {
    enum fault_kind kind;
    const char *words; /* the status and the provider's message: one short line, without keys */
    double delay;      /* the seconds to wait that the provider asked for; negative: it did not */

    /* What may mend the request. */
    bool limit_misnamed; /* the server wants max_completion_tokens */
    bool limit_too_high; /* for this model, or for what is left of its context */
};

struct fault fault_new(struct arena *arena, enum fault_kind kind, const char *words);

/* Whether an event or a body reports an error. */
bool fault_is_in(const struct json *body);

/* `status` is the HTTP status, or 0 for an error inside a successful response. */
struct fault fault_from_json(struct arena *arena, int status, const struct json *body);

/* The same for a body that need not be JSON. */
struct fault fault_from_text(struct arena *arena, int status, const char *body);

#endif
