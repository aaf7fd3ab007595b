/* unit.h: the translation units made of a kernel. Trials compile the text that is emitted. Pure.
 *
 * Each unit defines one function with C linkage that takes the kernel's parameters and returns 0
 * or a CUDA error code. On device pointers it also takes a last `cudaStream_t`. No other name of a
 * unit can clash with another unit's or with the user's program. */
#ifndef KFORGE_UNIT_H
#define KFORGE_UNIT_H

#include "kernel/kernel.h"

struct unit {
    enum language language;
    const char *text;
    const char *entry;  /* the function's name */
    const char *prefix; /* part of every name that the unit defines for the linker */
};

/* "kf_NAME" or "kf_NAME_cpu": what users call, and what a candidate defines. */
char *unit_public_name(struct arena *arena, const struct kernel *kernel, bool gpu);

/* "int NAME(const float *x, int n, cudaStream_t stream)". The stream has another name if a
 * parameter has taken that one. */
char *unit_declaration(struct arena *arena, const struct kernel *kernel, const char *name,
                       bool gpu);

/* "x, n, stream", to match unit_declaration. */
char *unit_arguments(struct arena *arena, const struct kernel *kernel, bool gpu);

/* The #include lines that a declaration needs. */
char *unit_includes(struct arena *arena, const struct kernel *kernel, bool gpu);

/* The private copy of the reference, in its own language, so on device pointers if that is CUDA.
 * One that takes no stream is ordered with the caller's. */
struct unit unit_reference(struct arena *arena, const struct kernel *kernel);

/* For plain code on a GPU: takes device pointers, and calls unit_reference's entry on copies. Its
 * text can also stand inside another CUDA file. */
struct unit unit_bridge(struct arena *arena, const struct kernel *kernel);

/* Like unit_reference, with the same entry, but around the user's file as it stands on disk. Not
 * isolated; its `main` is renamed. */
struct unit unit_original(struct arena *arena, const struct kernel *kernel);

/* For a kernel with `inputs`: the entry takes writable host pointers and a last `unsigned seed`. */
struct unit unit_inputs(struct arena *arena, const struct kernel *kernel);

/* A candidate or winner for one architecture and shape. `source` defines the public name, with or
 * without `extern "C"`. Any text is accepted, and keeps its line numbers: what is wrong with it is
 * for the compiler to say. */
struct unit unit_winner(struct arena *arena, const struct kernel *kernel, const char *arch,
                        size_t shape, const char *source);

/* The same kernel with `double` wherever it had `float`, in its code, buffers and scalars, to
 * measure the reference's own rounding against. NULL if it has no `float`. It may fail to compile,
 * or compute something else. */
const struct kernel *unit_widen(struct arena *arena, const struct kernel *kernel);

#endif
