/* spending.h: tokens and dollars, by model. Pure. */
#ifndef KFORGE_SPENDING_H
#define KFORGE_SPENDING_H

#include "model/transcript.h"

/* Dollars for a million tokens. */
struct price {
    const char *model;
    double input, output, cached;
};

struct prices {
    struct price *items;
    size_t count;
};

/* "MODEL=INPUT/OUTPUT" or "MODEL=INPUT/OUTPUT/CACHED". */
bool price_parse(struct arena *arena, const char *text, struct price *price);

/* NULL if the model has none. */
const struct price *price_find(struct prices prices, const char *model);

/* Prices the usage, unless the server has or `price` is NULL. */
struct usage price_usage(const struct price *price, struct usage usage);

struct account {
    const char *model;
    long long answers;
    struct usage usage; /* priced if any answer was, and likewise estimated */
};

struct spending {
    struct account *accounts;
    size_t count;
};

void spending_add(struct arena *arena, struct spending *spending, struct account account);
struct spending spending_of(struct arena *arena, const struct transcript *transcript);
struct usage spending_total(struct spending spending);

/* "12.3k tokens, $0.41" */
char *usage_text(struct arena *arena, struct usage usage);

/* "openai:M: 9 answers, 40.1k tokens in (30.0k cached), 8.20k out, $0.41" */
char *account_text(struct arena *arena, const struct account *account);
struct json *spending_to_json(struct spending spending);

#endif
