/* pointers.h: the `optional` and `alias` lines, held against a kernel's buffers and shapes. Pure.
 */
#ifndef KFORGE_POINTERS_H
#define KFORGE_POINTERS_H

#include "scan/annotation.h"

bool pointers_bind(struct arena *arena, const struct annotation *annotation, struct kernel *kernel,
                   struct error *err);

#endif
