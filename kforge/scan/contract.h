/* contract.h: holds an annotation's sizes and values against the function's parameters. Pure. */
#ifndef KFORGE_CONTRACT_H
#define KFORGE_CONTRACT_H

#include "scan/view.h"

/* The launch of a __global__ reference. */
struct launch {
    struct mention grid, block, shared; /* their extents have constants as numbers */
    long long most_shared;              /* bytes, at any shape */
};

/* Given the kernel's parameters, fills in their extents, bounds and freedom, and the shapes and
 * promises. `launch` is NULL unless the function is a __global__ kernel. */
bool contract_bind(struct arena *arena, struct view *view, const struct annotation *annotation,
                   struct launch *launch, struct kernel *kernel, struct error *err);

#endif
