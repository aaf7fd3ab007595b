/* dropin.h: the Python side of a tuned module: kf_NAME.py, and the library that it loads. */
#ifndef KFORGE_DROPIN_H
#define KFORGE_DROPIN_H

#include "emit/output.h"

#define DROPIN_LIBRARY "libkforge_torch.so"

/* Adds a file for each module, and the two that those share. Adds none if there is no module. */
void dropin_list(struct arena *arena, const struct emit_options *options, struct outputs *outputs);

/* Links the library from the archive, which must be up to date, unless it is so itself. */
bool dropin_link(struct arena *arena, const struct emit_options *options, size_t *changed,
                 struct error *err);

/* Removes a library that kforge made, and says whether there was one. */
bool dropin_discard(struct arena *arena, const char *out);

#endif
