/* result.h: what a search was given to spend, and what it found. Entries store both. */
#ifndef KFORGE_RESULT_H
#define KFORGE_RESULT_H

#include "trial/verdict.h"

struct effort {
    int rounds, ideas, variants, beam;
    int sweep;       /* further knob settings tried in a round */
    double max_time; /* seconds */
};

/* One idea on the way to a winner. No string is NULL. */
struct step {
    int round;
    const char *reasoner, *family, *idea, *why, *how;
    const char *setting; /* "THREADS=256 UNROLL=4" */
    const char *shows;   /* the instructions that the idea promised */
    bool shown;          /* whether the compiled code has them all */
    double seconds;
};

struct json *step_to_json(const struct step *step);
struct step step_from_json(struct arena *arena, const struct json *json);

/* The outcome for one shape. */
struct winner {
    const char *source;     /* with its knobs applied; NULL: the reference is unbeaten */
    struct verdict verdict; /* from the final judging; the reference's if it is unbeaten */
    double reference_seconds;
    struct device device;
    int judge_version;
    struct step *trail; /* from the reference onwards */
    size_t trail_length;
};

#endif
