/* toolchain.h: the compilers, and the flags that trials and emitted builds both give them. */
#ifndef KFORGE_TOOLCHAIN_H
#define KFORGE_TOOLCHAIN_H

#include "kernel/kernel.h"
#include "target/arch.h"

struct compiler {
    const char *program; /* absolute */
    const char *root;    /* the folder above its bin */
};

/* Looks at CC, CXX or NVCC, then PATH, and for nvcc CUDA_HOME, CUDA_PATH and /usr/local/cuda. It
 * runs nothing. The error says how to get the compiler. */
bool toolchain_find(struct arena *arena, enum language language, struct compiler *compiler,
                    struct error *err);

/* Runs the compiler to ask: "CUDA 13.0", "gcc 12", "clang 14". NULL on an error. */
const char *toolchain_version(struct arena *arena, enum language language, struct error *err);

/* The folder that holds libcudart, or NULL if the linker finds it unaided. */
const char *toolchain_cuda_libraries(struct arena *arena, struct compiler nvcc);

/* compute-sanitizer, or NULL. Only the toolkit's own, since a confined process sees no other. */
const char *toolchain_sanitizer(struct arena *arena, struct compiler nvcc);

/* ".c", ".cpp" or ".cu" */
const char *toolchain_extension(enum language language);

/* Everything but the compiler, -c and the file names. The code is position-independent. */
struct strings toolchain_winner_flags(struct arena *arena, struct arch arch);

/* The same for a reference, or with no `flags` a dispatcher. `flags` are the project's, spelt as
 * for cc or for nvcc. A CUDA file gets code for the GPUs among `archs`, and PTX for later ones. */
struct strings toolchain_reference_flags(struct arena *arena, enum language language,
                                         struct strings flags, const struct arch *archs,
                                         size_t arch_count);

#endif
