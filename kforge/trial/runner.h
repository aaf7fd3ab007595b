/* runner.h: the judge's side of a child process that calls one program.
 *
 * The process starts when it is needed, and again after a failure. Between calls it is stopped, so
 * that it can neither finish work late nor disturb another's timing. */
#ifndef KFORGE_RUNNER_H
#define KFORGE_RUNNER_H

#include "trial/bench.h"
#include "trial/harness/protocol.h"
#include "trial/target.h"

/* Set the first four members, as far as they apply, and zero the rest. Between calls, a candidate
 * may be replaced by another, which then shares the process with what the first left there. */
struct runner {
    const struct target *target;
    const struct program *program;
    size_t memory;       /* the bytes that a candidate may allocate */
    struct strings tool; /* a command to run it under */

    struct child *child;
    int channel;
    bool greeted;
    const struct program *loaded;
    uint64_t serial;
    struct loan {
        const struct bench *bench;
        int generation;
    } loans[PROTOCOL_SETS][KERNEL_MOST_PARAMS];
};

struct call {
    enum verb verb;
    const struct bench *benches[PROTOCOL_SETS]; /* the second for VERB_TOGETHER */
    int threads;                                /* on a CPU; 0: one for each core */
    unsigned seed;                              /* for an `inputs` function */
    double timeout;
};

struct run {
    struct verdict verdict;      /* a pass only says that the call returned 0 and kept in bounds */
    const struct param *culprit; /* the buffer that it strayed from, where that is known */
    struct reply reply;          /* the runner's word, on the time above all */
    double wall;                 /* our own measure, which includes the talking */
};

/* These fail only if the harness does; what a program does is in the run. runner_start does not
 * wait, so that several can start at once, and runner_await then does. */
bool runner_start(struct runner *runner, struct error *err);
bool runner_await(struct runner *runner, struct error *err);
bool runner_call(struct runner *runner, struct arena *arena, const struct call *call,
                 struct run *run, struct error *err);

/* Takes back its loans, so that their memory can be freed. One that does not comply is stopped. */
void runner_vacate(struct runner *runner);

/* Kills it without waiting, which saves time when several are about to be stopped. */
void runner_dismiss(const struct runner *runner);
void runner_stop(struct runner *runner);

/* Lets it end by itself for up to `grace` seconds. Returns what it printed. */
const char *runner_retire(struct runner *runner, struct arena *arena, double grace);

#endif
