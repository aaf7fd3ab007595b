/* edits.h: an answer that changes a program instead of repeating it. Pure.
 *
 *     <<<<<<< SEARCH
 *     lines of the program
 *     =======
 *     what replaces them
 *     >>>>>>> REPLACE
 */
#ifndef KFORGE_EDITS_H
#define KFORGE_EDITS_H

#include "base/error.h"

bool edits_are_in(struct arena *arena, const char *answer);

/* Applies the edits in order. Each must match in one place, whatever its indentation. NULL, with
 * words for the model, if one does not. */
const char *edits_apply(struct arena *arena, const char *answer, const char *program,
                        struct error *err);

#endif
