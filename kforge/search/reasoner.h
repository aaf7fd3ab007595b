/* reasoner.h: what proposes ideas in plain language, and then writes them as code.
 *
 * A reasoner keeps no state that a search depends on: all that it knows is in the history, so a
 * resumed search needs nothing but its journal. */
#ifndef KFORGE_REASONER_H
#define KFORGE_REASONER_H

#include "trial/judge.h"

enum family {
    FAMILY_MEMORY,
    FAMILY_LATENCY,
    FAMILY_PRECISION,
    FAMILY_INSTRUCTIONS,
    FAMILY_OCCUPANCY,
    FAMILY_CONTROL,
    FAMILY_COUNT,
};

/* "memory access", "latency hiding", "precision", "instructions", "occupancy", "control flow" */
const char *family_name(enum family family);
bool family_parse(const char *name, enum family *family);

struct idea {
    /* From the reasoner. No string is NULL. */
    enum family family;
    const char *text;  /* what to do, in a sentence or two */
    const char *why;   /* why it applies, from the parent's measurements */
    const char *shows; /* instructions that the compiled code should then have */
    const char *tag;   /* the reasoner's own note */

    /* From the search. */
    int round;
    const char *reasoner;
    const struct attempt *parent; /* NULL: the reference */
};

/* One implementation of an idea. */
struct draft {
    const char *source; /* a whole candidate, which may have knobs (kernel/knobs.h) */
    const char *how;    /* what sets it apart from the idea's other drafts; may be "" */
    const char *tag;    /* the reasoner's own note */
};

/* A draft at one setting of its knobs, and how it fared. */
struct attempt {
    const struct idea *idea;
    const struct draft *draft;
    struct bindings setting;
    struct verdict verdict;
};

struct history {
    const struct kernel *kernel;
    const struct shape *shape;
    struct arch arch;
    struct baseline baseline;
    const struct idea **ideas;
    size_t idea_count;
    const struct attempt **attempts; /* the judged ones */
    size_t attempt_count;
};

/* Asks for different ideas for making `parent` faster. None is a fair answer. */
struct idea_request {
    const struct attempt *parent;
    size_t wanted;
    struct idea *ideas; /* the answer */
    size_t count;
};

/* Asks for implementations. A reasoner may exceed `wanted` with drafts of which few can be right.
 */
struct draft_request {
    const struct idea *idea;
    size_t wanted;
    struct draft *drafts; /* the answer */
    size_t count;
};

struct reasoner {
    const struct reasoner_ops *ops; /* first member of an implementation */
    const char *name;
};

/* A round's requests come together, so that they can be served at once. */
struct reasoner_ops {
    bool (*think)(struct reasoner *reasoner, struct arena *arena, const struct history *history,
                  struct idea_request *requests, size_t count, struct error *err);
    bool (*implement)(struct reasoner *reasoner, struct arena *arena, const struct history *history,
                      struct draft_request *requests, size_t count, struct error *err);
};

#endif
