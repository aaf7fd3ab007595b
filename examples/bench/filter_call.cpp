// The kernel at the setting that macros give it. Kernel Tuner has C code time itself, in
// milliseconds.
#include "../tuning/src/filter_cpu.c"

#include <time.h>

extern "C" float timed(const float *image, const float *weights, float *result, int height,
                       int width)
{
    timespec start, end;
    clock_gettime(CLOCK_MONOTONIC, &start);
    filter_cpu(image, weights, result, height, width);
    clock_gettime(CLOCK_MONOTONIC, &end);
    return (end.tv_sec - start.tv_sec) * 1e3f + (end.tv_nsec - start.tv_nsec) * 1e-6f;
}
