/* rank.h: which of a journal's attempts are ahead. Pure. */
#ifndef KFORGE_RANK_H
#define KFORGE_RANK_H

#include "search/journal.h"

/* Whether so many of its settings failed the full checks that the others are not believed. */
bool rank_is_discredited(const struct draft *draft);

/* Whether it passed, and is still believed. */
bool rank_has_passed(const struct attempt *attempt);

/* A pass's speed over the reference's on the same device; 0 if that is unknown. */
double rank_speedup(const struct attempt *attempt);

/* What became of an idea: its fastest pass, or else the latest of the failures that got furthest.
 * NULL if nothing was judged. */
const struct attempt *rank_outcome(struct attempts attempts, const struct idea *idea);

/* Whether it has a time that can be compared with the others'. */
bool rank_is_timed(const struct journal *journal, const struct attempt *attempt);

/* The timed attempts, without duplicates, fastest first. */
struct attempts rank_all(struct arena *arena, const struct journal *journal);

/* The verdict of the first of those, or the reference's if that is faster. */
const struct verdict *rank_best(const struct journal *journal);

/* At most `width` parents from different ideas, fastest first. NULL stands for the reference. */
struct attempts rank_beam(struct arena *arena, const struct journal *journal, size_t width);

/* Whether the last round's best clearly beats everything before it. */
bool rank_has_gained(const struct journal *journal);

#endif
