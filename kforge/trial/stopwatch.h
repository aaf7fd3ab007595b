/* stopwatch.h: the timed calls of one program, and the time that they earn it. Pure. */
#ifndef KFORGE_STOPWATCH_H
#define KFORGE_STOPWATCH_H

#include "trial/runner.h"

enum { STOPWATCH_LEAST = 10, STOPWATCH_LEAST_IF_SLOW = 3, STOPWATCH_MOST = 200 };

/* Zeroed is empty. */
struct stopwatch {
    double seconds[STOPWATCH_MOST];
    size_t count;
    double total;
    double least_wall;    /* by our own clock */
    double least_checked; /* of the calls whose results were compared; 0: none */
    size_t growths;       /* calls after which it held more memory than before */
    int64_t kept_bytes;
};

void stopwatch_add(struct stopwatch *watch, double seconds);
void stopwatch_add_run(struct stopwatch *watch, const struct run *run, bool checked);

/* Whether it has the samples that any time needs. */
bool stopwatch_has_least(const struct stopwatch *watch);

/* Whether its median is known to about half a per cent. */
bool stopwatch_is_steady(const struct stopwatch *watch);

/* Whether our clock has yet to bear out the runner's; on a busy machine that takes some calls. */
bool stopwatch_is_doubted(const struct stopwatch *watch);

/* Gives the verdict the median, noise and count. */
void stopwatch_read(const struct stopwatch *watch, struct verdict *verdict);

/* The same for a candidate, whose word is not taken: the time is raised to what our clock and the
 * checked calls support, and one that cannot be true fails. `floor` is the least possible time. */
void stopwatch_rule(const struct stopwatch *watch, struct arena *arena, double floor,
                    struct verdict *verdict);

#endif
