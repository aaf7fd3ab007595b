/* jail.h: confines the compiler and the candidate.
 *
 * A confined process has no network, none of our environment, and bounded memory. It reads the
 * system's and the toolchain's folders and one more, and writes one. */
#ifndef KFORGE_JAIL_H
#define KFORGE_JAIL_H

#include "base/process.h"
#include "trial/judge.h"

struct jail {
    enum confinement kind; /* CONFINE_BUBBLEWRAP, CONFINE_LANDLOCK or CONFINE_NONE */
    struct strings readable, environment;
};

/* What one process gets besides. */
struct cell {
    const char *writable; /* also its working, home and temporary folder */
    struct strings readable;
    bool gpu;
    size_t private_bytes; /* its heap and stacks */
    size_t address_bytes; /* all that it maps; 0: no limit, which CUDA needs */
};

/* Finds a confinement that works here, by trying it. `roots` are the compilers'. */
bool jail_open(struct arena *arena, enum confinement wanted, struct strings roots,
               struct notes notes, struct jail *jail, struct error *err);

/* A process that runs `argv`, whose program is absolute, in the cell. */
struct process jail_process(struct arena *arena, const struct jail *jail, struct cell cell,
                            struct strings argv);

/* The OpenMP settings of every trial, as NAME=VALUE. */
struct strings jail_thread_variables(struct arena *arena);

const char *jail_name(const struct jail *jail);

#endif
