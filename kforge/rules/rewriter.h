/* rewriter.h: the rules' turn as a whole: rewrites of the reference's code, beside the recipes. */
#ifndef KFORGE_REWRITER_H
#define KFORGE_REWRITER_H

#include "search/reasoner.h"

/* `recipes` is the reasoner of rules_open, or NULL for rewrites alone. It lives in `arena`. */
struct reasoner *rewriter_open(struct arena *arena, struct reasoner *recipes);

#endif
