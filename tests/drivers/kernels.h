/* kernels.h: finds a kernel for the drivers that are given its name. */
#ifndef KFORGE_DRIVER_KERNELS_H
#define KFORGE_DRIVER_KERNELS_H

#include "base/file.h"
#include "scan/scan.h"

/* In the project in the current folder. */
static inline const struct kernel *find_kernel(struct arena *arena, const char *name,
                                               struct error *err)
{
    const char *root = path_real(arena, ".");
    struct scan_options options = {.root = root, .out = path_join(arena, root, "build")};
    struct kernel *kernels;
    size_t count;
    if (!scan_project(arena, &options, &kernels, &count, err))
        return NULL;
    for (size_t i = 0; i < count; i++)
        if (text_equal(kernels[i].name, name))
            return &kernels[i];
    (void)error_set(err, "there is no kernel %s", name);
    return NULL;
}

#endif
