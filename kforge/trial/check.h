/* check.h: the checks that a candidate can fail. docs/judge.md explains each, by the same name. */
#ifndef KFORGE_CHECK_H
#define KFORGE_CHECK_H

#include "trial/verdict.h"

enum check {
    CHECK_COMPILE,
    CHECK_INCLUDE,
    CHECK_ASSEMBLY,
    CHECK_SYMBOL,
    CHECK_CONSTRUCTOR,
    CHECK_STATE,
    CHECK_DECLINED,
    CHECK_STATUS,
    CHECK_CRASH,
    CHECK_BOUNDS,
    CHECK_INPUTS,
    CHECK_MEMORY,
    CHECK_DEADLINE,
    CHECK_UNWRITTEN,
    CHECK_UNTOUCHED,
    CHECK_FINITE,
    CHECK_EXACT,
    CHECK_NORM,
    CHECK_ELEMENT,
    CHECK_REPEAT,
    CHECK_DETERMINISTIC,
    CHECK_TOGETHER,
    CHECK_STREAM,
    CHECK_MEMCHECK,
    CHECK_RACECHECK,
    CHECK_TIMED,
    CHECK_PROTOCOL,
    CHECK_CLOCK,
    CHECK_FLOOR,
    CHECK_COUNT,
};

/* Turns `verdict` into a failure, with no time. The evidence may quote the verdict's own. */
void check_fail(struct arena *arena, struct verdict *verdict, enum check check, const char *format,
                ...) PRINTF_LIKE(4, 5);

bool check_failed(const struct verdict *verdict, enum check check);

static inline bool verdict_stands(const struct verdict *verdict)
{
    return verdict->outcome == OUTCOME_PASSED;
}

#endif
