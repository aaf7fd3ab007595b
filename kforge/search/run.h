/* run.h: one process's part of a search, and its dealings with the judge. For search/ alone. */
#ifndef KFORGE_RUN_H
#define KFORGE_RUN_H

#include "search/record.h"
#include "search/search.h"

struct run {
    struct arena *arena;
    const struct search_options *options;
    struct journal *journal;
    struct bindings names;           /* the shape's, for `require` lines */
    const struct attempt *incumbent; /* the seed that stands for options->incumbent, or NULL */
    enum { HARDWARE_UNKNOWN, HARDWARE_PRESENT, HARDWARE_ABSENT } hardware;
    struct error absence; /* what the judge said if it is absent */
    struct baseline baseline;
    double time_limit; /* seconds of the whole search's time at which this reasoner's turn ends */
    int trials;
};

void run_report(const struct run *run, struct search_progress progress);

bool run_has_judged(const struct run *run);
bool run_is_past_deadline(const struct run *run);
/* The kernel's own budget always allows one verdict. */
bool run_is_out_of_time(const struct run *run);

/* Finds out, once a run, whether the hardware is here, and takes the baseline if it is. */
bool run_probe(struct run *run, struct error *err);

/* The same, but absent hardware is STATUS_WAITING. */
bool run_need_hardware(struct run *run, struct error *err);

/* These record each verdict. With `paid`, only the whole run's deadline stops the screening. */
bool run_screen(struct run *run, struct attempts attempts, bool paid, struct error *err);
bool run_compile(struct run *run, struct attempts attempts, struct error *err);

/* Leaves the recording to the caller. */
bool run_certify(struct run *run, struct attempts entrants, struct heat *heat, struct error *err);

#endif
