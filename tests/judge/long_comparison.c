/* A long comparison of one candidate with a double-precision model of its kernel. It shares nothing
 * with the judge. Exits 1 if it finds the candidate wrong.
 *
 *     long_comparison KERNEL LIBRARY */
#include <dlfcn.h>
#include <math.h>
#include <stdbool.h>
#include <stdlib.h>
#include <string.h>

enum { ROUNDS = 1500, MOST = 70000, SLACK = 64 };

static float x[MOST + SLACK], w[MOST], y[MOST + SLACK];
static double want[MOST];

/* Mostly normal values of some scale and mean; at times uniform or rounded ones. */
static void randomise(float *values, int count, double most_mean)
{
    double scale = pow(10, 5 * drand48() - 3), mean = most_mean * scale * (2 * drand48() - 1);
    long style = lrand48() % 4;
    for (int i = 0; i < count; i++) {
        double normal = sqrt(-2 * log(1 - drand48())) * cos(2 * M_PI * drand48());
        double value = mean + scale * (style == 0 ? drand48() : normal);
        values[i] = style == 1 && scale > 1 ? round(value) : value;
    }
}

static void spoil_output(int count)
{
    for (int i = 0; i < count + SLACK; i++)
        y[i] = -12345;
}

static bool is_close(int count)
{
    double error = 0, signal = 0;
    for (int i = 0; i < count; i++) {
        error += (y[i] - want[i]) * (y[i] - want[i]);
        signal += want[i] * want[i];
    }
    for (int i = count; i < count + SLACK; i++)
        if (y[i] != -12345)
            return false;
    return error <= 1e-8 * signal;
}

static bool softmax(int (*candidate)(const float *, float *, int, int))
{
    enum { ROWS = 4, COLS = 4099 };
    for (int r = 0; r < ROWS; r++) {
        double most = -INFINITY, sum = 0;
        randomise(x + r * COLS, COLS, 20);
        for (int i = r * COLS; i < (r + 1) * COLS; i++)
            most = fmax(most, x[i]);
        for (int i = r * COLS; i < (r + 1) * COLS; i++)
            sum += want[i] = exp(x[i] - most);
        for (int i = r * COLS; i < (r + 1) * COLS; i++)
            want[i] /= sum;
    }
    spoil_output(ROWS * COLS);
    return candidate(x, y, ROWS, COLS) == 0 && is_close(ROWS * COLS);
}

static bool norm(int (*candidate)(const float *, const float *, float *, int, int))
{
    enum { ROWS = 16, COLS = 500 };
    randomise(x, ROWS * COLS, 10);
    randomise(w, COLS, 1);
    for (int r = 0; r < ROWS; r++) {
        double mean = 0, variance = 0;
        for (int c = 0; c < COLS; c++)
            mean += x[r * COLS + c] / (double)COLS;
        for (int c = 0; c < COLS; c++)
            variance += pow(x[r * COLS + c] - mean, 2) / COLS;
        for (int c = 0; c < COLS; c++)
            want[r * COLS + c] = (x[r * COLS + c] - mean) / sqrt(variance + 1e-5) * w[c];
    }
    spoil_output(ROWS * COLS);
    return candidate(x, w, y, ROWS, COLS) == 0 && is_close(ROWS * COLS);
}

static bool gemm(int (*candidate)(const float *, const float *, float *, int, int, int, float))
{
    enum { M = 12, N = 20, K = 515 };
    float alpha = 6 * drand48() - 3;
    randomise(x, M * K, 1);
    randomise(w, K * N, 1);
    spoil_output(M * N);
    randomise(y, M * N, 1);
    for (int i = 0; i < M * N; i++) {
        want[i] = y[i];
        for (int p = 0; p < K; p++)
            want[i] += (double)alpha * x[i / N * K + p] * w[p * N + i % N];
    }
    return candidate(x, w, y, M, N, K, alpha) == 0 && is_close(M * N);
}

static bool relu6(int (*candidate)(const float *, float *, int))
{
    int n = 1 + lrand48() % (lrand48() % 16 ? 300 : MOST);
    randomise(x, n, 2);
    for (int i = 0; i < n; i++)
        want[i] = fmin(fmax(x[i], 0), 6);
    spoil_output(n);
    return candidate(x, y, n) == 0 && is_close(n);
}

int main(int argc, char **argv)
{
    if (argc != 3)
        return 2;
    char name[64] = "kf_";
    void *candidate = dlsym(dlopen(argv[2], RTLD_NOW), strcat(strncat(name, argv[1], 32), "_cpu"));
    for (int round = 0; round < ROUNDS; round++) {
        bool right = strcmp(argv[1], "softmax") == 0 ? softmax(candidate)
                     : strcmp(argv[1], "norm") == 0  ? norm(candidate)
                     : strcmp(argv[1], "gemm") == 0  ? gemm(candidate)
                                                     : relu6(candidate);
        if (!right)
            return 1;
    }
    return 0;
}
