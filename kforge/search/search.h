/* search.h: ideas first, then code, for one kernel, architecture and shape.
 *
 * Every answer and verdict goes into a journal before it is used, so running the same search again
 * takes it up where it stopped. */
#ifndef KFORGE_SEARCH_H
#define KFORGE_SEARCH_H

#include "search/reasoner.h"
#include "search/result.h"

struct search_progress {
    enum { SEARCH_BASELINE, SEARCH_IDEA, SEARCH_TRYING, SEARCH_VERDICT, SEARCH_FINALS } event;
    int round;
    const struct idea *idea;       /* for SEARCH_IDEA, SEARCH_TRYING and SEARCH_VERDICT */
    const struct attempt *attempt; /* for SEARCH_VERDICT */
    double reference_seconds;      /* 0 until it is known */
    double best_seconds;           /* likewise */
    double seconds_left;
};

struct search_options {
    const struct kernel *kernel;
    size_t shape;
    struct arch arch;
    struct effort effort;
    double deadline; /* a host_now time at which the whole run's budget ends; 0: none */

    struct judge *judge;
    struct reasoner *const *reasoners; /* each starts from the best of the one before */
    size_t reasoner_count;

    /* What is cached, or NULL. With a source it seeds the search, and stays unless it is beaten or
     * fails. */
    const struct winner *incumbent;

    const char *journal; /* a folder of this search's own; the caller holds the key's lock */
    void (*report)(void *context, const struct search_progress *progress); /* may be NULL */
    void *context;
    struct notes notes;

    int jobs;      /* how many candidates the judge compiles at once */
    int repairs;   /* how often in a row a failed draft may go back to its reasoner */
    int patience;  /* rounds in a row without a gain that end a reasoner's turn; 0: two */
    int finalists; /* challengers that are new in each heat of the finals; 0: three */
};

struct search_result {
    struct winner winner;
    int trials;     /* candidates that this run judged; set on failure too */
    bool improved;  /* the winner is neither the incumbent nor the reference */
    bool barren;    /* no candidate passed, in this run or those that it resumes */
    bool cut_short; /* by `deadline`, before anything was judged: not worth caching */
};

/* After a failure the journal is kept, and nothing may be cached. STATUS_WAITING is no fault. A
 * finished search that was not retired gives its result again, with no trial. */
bool search_run(struct arena *arena, const struct search_options *options,
                struct search_result *result, struct error *err);

/* Once the result is stored: keeps the journal as history, so that the next search starts afresh.
 */
bool search_retire(const char *journal, struct error *err);

#endif
