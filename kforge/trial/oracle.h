/* oracle.h: runs the reference, and remembers as many of its answers as memory allows. */
#ifndef KFORGE_ORACLE_H
#define KFORGE_ORACLE_H

#include "trial/feeder.h"
#include "trial/witness.h"

enum { ORACLE_MOST_ANSWERS = 256 };

struct oracle {
    const struct target *target;
    const struct kernel *kernel;
    struct planner planner;
    struct bench bench; /* for the reference and every candidate */

    struct program reference, original, wide, inputs;
    struct runner runner;
    struct feeder feeder;
    struct witness witness;
    struct witness plain; /* the reference as it is, to hold against a wide witness */

    bool ordinary_is_finite;
    double slowest;                            /* seconds, of the reference's calls so far */
    double budget;                             /* bytes for known answers */
    double idle_budget;                        /* for all, while others have the device */
    struct answer *known[ORACLE_MOST_ANSWERS]; /* the least recently used first */
    size_t known_count;
};

/* Compiles the user's code, and allocates nothing on the device. The oracle must stay where it is,
 * and may be closed after a failure too. */
bool oracle_open(struct oracle *oracle, struct arena *arena, const struct target *target,
                 struct error *err);
void oracle_close(struct oracle *oracle);

/* Sees how much memory is free. Call it once before any other use, in a turn at the device. */
void oracle_take_room(struct oracle *oracle);

/* Ends a turn: frees a GPU's memory for other runs, but for answers that are small or slow to get.
 */
void oracle_make_way(struct oracle *oracle);

/* Makes the answer known, or finds that it has none. It may use the oracle's bench. The answer must
 * stay where it is until it is forgotten; of the known ones, the last two are sure to stay known.
 */
bool oracle_learn(struct oracle *oracle, struct answer *answer, struct error *err);
void oracle_forget(struct oracle *oracle, struct answer *answer);

/* Arranges a bench for a probe, with its inputs and fresh poison. The answer need not be known. */
bool oracle_set_up(struct oracle *oracle, const struct answer *answer, struct bench *bench,
                   enum placement placement, struct error *err);

/* Calls the reference on a bench as it stands. */
bool oracle_call(struct oracle *oracle, struct arena *arena, enum verb verb,
                 const struct bench *bench, struct run *run, struct error *err);

#endif
