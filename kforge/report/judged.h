/* judged.h: the verdicts that `try` and `verify` print. */
#ifndef KFORGE_JUDGED_H
#define KFORGE_JUDGED_H

#include "report/job.h"
#include "trial/judge.h"

#include <stdio.h>

struct judged {
    const struct job *job;
    size_t shape;
    const char *file;    /* NULL: the cached winner */
    const char *setting; /* of its knobs; may be NULL */
    const char *source;
    struct verdict verdict;
    struct baseline baseline;
    const char *remark; /* what became of it; may be NULL */
    bool kept, revoked;
};

struct judged_list {
    struct judged *items;
    size_t count;
};

bool judged_passed(const struct judged *judged);

void judged_print(struct arena *arena, const struct judged *judged, FILE *stream);

/* An object with one member, `name`, that holds the list. */
struct json *judged_to_json(struct arena *arena, const char *name, struct judged_list list);

#endif
