/* feeder.h: puts a probe's inputs on a bench, with the kernel's `inputs` function if it has one. */
#ifndef KFORGE_FEEDER_H
#define KFORGE_FEEDER_H

#include "trial/answer.h"
#include "trial/runner.h"

struct feeder {
    const struct diet *diet;
    struct target host; /* the function runs on the CPU, whatever the trials' target */
    struct bench bench;
    struct runner runner;
};

/* `program` is the `inputs` function, or NULL. The feeder must stay where it is. */
bool feeder_open(struct feeder *feeder, struct arena *arena, const struct workshop *workshop,
                 const struct diet *diet, const struct program *program, struct error *err);
void feeder_close(struct feeder *feeder);

/* Fills the inputs of an arranged bench, from the answer's copies where it has them. */
bool feeder_fill(struct feeder *feeder, const struct answer *answer, const struct bench *bench,
                 struct error *err);

/* Fills only the `in` buffers again, for a known answer, which cannot fail. */
void feeder_restore(const struct feeder *feeder, const struct answer *answer,
                    const struct bench *bench);

#endif
