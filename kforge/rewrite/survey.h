/* survey.h: how a point's reads and writes move with the axes and its loops. Pure.
 *
 * It guides the first guesses. Nothing that must be right depends on it. */
#ifndef KFORGE_SURVEY_H
#define KFORGE_SURVEY_H

#include "rewrite/space.h"

/* An access counts once for each time that a point makes it. */
struct survey {
    double adjacent[AXES]; /* those whose next element is the next point's; a write counts more */
    double shared[AXES];   /* those whose element is the next point's too */
    double along_loop;     /* those that differ by point, and whose next is a long loop's next */
    double all;
    long long longest; /* the most turns of a loop */
    int element_bytes; /* the largest among the adjacent and along_loop ones; 0: unknown */
};

struct survey survey_take(const struct space *space, const struct function *point);

/* Whether some access in the loop takes consecutive elements in consecutive turns. */
bool survey_walks(const struct program *program, const struct function *point,
                  const struct node *loop, const char *counter);

#endif
