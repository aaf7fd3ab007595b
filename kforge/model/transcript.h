/* transcript.h: every question put to a model in one search, and every answer.
 *
 * A question is written before it is sent, and an answer as soon as it is whole. So none is paid
 * for twice, and one that is asked again has the same words. docs/models.md lists the records. */
#ifndef KFORGE_TRANSCRIPT_H
#define KFORGE_TRANSCRIPT_H

#include "base/text.h"
#include "provider/provider.h"
#include "search/logbook.h"

struct exchange {
    const char *model;
    struct question question;
    bool answered;
    struct answer answer; /* its usage is priced if the server or the settings gave a price */
};

struct transcript {
    struct arena *arena;
    struct logbook book;
    struct strings passages; /* text that several questions share */
    struct exchange **exchanges;
    size_t count;
};

/* `folder` is a journal's. NULL on an error. */
struct transcript *transcript_read(struct arena *arena, const char *folder, struct error *err);

/* The latest exchange with this id, or NULL. */
const struct exchange *transcript_find(const struct transcript *transcript, const char *id);

bool transcript_ask(struct transcript *transcript, const char *model,
                    const struct question *question, struct error *err);
bool transcript_answer(struct transcript *transcript, const char *id, const struct answer *answer,
                       struct error *err);

/* "done", "truncated", "refused" or "failed" */
const char *transcript_stop_name(enum answer_stop stop);

#endif
