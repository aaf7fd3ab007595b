/* reasoner.h: what proposes ideas in plain language, and then writes them as code.
 *
 * A reasoner keeps no state that a search depends on: all that it knows is in the history, so a
 * resumed search needs nothing but its journal. */
#ifndef KFORGE_REASONER_H
#define KFORGE_REASONER_H

#include "trial/judge.h"

/* The reasoner whose one draft is the reference with its own knobs open. That draft is swept for as
 * long as time allows, and not within `sweep`. */
#define REASONER_OF_KNOBS "knobs"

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
    size_t id;                    /* its place among the search's ideas */

    /* From a reasoner that has use for them. Either may be NULL. */
    const char *author;            /* which of the reasoner's models */
    const struct attempt *partner; /* the request's, if the idea draws on it too */
};

/* One implementation of an idea. */
struct draft {
    const char *source; /* a whole candidate, which may have knobs (kernel/knobs.h) */
    const char *how;    /* what sets it apart from the idea's other drafts; may be "" */
    const char *tag;    /* the reasoner's own note */
    const char *author; /* which of the reasoner's models, or who else; NULL: kforge itself */
    const char *fault;  /* why `source` is no candidate, so that it fails untried; may be NULL */

    /* From the search. */
    size_t id;
    const struct idea *idea;
    const struct attempt *mends; /* the failure that this repairs, or NULL */
    bool sent_back;              /* a repair of it was asked for */
    int rejections;              /* settings that passed the screening, but not every check */
};

/* A draft at one setting of its knobs, and how it fared. */
struct attempt {
    const struct idea *idea;
    const struct draft *draft;
    struct bindings setting;
    struct verdict verdict;

    size_t id;
    int round;                /* in which it was tried, which may be later than its idea's */
    const char *device;       /* the name of the one that timed it */
    double reference_seconds; /* on that device; 0 if unknown */
    bool swept;               /* a further setting, not the draft's best guess */
    bool again;               /* it repeats an attempt that another kind of device timed */
    bool compiled;            /* on a machine that could not run it */
    bool judged;              /* `verdict` is set */
    bool certified;           /* it has passed every check */
    bool outdated;            /* but those of another version of the judge */
    bool duplicate;           /* an earlier attempt compiled to the same code */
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

    int round;          /* the one being asked about */
    bool unmeasured;    /* there is no baseline yet; only a costly reasoner is asked then */
    const char *folder; /* the journal's, where a reasoner may keep files that travel with it */
};

/* Asks for different ideas for making `parent` faster. None is a fair answer. */
struct idea_request {
    const struct attempt *parent;
    size_t wanted;
    struct idea *ideas; /* the answer */
    size_t count;
    const struct attempt *partner; /* another of the beam to combine the parent with, or NULL */
};

/* Asks for implementations. A reasoner may exceed `wanted` with drafts of which few can be right.
 */
struct draft_request {
    const struct idea *idea;
    size_t wanted;
    struct draft *drafts; /* the answer */
    size_t count;
    const struct attempt *failed; /* for a repair: what to mend */
};

struct reasoner {
    const struct reasoner_ops *ops; /* first member of an implementation */
    const char *name;
    /* Its answers are paid for. They are asked for and compiled even where the hardware is absent,
     * tried even once `max_time` is spent, and built only on parents that passed every check. */
    bool costly;
    /* Its drafts owe nothing to their parents' knobs, so sweeps wait for as long as they gain. It
     * may change this when it thinks. */
    bool climbs;
};

/* A round's requests come together, so that they can be served at once. */
struct reasoner_ops {
    bool (*think)(struct reasoner *reasoner, struct arena *arena, const struct history *history,
                  struct idea_request *requests, size_t count, struct error *err);
    bool (*implement)(struct reasoner *reasoner, struct arena *arena, const struct history *history,
                      struct draft_request *requests, size_t count, struct error *err);
    /* NULL if the reasoner learns nothing from evidence. */
    bool (*repair)(struct reasoner *reasoner, struct arena *arena, const struct history *history,
                   struct draft_request *requests, size_t count, struct error *err);
};

#endif
