#include "measure.h"

#include <math.h>
#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>

/* Sums of floats differ by this much when only their order does. */
static const double LARGEST_ERROR = 2e-5;

float *random_floats(size_t count)
{
    static uint64_t state = 1;
    float *values = malloc(count * sizeof *values);
    if (!values) {
        perror("quickstart");
        exit(EXIT_FAILURE);
    }
    for (size_t i = 0; i < count; i++) {
        state = state * 6364136223846793005U + 1442695040888963407U;
        values[i] = (float)(state >> 40) / (1 << 22) - 2;
    }
    return values;
}

double relative_error(const float *got, const float *want, size_t count)
{
    double difference = 0, norm = 0;
    for (size_t i = 0; i < count; i++) {
        double miss = (double)got[i] - want[i];
        difference += miss * miss;
        norm += (double)want[i] * want[i];
    }
    return sqrt(difference / norm);
}

static int compare(const void *a, const void *b)
{
    double x = *(const double *)a, y = *(const double *)b;
    return (x > y) - (x < y);
}

double median(double *times, size_t count)
{
    qsort(times, count, sizeof *times, compare);
    return times[count / 2];
}

void print_headings(void)
{
    printf("%-16s %-24s %12s %12s %9s  %s\n", "kernel", "sizes", "reference", "kforge", "speed-up",
           "answer");
}

bool print_result(const char *kernel, const char *sizes, double reference_ms, double tuned_ms,
                  double error)
{
    bool right = error <= LARGEST_ERROR; /* false for NaN */
    printf("%-16s %-24s %9.3f ms %9.3f ms %8.1fx  %s (error %.1g)\n", kernel, sizes, reference_ms,
           tuned_ms, reference_ms / tuned_ms, right ? "right" : "WRONG", error);
    return right;
}
