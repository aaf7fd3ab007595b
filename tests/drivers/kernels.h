/* kernels.h: finds a kernel for the drivers that are given its name. */
#ifndef KFORGE_DRIVER_KERNELS_H
#define KFORGE_DRIVER_KERNELS_H

#include "base/file.h"
#include "base/host.h"
#include "pytorch/helper.h"
#include "scan/scan.h"

#include <stdlib.h>

/* Has Python read the contract of each that is a module. */
static inline bool describe_modules(struct arena *arena, struct kernel *kernels, size_t count,
                                    struct error *err)
{
    struct kernel **modules = NULL;
    size_t found = 0;
    for (size_t i = 0; i < count; i++)
        if (kernels[i].module)
            APPEND(arena, modules, found, &kernels[i]);
    return !found || helper_describe(arena, modules, found, host_cores(), err);
}

/* Of the project in the current folder, under the flags in the variable SCAN_FLAGS. NULL if it has
 * none. */
static inline const struct kernel *find_kernels(struct arena *arena, size_t *count,
                                                struct error *err)
{
    const char *root = path_real(arena, ".");
    struct scan_options options = {.root = root, .out = path_join(arena, root, "build")};
    const char *flags = getenv("SCAN_FLAGS");
    options.flags = text_split(arena, flags ? flags : "", " ");
    struct kernel *kernels;
    bool ok = scan_project(arena, &options, &kernels, count, err) &&
              (*count || error_set(err, "there is no kernel")) &&
              describe_modules(arena, kernels, *count, err);
    return ok ? kernels : NULL;
}

static inline const struct kernel *find_kernel(struct arena *arena, const char *name,
                                               struct error *err)
{
    size_t count;
    const struct kernel *kernels = find_kernels(arena, &count, err);
    if (!kernels)
        return NULL;
    for (size_t i = 0; i < count; i++)
        if (text_equal(kernels[i].name, name))
            return &kernels[i];
    (void)error_set(err, "there is no kernel %s", name);
    return NULL;
}

#endif
