/* panel.h: the models of a run, and the one way to ask them: recorded, and within the budget. */
#ifndef KFORGE_PANEL_H
#define KFORGE_PANEL_H

#include "model/spending.h"

struct panel_progress {
    const char *model;
    const char *subject; /* "ideas", "drafts" or "repairs" */
    size_t answered, total;
    struct usage usage; /* of the whole search, with an estimate for the answers under way */
};

struct panel_options {
    struct strings models; /* as provider_open takes them; at least one */
    struct provider_options provider;
    struct prices prices;    /* by label */
    long long answer_tokens; /* the most in one answer */
    bool silent;             /* this machine asks nothing: a question means waiting */
};

struct member {
    const char *label;
    struct provider *provider;
    const struct price *price; /* or NULL */
    const char *unreachable;   /* why, once that was found, so that it is not tried again */
};

struct panel {
    struct arena *arena;
    struct panel_options options;
    struct member *members;
    size_t count;
    struct spending spending; /* by this process, until its owner empties it */

    void (*report)(void *context, const struct panel_progress *progress); /* may be NULL */
    void *context;
};

/* For one search, over all its runs. 0: no limit. */
struct budget {
    double tokens, dollars;
};

struct query {
    struct question question; /* the panel sets its token limit */
    size_t member;
    const struct exchange *exchange; /* the result; NULL if the budget did not allow it */
};

struct hearing {
    const char *kernel, *subject; /* for messages */
    struct transcript *transcript;
    struct budget budget;
    struct query *queries;
    size_t count;
};

/* A model's name without any folder, which is what gets recorded and priced. */
const char *panel_label(struct arena *arena, const char *name, const char *batch_model);

/* Touches neither network nor disk. NULL, with STATUS_USAGE, for a wrong name or option. */
struct panel *panel_open(struct arena *arena, const struct panel_options *options,
                         struct error *err);

/* Answers each query from the transcript, or else by asking. With STATUS_WAITING or any other
 * failure, the answers that did come are in the transcript. */
bool panel_hear(struct panel *panel, const struct hearing *hearing, struct error *err);

#endif
