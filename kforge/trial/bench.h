/* bench.h: one set of a kernel's buffers, which the judge owns and lends to runners.
 *
 * Each buffer lies in a block of its own, with unmapped addresses around the block. A buffer cannot
 * touch both ends, so calls differ in their placement, and guard bands fill the gaps. */
#ifndef KFORGE_BENCH_H
#define KFORGE_BENCH_H

#include "kernel/kernel.h"
#include "trial/harness/machine.h"
#include "trial/wiring.h"

enum placement {
    PLACE_START, /* aligned as an allocator would; the only placement that is timed */
    PLACE_END,
    PLACE_ODD, /* aligned to KERNEL_ALIGNMENT and no more */
};

struct slot {
    struct block block;
    int generation; /* changes with the block */
    size_t offset, count;
};

/* Set the first two members and zero the rest. */
struct bench {
    struct machine *machine;
    const struct kernel *kernel;
    const struct param *spared; /* gets room to overrun and may be written, to find a culprit */

    struct shape shape;
    struct wiring wiring; /* plain once arranged; to be set before the poison */
    struct slot slots[KERNEL_MOST_PARAMS];
    struct poison poison; /* of the `out` buffers */
};

/* The bytes of all buffers at an allowed shape. */
double bench_footprint(const struct kernel *kernel, const struct shape *shape);

/* Places the buffers for an allowed shape and lays the guard bands. Their contents are undefined.
 */
bool bench_arrange(struct bench *bench, const struct shape *shape, enum placement placement,
                   struct error *err);

/* Fills every `out` and `scratch`. Integers take `lasting`, which must be the same when the
 * reference and a candidate are called, since any integer may also be a result. A result that the
 * wiring makes an input gets that input's values instead. */
void bench_poison(struct bench *bench, struct poison poison, struct poison lasting);

struct array bench_array(const struct bench *bench, size_t param);
size_t bench_bytes(const struct bench *bench, size_t param);
bool bench_is_writable(const struct bench *bench, size_t param);

/* Whether a guard band was written, and at which byte from the start of which buffer. */
bool bench_find_stray_write(const struct bench *bench, size_t *param, long long *offset);

/* The bytes of its blocks, which fit the largest shape since it was last released. */
double bench_held(const struct bench *bench);

/* It can be arranged again afterwards. */
void bench_release(struct bench *bench);

#endif
