/* draft.h: a method and a match as a candidate: constants, the recipe, and an adapter. Pure. */
#ifndef KFORGE_DRAFT_H
#define KFORGE_DRAFT_H

#include "rules/match.h"
#include "rules/rulebook.h"

/* Sets `fits` to whether the method is for this match, architecture and device, and has a setting
 * of its knobs that is allowed. */
bool draft_fits(struct arena *arena, const struct history *history, const struct method *method,
                const struct match *match, bool *fits, struct error *err);

/* Its tag is the match's text. It has an author if some of its code is a project's. */
struct draft draft_write(struct arena *arena, const struct history *history,
                         const struct method *method, const struct match *match);

#endif
