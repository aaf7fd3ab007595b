/* protocol.h: how one family of services words its requests and replies. Pure: no network. */
#ifndef KFORGE_PROTOCOL_H
#define KFORGE_PROTOCOL_H

#include "provider/reply.h"

/* At most one member is set. */
struct thinking_effort {
    const char *level; /* "none", "minimal", "low", "medium", "high", "xhigh" or "max" */
    long long tokens;
};

/* All that shapes a request's body, apart from the question. */
struct wording {
    const char *model; /* NULL: leave it out */
    struct thinking_effort effort;
    long long max_tokens;
    bool stream;
    bool completion_limit; /* OpenAI's: say max_completion_tokens, not max_tokens */
    bool openrouter;
};

struct credential {
    const char *variable;
    const char *header; /* up to the key */
};

struct protocol {
    const char *home;                 /* the provider's own base URL */
    const char *url_variable;         /* may name another */
    struct credential credentials[2]; /* the first that is set is sent */
    const char *header;               /* one more that each request needs, or NULL */

    /* A prompt can be read from the cache only once the response that wrote it has begun. */
    bool cache_needs_head_start;

    /* What follows the base URL. */
    const char *(*path)(struct arena *arena, const char *model);
    struct json *(*request)(struct arena *arena, const struct wording *wording,
                            const struct question *question);
    /* Takes in one event of a stream, or a whole response, that reports no error. */
    void (*read)(struct arena *arena, struct reply *reply, const struct json *event);
};

extern const struct protocol openai_protocol, anthropic_protocol, gemini_protocol;

/* Adds a block of text in Anthropic's form. With `cached`, the prompt up to its end is cached. */
void anthropic_add_text(struct json *blocks, const char *text, bool cached);

/* Takes in any event: passes it to the protocol, and records an error as the reply's fault. */
void protocol_read(const struct protocol *protocol, struct arena *arena, struct reply *reply,
                   const struct json *event);

/* Overwrites a running count if `usage` has a believable one. */
void protocol_count(long long *count, const struct json *usage, const char *key);

#endif
