/* output.h: the files of one run, made in memory before any is written. */
#ifndef KFORGE_OUTPUT_H
#define KFORGE_OUTPUT_H

#include "emit/emit.h"

/* In the first line of every emitted file. A file without it is never replaced or removed. */
#define OUTPUT_MARK "Written by kforge; changes will be lost."

#define OUTPUT_HEADER "kforge_kernels.h"
#define OUTPUT_HELPERS "kforge_dispatch.h"
#define OUTPUT_LIBRARY "libkforge_kernels.a"
#define OUTPUT_SCRIPT "kforge_libs.ld"
#define OUTPUT_STATE ".kforge" /* a folder for the lock, the manifest and objects */

/* When a file is compiled, or a library linked. The build decides, so that what is emitted does
 * not depend on the machine. */
enum need {
    NEED_NEVER, /* it is no source */
    NEED_ALWAYS,
    NEED_ON_X86,
    NEED_ON_ARM,
    NEED_WITH_NVCC, /* for a CUDA reference, when `arch` lists no GPU */
    NEED_COUNT,
};

struct output {
    const char *name, *text;
    enum need need;
    enum language language;
    struct strings flags;
    bool uses_headers; /* the two that are emitted */
    bool vacant;       /* holds no code, and only keeps a winner's place in the list of files */
};

struct outputs {
    struct output *items;
    size_t count;
};

/* What sources must be linked with. */
struct runtimes {
    bool cuda, cxx, openmp;
};

void output_add_runtimes(const struct output *source, struct runtimes *runtimes);

bool output_list(struct arena *arena, const struct emit_options *options, struct outputs *outputs,
                 struct error *err);

#endif
