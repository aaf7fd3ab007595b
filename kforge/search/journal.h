/* journal.h: the state of a search, which is whatever its records add up to.
 *
 * A running search changes its state only by adding a record (search/record.h), so a resumed one
 * is in the same state. docs/search.md lists the records. They name ideas, drafts and attempts by
 * their places in the order of writing, and hold no path and no date. */
#ifndef KFORGE_JOURNAL_H
#define KFORGE_JOURNAL_H

#include "search/logbook.h"
#include "search/reasoner.h"

struct attempts {
    const struct attempt **items;
    size_t count;
};

struct round {
    const char *reasoner;
    bool implemented; /* its ideas have their drafts */
    bool visited;     /* they were compiled on one machine, and have been judged on another */
    bool closed;
    bool gained; /* it closed with a new best time */
};

/* Candidates that met every check side by side. */
struct heat {
    const struct attempt *incumbent; /* first among the entrants, unless NULL or already failed */
    const struct attempt **entrants;
    struct verdict *verdicts;
    size_t count;
    struct baseline baseline; /* the reference as it was timed beside them */
    int judge_version;
};

struct journal {
    struct arena *arena;
    struct logbook book;
    const char *folder;
    const char *name, *key, *arch, *shape; /* NULL until the search has begun */
    double spent;                          /* seconds, in all runs up to the last record */
    double origin;                         /* the host_now time at which nothing was spent */
    const double *excused;                 /* a growing count of seconds that are not spent */

    bool measured;
    struct baseline baseline;
    struct idea **ideas;
    struct draft **drafts;
    struct attempt **attempts;
    struct round *rounds; /* round 1 is the first */
    struct heat *heats;   /* of the finals */
    size_t idea_count, draft_count, attempt_count, round_count, heat_count;
    struct strings finished; /* the reasoners whose turn is over */
    const char *ending;      /* why the last of them stopped, or NULL */
};

/* Reads one search's folder, which need not exist. NULL on an error. */
struct journal *journal_read(struct arena *arena, const char *folder, struct error *err);

/* The search's seconds until now, in all its runs. */
double journal_elapsed(const struct journal *journal);

/* From now on, what `seconds` grows by is not counted. It may be NULL. */
void journal_excuse(struct journal *journal, const double *seconds);

/* `home` is a search_options.journal. This is the folder of the search that is under way there. */
char *journal_current(struct arena *arena, const char *home);

/* The folders of all the searches in `home`, oldest first. */
bool journal_list(struct arena *arena, const char *home, struct strings *folders,
                  struct error *err);

/* The round that is under way, or NULL. */
struct round *journal_open_round(const struct journal *journal);

int journal_rounds_of(const struct journal *journal, const char *reasoner);

/* Whether the attempt is a winner of an earlier search, which this one began with. */
bool attempt_is_seed(const struct attempt *attempt);

#endif
