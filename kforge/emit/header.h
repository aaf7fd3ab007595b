/* header.h: kforge_kernels.h, and the signatures that it declares. Pure. */
#ifndef KFORGE_HEADER_H
#define KFORGE_HEADER_H

#include "emit/emit.h"

/* The parameter's name, unless C, C++ or the dispatcher has another use for that. */
const char *header_param_name(struct arena *arena, const struct kernel *kernel, const char *name);

/* As unit_declaration and unit_arguments, with those names. */
char *header_declaration(struct arena *arena, const struct kernel *kernel, const char *name,
                         bool gpu);
char *header_arguments(struct arena *arena, const struct kernel *kernel, bool gpu);

/* Whether the kernel gets a function on device pointers (`gpu`) or on host pointers. */
bool header_offers(const struct emit_options *options, const struct kernel *kernel, bool gpu);

bool header_lists_gpu(const struct emit_options *options);

char *header_text(struct arena *arena, const struct emit_options *options);

#endif
