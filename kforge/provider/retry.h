/* retry.h: whether a question that met a fault is asked again, when, and with what limit. */
#ifndef KFORGE_RETRY_H
#define KFORGE_RETRY_H

#include "provider/fault.h"
#include "provider/provider.h"

/* A question's tries so far. */
struct tries {
    int failures;
    int broken_answers; /* the failures that came after some output, and so were paid for */
    long long limit;    /* output tokens for the next try */
    struct usage usage;
};

struct retry {
    enum {
        RETRY_AGAIN,
        RETRY_GIVE_UP, /* on this question */
        RETRY_STOP,    /* asking this provider */
    } action;
    double delay; /* seconds, for RETRY_AGAIN */
};

/* Counts a try that ended in `fault` after `output` tokens. `patience` is the seconds that are
 * left. A provider that was never `reached` is not waited for. */
struct retry retry_plan(struct tries *tries, const struct fault *fault, long long output,
                        double patience, bool reached);

#endif
