#include <math.h>

// @kforge softmax
//   in    x[rows][cols]
//   out   y[rows][cols]
//   shape rows=4 cols=4099
void softmax(const float *x, float *y, int rows, int cols)
{
    for (int r = 0; r < rows; r++) {
        float most = -INFINITY, sum = 0;
        for (int c = 0; c < cols; c++)
            most = fmaxf(most, x[r * cols + c]);
        for (int c = 0; c < cols; c++)
            sum += expf(x[r * cols + c] - most);
        for (int c = 0; c < cols; c++)
            y[r * cols + c] = expf(x[r * cols + c] - most) / sum;
    }
}

// @kforge norm
//   in    x[rows][cols], weight[cols]
//   out   y[rows][cols]
//   shape rows=16 cols=500
void norm(const float *x, const float *weight, float *y, int rows, int cols)
{
    for (int r = 0; r < rows; r++) {
        float mean = 0, variance = 0;
        for (int c = 0; c < cols; c++)
            mean += x[r * cols + c];
        mean /= cols;
        for (int c = 0; c < cols; c++)
            variance += (x[r * cols + c] - mean) * (x[r * cols + c] - mean);
        for (int c = 0; c < cols; c++)
            y[r * cols + c] = (x[r * cols + c] - mean) / sqrtf(variance / cols + 1e-5f) * weight[c];
    }
}

// @kforge gemm
//   in    a[m][k], b[k][n]
//   inout c[m][n]
//   shape m=12 n=20 k=515 alpha=2
void gemm(const float *a, const float *b, float *c, int m, int n, int k, float alpha)
{
    for (int i = 0; i < m; i++) {
        for (int j = 0; j < n; j++) {
            float sum = 0;
            for (int p = 0; p < k; p++)
                sum += a[i * k + p] * b[p * n + j];
            c[i * n + j] += alpha * sum;
        }
    }
}

// @kforge relu6
//   in    x[n]
//   out   y[n]
//   shape n=65536
//   vary  n=1..70000
void relu6(const float *x, float *y, int n)
{
    for (int i = 0; i < n; i++)
        y[i] = x[i] < 0 ? 0 : x[i] > 6 ? 6 : x[i];
}

// @kforge histogram
//   in    keys[n] range 0..bins-1
//   out   counts[bins]
//   shape n=4000 bins=100
void histogram(const int *keys, int *counts, int n, int bins)
{
    for (int b = 0; b < bins; b++)
        counts[b] = 0;
    for (int i = 0; i < n; i++)
        counts[keys[i]]++;
}

// A step so small that leaving it out is within 1e-5 of the weights.
// @kforge descend
//   inout weights[n]
//   in    gradient[n]
//   shape n=1000
void descend(float *weights, const float *gradient, int n)
{
    for (int i = 0; i < n; i++)
        weights[i] -= 4e-6f * gradient[i];
}

// The serial sum is far from the truth, so an accurate one differs from it.
// @kforge energy
//   in    x[n]
//   out   total[1]
//   shape n=400000
//   deterministic
void energy(const float *x, float *total, int n)
{
    float sum = 0;
    for (int i = 0; i < n; i++)
        sum += x[i] * x[i];
    *total = sum;
}

// @kforge smooth
//   in    x[n]
//   out   y[n]
//   shape n=1000 steps=3
//   precision fp16
void smooth(const float *x, float *y, int n, int steps)
{
    for (int i = 1; i < n - 1; i++)
        y[i] = x[i - 1] + steps * x[i] + x[i + 1];
}
