/* arch.h: the architectures that winners are made for. */
#ifndef KFORGE_ARCH_H
#define KFORGE_ARCH_H

#include "base/error.h"
#include "base/text.h"

struct arch {
    const char *name; /* "sm_90", "x86-64-v3", "aarch64" */
    bool gpu;
    int level; /* 90 for sm_90; 3 for x86-64-v3 */
};

/* A concrete name; "sm_90a" means sm_90. A failure has STATUS_USAGE and says what would work. */
bool arch_parse(struct arena *arena, const char *name, struct arch *arch, struct error *err);

/* Also takes `cpu` and `native`, and drops repeats. Only `native` looks for a GPU. */
bool arch_resolve(struct arena *arena, struct strings names, struct arch **archs, size_t *count,
                  struct error *err);

struct arch arch_of_this_cpu(void);

/* Whether this machine can run code for it. */
bool arch_is_present(struct arch arch);

/* CUDA's number for a GPU of this architecture, counting those from 0; -1 if there are too few. */
int arch_find_gpu(struct arch arch, int rank);

#endif
