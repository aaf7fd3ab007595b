/* loop.h: short loops, which are unrolled, and new forms for counted loops. Pure. */
#ifndef KFORGE_LOOP_H
#define KFORGE_LOOP_H

#include "rewrite/counted.h"

/* A counter that a loop declares, and takes through constant values in steps of 1. */
struct range {
    const char *counter;
    long long first, trips;
};

bool loop_range(const struct program *program, const struct function *function, struct node *loop,
                struct range *range);

/* Whether it has a range, and unrolling it and the short loops inside it makes few copies. */
bool loop_is_short(const struct program *program, const struct function *function,
                   struct node *loop, struct range *range);

/* Makes a loop with a constant number of turns count from 0, if it starts at no constant. */
void loop_count_from_zero(const struct program *program, const struct function *function,
                          struct node *loop);

/* Makes a loop with a range take `width` turns at a time, in a short loop inside it. The width must
 * divide the trips. */
void loop_strip(const struct program *program, const struct function *function, struct node *loop,
                struct range range, long long width);

#endif
