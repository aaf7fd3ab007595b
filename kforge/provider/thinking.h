/* thinking.h: takes out the thinking that servers without a reasoning parser leave in an answer. */
#ifndef KFORGE_THINKING_H
#define KFORGE_THINKING_H

#include "base/arena.h"

/* Removes <think>...</think> and its relatives, with what follows an opener that is never closed
 * (the answer was truncated) and what precedes a lone closer (the opener was in the prompt). A tag
 * that is quoted in fenced code stays. */
char *thinking_strip(struct arena *arena, const char *text);

#endif
