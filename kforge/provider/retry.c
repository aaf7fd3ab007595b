#include "provider/retry.h"

#include <math.h>
#include <sys/random.h>

enum {
    MOST_TRIES = 8, /* with the waits between them, about a minute */
    MOST_TRIES_TO_REACH = 2,
    MOST_BROKEN_ANSWERS = 3,
    LONGEST_DELAY = 120, /* seconds; a longer one means that a quota is spent */
    SMALLEST_LIMIT = 1024,
};

/* Half a second, doubling. The jitter keeps requests that failed together from returning so. */
static double back_off(int failures)
{
    unsigned char jitter = 0;
    if (getrandom(&jitter, sizeof jitter, 0) < 0)
        jitter = 0;
    return ldexp(0.25, failures) * (1 - jitter / 1024.0);
}

static struct retry plan_wait(const struct tries *tries, const struct fault *fault, double patience,
                              int most_tries)
{
    double delay = fault->delay >= 0 ? fault->delay : back_off(tries->failures);
    if (tries->failures < most_tries && delay <= LONGEST_DELAY && delay < patience)
        return (struct retry){RETRY_AGAIN, delay};
    /* A server that began to answer does work, and what was spent has to be reported. */
    return (struct retry){.action = tries->broken_answers ? RETRY_GIVE_UP : RETRY_STOP};
}

struct retry retry_plan(struct tries *tries, const struct fault *fault, long long output,
                        double patience, bool reached)
{
    tries->failures++;
    tries->broken_answers += output > 0;
    tries->limit -= output;

    if (fault->limit_misnamed && tries->failures < MOST_TRIES)
        return (struct retry){.action = RETRY_AGAIN};
    if (fault->limit_too_high && tries->limit / 2 >= SMALLEST_LIMIT) {
        tries->limit /= 2;
        return (struct retry){.action = RETRY_AGAIN};
    }

    switch (fault->kind) {
    case FAULT_QUESTION:
    case FAULT_REFUSAL:
        return (struct retry){.action = RETRY_GIVE_UP};
    case FAULT_UNREACHABLE:
        return plan_wait(tries, fault, patience, reached ? MOST_TRIES : MOST_TRIES_TO_REACH);
    case FAULT_PASSING:
        /* With less room than the broken answer took, the next would only be truncated. */
        if (tries->broken_answers == MOST_BROKEN_ANSWERS || (output && tries->limit <= output))
            return (struct retry){.action = RETRY_GIVE_UP};
        return plan_wait(tries, fault, patience, MOST_TRIES);
    default:
        return (struct retry){.action = RETRY_STOP};
    }
}
