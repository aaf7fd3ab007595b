/* measure.h: test data, and the lines of the table that the program prints. */
#ifndef MEASURE_H
#define MEASURE_H

#include <stdbool.h>
#include <stddef.h>

#ifdef __cplusplus
extern "C" {
#endif

/* `count` numbers between -2 and 2, which the caller frees. */
float *random_floats(size_t count);

/* The norm of the difference over the norm of `want`. */
double relative_error(const float *got, const float *want, size_t count);

/* Reorders the times. */
double median(double *times, size_t count);

void print_headings(void);

/* Returns whether the error is small enough for the answer to be right. */
bool print_result(const char *kernel, const char *sizes, double reference_ms, double tuned_ms,
                  double error);

/* Runs the CUDA kernels if there is a GPU. Returns false for a wrong answer. */
bool run_on_gpu(void);

#ifdef __cplusplus
}
#endif

#endif
