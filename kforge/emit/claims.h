/* claims.h: an object that turns a clash between two projects into a link error.
 *
 * From two libraries that both define kf_NAME, a linker takes the first without a word, and so one
 * caller gets the wrong kernel. This object is linked whole, and has a symbol for each function.
 * Each stands in a COMDAT group named by its kernel's key, so the same kernel may come twice. */
#ifndef KFORGE_CLAIMS_H
#define KFORGE_CLAIMS_H

#include "emit/output.h"

#define CLAIMS_OBJECT OUTPUT_STATE "/claims.o"

/* Its C source. */
char *claims_text(struct arena *arena, const struct emit_options *options);

#endif
