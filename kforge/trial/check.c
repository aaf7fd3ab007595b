#include "trial/check.h"

#include "base/text.h"

enum { LONGEST_EVIDENCE = 6000 };

static const struct {
    const char *name;
    enum outcome outcome;
} checks[CHECK_COUNT] = {
    [CHECK_COMPILE] = {"compile", OUTCOME_NO_COMPILE},
    [CHECK_INCLUDE] = {"include", OUTCOME_FORBIDDEN},
    [CHECK_ASSEMBLY] = {"assembly", OUTCOME_FORBIDDEN},
    [CHECK_SYMBOL] = {"symbol", OUTCOME_FORBIDDEN},
    [CHECK_CONSTRUCTOR] = {"constructor", OUTCOME_FORBIDDEN},
    [CHECK_STATE] = {"state", OUTCOME_FORBIDDEN},
    [CHECK_DECLINED] = {"declined", OUTCOME_DECLINED},
    [CHECK_STATUS] = {"status", OUTCOME_CRASHED},
    [CHECK_CRASH] = {"crash", OUTCOME_CRASHED},
    [CHECK_BOUNDS] = {"bounds", OUTCOME_CRASHED},
    [CHECK_INPUTS] = {"inputs", OUTCOME_CRASHED},
    [CHECK_MEMORY] = {"memory", OUTCOME_CRASHED},
    [CHECK_DEADLINE] = {"deadline", OUTCOME_TIMED_OUT},
    [CHECK_UNWRITTEN] = {"unwritten", OUTCOME_WRONG},
    [CHECK_UNTOUCHED] = {"untouched", OUTCOME_WRONG},
    [CHECK_FINITE] = {"finite", OUTCOME_WRONG},
    [CHECK_EXACT] = {"exact", OUTCOME_WRONG},
    [CHECK_NORM] = {"norm", OUTCOME_WRONG},
    [CHECK_ELEMENT] = {"element", OUTCOME_WRONG},
    [CHECK_REPEAT] = {"repeat", OUTCOME_WRONG},
    [CHECK_DETERMINISTIC] = {"deterministic", OUTCOME_WRONG},
    [CHECK_TOGETHER] = {"together", OUTCOME_WRONG},
    [CHECK_STREAM] = {"stream", OUTCOME_WRONG},
    [CHECK_MEMCHECK] = {"memcheck", OUTCOME_WRONG},
    [CHECK_RACECHECK] = {"racecheck", OUTCOME_WRONG},
    [CHECK_TIMED] = {"timed", OUTCOME_WRONG},
    [CHECK_PROTOCOL] = {"protocol", OUTCOME_FALSE_TIME},
    [CHECK_CLOCK] = {"clock", OUTCOME_FALSE_TIME},
    [CHECK_FLOOR] = {"floor", OUTCOME_FALSE_TIME},
};

void check_fail(struct arena *arena, struct verdict *verdict, enum check check, const char *format,
                ...)
{
    va_list args;
    va_start(args, format);
    const char *evidence = arena_vprintf(arena, format, args);
    va_end(args);

    verdict->outcome = checks[check].outcome;
    verdict->check = checks[check].name;
    verdict->evidence = text_printable(arena, text_shorten(arena, evidence, LONGEST_EVIDENCE));
    verdict->seconds = verdict->noise = 0;
    verdict->samples = 0;
}

bool check_failed(const struct verdict *verdict, enum check check)
{
    return text_equal(verdict->check, checks[check].name);
}
