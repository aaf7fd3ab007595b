/* model_settings.h: the settings of the model reasoner, and their readers. */
#ifndef KFORGE_MODEL_SETTINGS_H
#define KFORGE_MODEL_SETTINGS_H

#include "cmd/assignment.h"
#include "model/spending.h"

/* This machine's part in a search that moves between two. */
enum relay {
    RELAY_OFF,
    RELAY_ASK,   /* search even where the hardware is absent */
    RELAY_JUDGE, /* never ask the model */
};

struct model_url {
    const char *url; /* NULL: the provider's usual one */
    bool trusted;    /* the user named it, so keys may go there */
};

struct cost_limit {
    double dollars; /* 0: none */
    bool given;     /* so every model needs a price */
};

struct model_settings {
    struct strings names; /* with absolute paths */
    struct model_url url;
    const char *effort, *batch_model; /* NULL: none */
    int jobs, answer_tokens;
    double timeout;
    double max_tokens; /* 0: no limit */
    struct cost_limit max_cost;
    struct prices prices;
    enum relay relay;
};

/* Each is named after its member, or reads a word into a `const char *`. */
assignment_reader model_read_names, model_read_url, model_read_effort, model_read_word,
    model_read_max_tokens, model_read_max_cost, model_read_prices, model_read_relay;

#endif
