/* harness.h: compiles the code under harness/ for this machine, and keeps it in the cache. */
#ifndef KFORGE_HARNESS_H
#define KFORGE_HARNESS_H

#include "trial/workshop.h"

/* For a module, the runner is also a shared library, under its name with this added. */
#define HARNESS_AS_LIBRARY ".so"

struct harness {
    const char *runner;
    const char *machine; /* the library of the `cuda` machine; NULL for a CPU */
};

bool harness_build(const struct workshop *workshop, struct arena *arena, bool gpu,
                   struct harness *harness, struct error *err);

#endif
