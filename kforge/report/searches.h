/* searches.h: a job's recorded searches, and the rounds of the latest. */
#ifndef KFORGE_SEARCHES_H
#define KFORGE_SEARCHES_H

#include "model/transcript.h"
#include "report/job.h"
#include "search/journal.h"

#include <stdio.h>

struct recorded {
    const struct job *job;
    size_t shape;
    int number; /* among the searches of this job and shape, from 1 */
    bool latest;
    const struct journal *journal;
    const struct transcript *transcript;
};

struct searches {
    struct recorded *items;
    size_t count;
};

/* Adds the searches in `home`, the journal folder of one shape of the job. */
bool searches_read(struct arena *arena, const struct job *job, size_t shape, const char *home,
                   struct searches *searches, struct error *err);

/* Of each latest search: every round's best time and ideas, and what the models spent. */
void searches_print(struct arena *arena, struct searches searches, FILE *stream);
struct json *searches_to_json(struct arena *arena, struct searches searches);

#endif
