/* pointer_cases.h: what a draft does about `optional` and `alias` lines. Pure.
 *
 * A recipe serves such a call only where its files say that it can. A test might miss the race in
 * one that merely happens to work in place, so the adapter declines the rest. */
#ifndef KFORGE_POINTER_CASES_H
#define KFORGE_POINTER_CASES_H

#include "rules/match.h"

/* Defines MAY_LACK_ROLE, as 0 or 1, for each role of the operation where `body` uses that. */
void pointer_cases_define(struct arena *arena, struct buffer *out, const char *body,
                          const struct match *match);

/* The adapter's statements that decline what `body` cannot serve. */
void pointer_cases_decline(struct arena *arena, struct buffer *out, const char *body,
                           const struct kernel *kernel, const struct match *match,
                           struct replacements names);

#endif
