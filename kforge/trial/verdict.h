/* verdict.h: what a trial found. Plain data, which journals and entries store as JSON. */
#ifndef KFORGE_VERDICT_H
#define KFORGE_VERDICT_H

#include "base/json.h"

/* Raised when the judge gets stricter, so that older winners are judged again. */
enum { JUDGE_VERSION = 3 };

/* Stored by name. */
enum outcome {
    OUTCOME_PASSED,
    OUTCOME_NO_COMPILE,
    OUTCOME_FORBIDDEN, /* uses what a candidate may not */
    OUTCOME_DECLINED,  /* would not serve the tuned shape */
    OUTCOME_CRASHED,
    OUTCOME_TIMED_OUT,
    OUTCOME_WRONG,
    OUTCOME_FALSE_TIME,
    OUTCOME_COUNT,
};

/* What a reasoner needs. Zero or "" where it is unknown or does not apply. */
struct profile {
    double bandwidth;       /* bytes a second, counting each element once */
    double bandwidth_share; /* of the device's measured copy rate */
    int launches;           /* kernels in one call; the next four describe the largest of them */
    int blocks, threads;
    int shared_bytes;
    double occupancy;         /* resident threads over the most that a multiprocessor holds */
    int registers;            /* the most in any kernel */
    int spill_bytes;          /* likewise, with stack arrays */
    const char *instructions; /* notable ones, separated by spaces: see harness/instructions.txt */
};

struct verdict {
    enum outcome outcome;
    const char *check;    /* which check failed, as docs/judge.md names it; "" for a pass */
    const char *evidence; /* why, for a person or a model; for a pass, what was left unchecked */
    const char *code;     /* a hash of the compiled code; "" if there is none */
    double seconds;       /* the median call; only a pass has a time */
    double noise;         /* the samples' deviation over their median */
    int samples;
    double error; /* relative L2 error on ordinary inputs */
    struct profile profile;
};

struct device {
    const char *name;        /* "NVIDIA H100 80GB HBM3" */
    const char *toolkit;     /* as toolchain_version gives it */
    const char *confinement; /* "bubblewrap", "Landlock and seccomp" or "none" */
    int units;               /* multiprocessors, or cores */
    long long cache_bytes;   /* L2; on a CPU, one core's */
    long long shared_bytes;  /* the most shared memory that a block can have */
    double copy_rate;        /* measured bytes a second, read plus written */
};

/* With every string empty rather than NULL, as they are in all verdicts. */
struct verdict verdict_new(enum outcome outcome);

/* "passed", "did not compile", "wrong" */
const char *outcome_name(enum outcome outcome);

/* The relative standard error of its time. */
double verdict_uncertainty(const struct verdict *verdict);

/* Whether `challenger` passed and is faster than `holder` by more than noise can explain. Only for
 * verdicts that were timed side by side. A pass beats a failure. */
bool verdict_beats(const struct verdict *challenger, const struct verdict *holder);

struct json *verdict_to_json(const struct verdict *verdict);
bool verdict_from_json(struct arena *arena, const struct json *json, struct verdict *verdict);

struct json *device_to_json(const struct device *device);
struct device device_from_json(struct arena *arena, const struct json *json);

#endif
