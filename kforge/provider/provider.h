/* provider.h: carries questions to a language model, and its answers back.
 *
 * A provider knows nothing of kernels, and remembers no answer: the caller records each one as it
 * arrives, and asks again only for those that it lacks. */
#ifndef KFORGE_PROVIDER_H
#define KFORGE_PROVIDER_H

#include "base/error.h"
#include "base/note.h"

/* Zeroed is the default of each. A provider takes those that apply to its kind. */
struct provider_options {
    const char *base_url;    /* NULL: the provider's usual variable, or else its own service */
    bool withhold_key;       /* the user did not choose `base_url`, so no key may go there */
    const char *effort;      /* how hard to think: none, minimal ... max, or a number of tokens */
    const char *batch_model; /* the model that a batch's requests name */
    int concurrency;         /* requests in flight; 0: 8 */
    double timeout;          /* seconds of silence, or of a command's run; 0: 600 */
    struct notes notes;      /* hears of retries */
};

struct question {
    const char *id; /* unique in one call, and the same whenever this is asked again */
    const char *system, *user;
    size_t shared;        /* bytes at the start of `user` that other questions repeat; may be 0 */
    long long max_tokens; /* of output, thinking included, over all tries together */
};

/* Tokens, over all tries of one question. */
struct usage {
    long long input;
    long long cached;      /* the part of `input` that was read from a prompt cache */
    long long cache_write; /* the part of `input` that was written to one */
    long long output;      /* thinking included */
    double cost;           /* dollars, if `priced` */
    bool priced;           /* the server stated the cost */
    bool estimated;        /* the server gave no counts, so they come from lengths */
};

enum answer_stop {
    ANSWER_DONE,
    ANSWER_TRUNCATED, /* by the token limit or the model's context */
    ANSWER_REFUSED,
    ANSWER_FAILED, /* this question alone: too long, out of time, or it kept breaking off */
};

struct answer {
    enum answer_stop stop;
    const char *text;   /* printable UTF-8 with "\n" line ends, without thinking or keys */
    const char *reason; /* the provider's words if refused or failed, else "" */
    struct usage usage;
};

struct ask_progress {
    size_t answered, running, total;
    long long tokens; /* an estimate of the output so far of the questions that still run */
};

struct ask {
    const struct question *questions;
    size_t count;
    double deadline; /* a host_now time at which open questions are answered as failed; 0: none */

    /* Called once for a question, as soon as its answer is whole, in any order. The answer is
     * borrowed. False ends the call at once, with `err`. */
    bool (*take)(void *context, size_t index, const struct answer *answer, struct error *err);
    void (*report)(void *context, struct ask_progress progress); /* may be NULL */
    void *context;
};

/* All but ASK_ANSWERED fill in the error. Answers that were under way are still taken first. */
enum ask_end {
    ASK_ANSWERED,
    ASK_WAITING,     /* STATUS_WAITING: the rest will be answered later, as in a batch */
    ASK_UNREACHABLE, /* STATUS_FAILED: no connection could be made; the caller may wait instead */
    ASK_FAILED, /* a missing or refused key, a spent quota, an unknown model, a lasting outage */
};

struct provider;

/* `name` is openai:MODEL, anthropic:MODEL, gemini:MODEL, command:PROGRAM or batch:FOLDER. Opening
 * touches neither network nor disk and needs no key, so a recorded search replays anywhere. The
 * provider lives in `arena`. NULL, with STATUS_USAGE, for a wrong name or option. */
struct provider *provider_open(struct arena *arena, const char *name,
                               const struct provider_options *options, struct error *err);

/* Whether it has its key, or its program. It asks nothing, so a key may yet be refused. */
bool provider_is_ready(const struct provider *provider, struct error *err);

enum ask_end provider_ask(struct provider *provider, const struct ask *ask, struct error *err);

/* About how many tokens `bytes` of source code and prose make, erring towards more. */
static inline long long provider_estimate_tokens(size_t bytes)
{
    return (long long)(bytes + 2) / 3;
}

#endif
