/* Calls each kernel both ways: the reference directly, and kforge's version through its header.
 * The second size of each was not tuned, so kforge's version passes it on to the reference. */
#include "kforge_kernels.h"
#include "measure.h"

#include <stdio.h>
#include <stdlib.h>
#include <time.h>

enum { RUNS = 9 };

typedef void matmul_function(const float *a, const float *b, float *c, int m, int n, int k);
matmul_function matmul_naive;

static void matmul_tuned(const float *a, const float *b, float *c, int m, int n, int k)
{
    if (kf_matmul_cpu(a, b, c, m, n, k) != 0) {
        fputs("kf_matmul_cpu failed\n", stderr);
        exit(EXIT_FAILURE);
    }
}

static double now_ms(void)
{
    struct timespec now;
    clock_gettime(CLOCK_MONOTONIC, &now);
    return (double)now.tv_sec * 1e3 + (double)now.tv_nsec / 1e6;
}

static double time_ms(matmul_function *matmul, const float *a, const float *b, float *c, int m,
                      int n, int k)
{
    double times[RUNS];
    for (int run = 0; run < RUNS; run++) {
        double start = now_ms();
        matmul(a, b, c, m, n, k);
        times[run] = now_ms() - start;
    }
    return median(times, RUNS);
}

static bool run_matmul(int m, int n, int k, const char *note)
{
    size_t count = (size_t)m * n;
    float *a = random_floats((size_t)m * k), *b = random_floats((size_t)k * n);
    float *want = random_floats(count), *got = random_floats(count);
    double reference_ms = time_ms(matmul_naive, a, b, want, m, n, k);
    double tuned_ms = time_ms(matmul_tuned, a, b, got, m, n, k);

    char sizes[64];
    snprintf(sizes, sizeof sizes, "%dx%dx%d%s", m, n, k, note);
    bool right = print_result("matmul (CPU)", sizes, reference_ms, tuned_ms,
                              relative_error(got, want, count));
    free(a);
    free(b);
    free(want);
    free(got);
    return right;
}

int main(void)
{
    print_headings();
    bool right = run_matmul(512, 512, 512, "");
    right &= run_matmul(200, 131, 77, " (not tuned)");
#ifdef WITH_CUDA
    right &= run_on_gpu();
#else
    puts("softmax and layer_norm were not compiled, since nvcc is absent.");
#endif
    return right ? EXIT_SUCCESS : EXIT_FAILURE;
}
