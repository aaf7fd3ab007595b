/* emit.h: from kernels and their entries to the files that a build links. */
#ifndef KFORGE_EMIT_H
#define KFORGE_EMIT_H

#include "base/note.h"
#include "kernel/kernel.h"
#include "store/entry.h"
#include "target/arch.h"

struct emit_kernel {
    const struct kernel *kernel;
    const struct entry *const *entries; /* one for each architecture; NULL: none */
};

struct emit_options {
    const char *root, *out; /* absolute */
    const char *name_space; /* goes between "kf_" and each kernel's name; NULL: none */
    const struct arch *archs;
    size_t arch_count;
    const struct emit_kernel *kernels;
    size_t kernel_count;
    struct strings libs; /* linker flags that the references need */
    bool library;        /* also compile libkforge_kernels.a, if it is stale */
    bool link;           /* and with it write what links it on this machine */
    int jobs;
    struct notes notes;
};

/* Holds a lock on `out`. Rewrites only the files whose bytes change, and removes those that an
 * earlier run emitted and this one does not. `changed` counts both. */
bool emit_project(const struct emit_options *options, size_t *changed, struct error *err);

#endif
