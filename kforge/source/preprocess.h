/* preprocess.h: the code that a compiler would see, as far as can be told without one. Pure.
 *
 * Includes are not followed, so the macros of system headers count as undefined. The result serves
 * to read declarations. It is never compiled or hashed. */
#ifndef KFORGE_PREPROCESS_H
#define KFORGE_PREPROCESS_H

#include "kernel/kernel.h"
#include "source/macro.h"

struct preprocessed {
    struct placed_tokens code; /* positions are indices into the input */
    bool *selected;            /* for each token of the input: no conditional leaves it out */
    struct macros macros;
};

/* `tokens` holds no comments. Of `flags`, -DNAME, -DNAME=VALUE, -UNAME and -fopenmp count. */
struct preprocessed preprocess(struct arena *arena, struct tokens tokens, enum language language,
                               struct strings flags);

/* Expands a piece of text as if it stood at `position`. */
struct tokens preprocess_text(struct macros *macros, const char *text, size_t position);

#endif
