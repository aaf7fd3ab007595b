/* audition.h: judges the files of `try` at one shape, each at the best setting of its knobs. */
#ifndef KFORGE_AUDITION_H
#define KFORGE_AUDITION_H

#include "cmd/project.h"
#include "kernel/knobs.h"
#include "report/judged.h"

struct candidate {
    const char *file, *text;
    struct knobs knobs;
    bool gpu;
};

struct audition {
    const struct job *job; /* if it has an entry, its winner is timed beside the candidates */
    size_t shape;
    const struct candidate *candidates;
    size_t count; /* at least 1 */

    /* The results. */
    struct judged *judged; /* one for each candidate */
    struct verdict holder; /* the faster of the present winner, if it passes, and the reference */
};

bool audition_run(const struct project *project, struct audition *audition, struct error *err);

/* By however little. A pass is faster than a failure. */
bool audition_is_faster(const struct verdict *verdict, const struct verdict *other);

#endif
