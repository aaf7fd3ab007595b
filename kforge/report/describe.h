/* describe.h: measurements in words, the same wherever they are shown. Pure. */
#ifndef KFORGE_DESCRIBE_H
#define KFORGE_DESCRIBE_H

#include "trial/verdict.h"

/* "1.52x", "12.3x", "140x" */
char *describe_speedup(struct arena *arena, double seconds, double reference_seconds);

/* "712 us (1.52x)" */
char *describe_time(struct arena *arena, double seconds, double reference_seconds);

/* A pass's time, or "wrong (check 'elements')". */
char *describe_verdict(struct arena *arena, const struct verdict *verdict,
                       double reference_seconds);

/* Of a pass: "error 1.2e-07, noise 0.4%, 3.9 TB/s (93% of a copy), 32 registers, ..." */
char *describe_profile(struct arena *arena, const struct verdict *verdict);

/* "NVIDIA H200, CUDA 13.0, confinement: bubblewrap" */
char *describe_device(struct arena *arena, const struct device *device);

#endif
