/* fleet.h: a judge whose trials run in other kforge processes, which we call runners.
 *
 * A runner is started behind a prefix such as ssh or srun, and is spoken to through its standard
 * input and output alone: see wire.h. Runners start when first needed and serve every judge of a
 * run, so that a scheduler's queue is waited in once. One that is lost is started again. */
#ifndef KFORGE_FLEET_H
#define KFORGE_FLEET_H

#include "trial/judge.h"

/* `kforge` and this word make a runner. */
#define FLEET_SUBCOMMAND "serve-trials"

struct fleet_options {
    const struct strings *commands; /* one for each runner: a prefix, and then kforge */
    size_t count;
    double timeout; /* seconds to wait for one to start */
    bool is_local;  /* they are this machine's, and the Nth is for the Nth GPU */
    struct notes notes;
};

/* Starts nothing. It borrows the commands. */
struct fleet *fleet_open(const struct fleet_options *options);
void fleet_close(struct fleet *fleet);

/* Waits for the runners to say whether any has this hardware. If none can be reached it is true,
 * and leaves the reason for a judge to give. */
bool fleet_has(struct fleet *fleet, struct arch arch);

/* As judge_open, for one judge at a time. Only runners whose device is like that of the first to
 * answer take part, since others' times would not compare. */
struct judge *fleet_judge(struct fleet *fleet, const struct judge_options *options);

/* As judge_open, but with a runner for each GPU where this machine has several. */
struct judge *fleet_judge_here(const struct judge_options *options);

/* The runner's side. Serves until its input ends. `cache_dir` keeps the compiled harness. */
bool fleet_serve(const char *cache_dir, struct error *err);

#endif
