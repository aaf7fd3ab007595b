/* reply.h: one response as it is being read, and the answer that it makes. */
#ifndef KFORGE_REPLY_H
#define KFORGE_REPLY_H

#include "base/buffer.h"
#include "provider/fault.h"
#include "provider/provider.h"

/* Zeroed is empty. */
struct reply {
    struct buffer text;
    struct buffer reason; /* for a refusal or failure */
    size_t thinking;      /* bytes of thinking that came apart from the text */

    bool stopped; /* the model has ended its answer, for `stop` */
    enum answer_stop stop;
    bool closed; /* the stream's end marker came, so nothing more will */

    struct usage usage; /* a count of 0 was not reported */
    struct fault fault;
};

/* `reason` is kept for a refusal or failure that has none yet. */
void reply_stop(struct reply *reply, enum answer_stop stop, const char *reason);

/* The output tokens so far: as reported once the reply is whole, and until then by its length. */
long long reply_output_tokens(const struct reply *reply);

/* Adds what the reply used to `total`, estimating the counts that the server did not give. */
void reply_add_usage(const struct reply *reply, const struct question *question,
                     struct usage *total);

/* The answer of a reply that has stopped. */
struct answer reply_answer(struct arena *arena, const struct reply *reply, struct usage usage);

/* The answer to a question that met `fault`, and is not tried again. */
struct answer reply_fault_answer(struct fault fault, struct usage usage);

void reply_free(struct reply *reply);

#endif
