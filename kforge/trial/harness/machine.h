/* machine.h: the judge's own access to a target's memory. No candidate runs in this process.
 *
 * The `cpu` machine is part of kforge. The `cuda` one is compiled when it is first needed, so that
 * kforge builds and starts without the toolkit. */
#ifndef KFORGE_MACHINE_H
#define KFORGE_MACHINE_H

#include "compare.h"
#include "fill.h"

#include <stddef.h>

/* Zeroed is no block. */
struct block {
    char *address;
    size_t bytes;
    int fd; /* lends it to a runner; -1 for a private block */
};

enum { MACHINE_SPARES = 64 };

struct machine {
    const struct machine_ops *ops;
    char name[256];
    char identity[64]; /* the same in every process that uses this device */
    int units;
    size_t cache_bytes, shared_bytes;

    struct block spares[MACHINE_SPARES]; /* blocks.c's own; zeroed at first */

    /* Operations do not report faults one by one. Once this is set, no result may be believed. */
    char fault[256];
};

/* Each is complete when it returns. */
struct machine_ops {
    /* At least `bytes`; a block to lend is whole pages. False if there is no room. */
    bool (*allocate)(struct machine *machine, size_t bytes, bool to_lend, struct block *block);
    void (*release)(struct machine *machine, struct block *block);
    size_t (*free_memory)(struct machine *machine);

    /* Either side may be host memory. */
    void (*copy)(struct machine *machine, void *to, const void *from, size_t bytes);
    void (*fill)(struct machine *machine, const struct fill *fill);
    struct tally (*compare)(struct machine *machine, const struct comparison *job);

    /* Seconds for a copy between two blocks. */
    double (*time_copy)(struct machine *machine, void *to, const void *from, size_t bytes);
    void (*close)(struct machine *machine);
};

/* What the compiled `cuda` machine exports. The result may already have a fault. */
typedef struct machine *machine_open_function(int gpu);
#define MACHINE_OPEN_CUDA "machine_open_cuda"

#endif
