/* header.h: kforge_kernels.h, and which functions it declares. Pure. */
#ifndef KFORGE_HEADER_H
#define KFORGE_HEADER_H

#include "emit/emit.h"

/* Whether the kernel gets a function on device pointers (`gpu`) or on host pointers. */
bool header_offers(const struct emit_options *options, const struct kernel *kernel, bool gpu);

/* That function's name. */
char *header_name(struct arena *arena, const struct emit_options *options,
                  const struct kernel *kernel, bool gpu);

bool header_lists_gpu(const struct emit_options *options);

char *header_text(struct arena *arena, const struct emit_options *options);

#endif
