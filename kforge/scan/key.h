/* key.h: the text that a kernel's key is the hash of. Pure.
 *
 * It is printable ASCII: a line that names the format, labelled lines for the name, language,
 * reference and flags, the contract, and the slice's tokens. Every cached entry depends on its
 * exact form, so a change to that form needs a new format number. */
#ifndef KFORGE_KEY_H
#define KFORGE_KEY_H

#include "scan/slice.h"
#include "scan/snapshot.h"

/* Fills in the kernel's `material`, `key` and `parts`. */
void key_make(struct arena *arena, const struct slice *slice, struct strings flags,
              struct kernel *kernel);

/* The same for a module, whose slice is its files' code. `ranges` is what its `in` lines say. */
void key_make_for_module(struct arena *arena, const struct snapshot *snapshot, const char *ranges,
                         struct kernel *kernel);

#endif
