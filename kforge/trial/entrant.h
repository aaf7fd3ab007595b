/* entrant.h: one candidate on trial, and the single tests that it can be put to.
 *
 * A test does nothing to an entrant that has failed. It returns false only if judging cannot go on.
 * An answer that is passed is learnt if need be; one that has none is passed over. */
#ifndef KFORGE_ENTRANT_H
#define KFORGE_ENTRANT_H

#include "trial/oracle.h"
#include "trial/stopwatch.h"

struct entrant {
    struct oracle *oracle;
    struct arena *arena; /* for the verdict */
    struct runner runner;
    struct stopwatch watch;
    struct verdict verdict;
    struct wiring declined; /* the first on which it declined an ordinary call, if any */
};

/* `largest` is the footprint of the largest probe. The program may be one that has failed. */
void entrant_open(struct entrant *entrant, struct oracle *oracle, struct arena *arena,
                  const struct program *program, double largest);

/* Starts the processes of several at once, and stops them at once. */
bool entrants_start(struct entrant *entrants, size_t count, struct error *err);
void entrants_stop(struct entrant *entrants, size_t count);

/* The seconds after which a call on this answer's probe counts as hung. */
double entrant_deadline(const struct entrant *entrant, const struct answer *answer);

/* One call, as the probe says. */
bool entrant_try(struct entrant *entrant, struct answer *answer, struct error *err);

/* On a GPU, the first call is recorded as a graph, which is replayed later on other inputs. Both
 * answers are ordinary, at the tuned shape. On a CPU these do nothing. */
bool entrant_capture(struct entrant *entrant, struct answer *answer, struct error *err);
bool entrant_replay(struct entrant *entrant, struct answer *answer, struct error *err);

/* The same inputs again and again, with as many threads as will make a race show. */
bool entrant_repeat(struct entrant *entrant, struct answer *answer, int calls, struct error *err);

/* Two calls at once, each on buffers of its own. */
bool entrant_try_together(struct entrant *entrant, struct answer *answers[2], struct bench *second,
                          struct error *err);

/* One timed call on an ordinary probe. Its results are compared if the answer is known. */
bool entrant_time(struct entrant *entrant, struct answer *answer, struct error *err);

/* Turns the timed calls into the verdict's time, or fails it. The answer is a known ordinary one.
 */
void entrant_rule(struct entrant *entrant, const struct answer *answer,
                  const struct device *device);

/* What a captured call and its time say about a program. */
void profile_add_launches(struct profile *profile, const struct reply *captured);
void profile_add_bandwidth(struct verdict *verdict, const struct oracle *oracle,
                           const struct device *device);

#endif
