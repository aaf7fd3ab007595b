/* job.h: one kernel on one architecture, and what a run found out about it. */
#ifndef KFORGE_JOB_H
#define KFORGE_JOB_H

#include "kernel/kernel.h"
#include "model/spending.h"
#include "store/entry.h"
#include "target/arch.h"

struct job {
    const struct kernel *kernel;
    const struct arch *arch;   /* NULL: none of the project's fits the kernel */
    const struct entry *entry; /* NULL: a miss */
    const char *why;           /* it is a miss; NULL for a hit */
    const char *remark;        /* what else the user should know; may be NULL */
    bool improved;             /* this run found a new winner */
    bool waiting;              /* its search is saved, and needs answers or a device */
    bool less_effort;          /* its entry was searched with less than is now configured */
    bool rechecked;            /* a winner is from another toolkit, or an older judge */
    int trials;                /* candidates that this run judged */
    struct spending spending;  /* on models in this run; for a plan, a guess */
};

struct jobs {
    struct job *items;
    size_t count;
};

/* Adds to the job's remark. */
void job_remark(struct arena *arena, struct job *job, const char *remark);

/* "softmax on sm_90", and for one of several shapes "softmax on sm_90 at rows=8 cols=64". */
char *job_label(struct arena *arena, const struct job *job);
char *job_shape_label(struct arena *arena, const struct job *job, size_t shape);

/* An object with the members that all JSON output has: name, file, line, arch and key. */
struct json *job_to_json(struct arena *arena, const struct job *job);

#endif
