/* proposal.h: drafts of annotations, for the functions that look like kernels and have none.
 *
 * It reads each file alone and expands no macro, so a draft is a guess. What only the author can
 * know stands as '?', which no annotation accepts. */
#ifndef KFORGE_PROPOSAL_H
#define KFORGE_PROPOSAL_H

#include "scan/scan.h"

struct proposal {
    const char *function;
    const char *file; /* from the root */
    int line;         /* the comment goes above it */
    const char *text; /* whole lines */
};

struct proposals {
    struct proposal *items;
    size_t count;
};

/* In the order of the files. One that cannot be read is passed over. */
bool proposals_find(struct arena *arena, const struct scan_options *options,
                    struct proposals *proposals, struct error *err);

#endif
