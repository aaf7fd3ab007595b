#include <cuda_fp16.h>
#include <cuda_runtime.h>
#include <math.h>

__global__ void softmax_rows(const float *x, float *y, int cols)
{
    const float *row = x + threadIdx.x * cols;
    float most = -INFINITY, sum = 0;
    for (int c = 0; c < cols; c++)
        most = fmaxf(most, row[c]);
    for (int c = 0; c < cols; c++)
        sum += expf(row[c] - most);
    for (int c = 0; c < cols; c++)
        y[threadIdx.x * cols + c] = expf(row[c] - most) / sum;
}

// @kforge softmax
//   in    x[rows][cols]
//   out   y[rows][cols]
//   shape rows=8 cols=4099
void softmax(const float *x, float *y, int rows, int cols, cudaStream_t stream)
{
    softmax_rows<<<1, rows, 0, stream>>>(x, y, cols);
}

__global__ void norm_rows(const float *x, const float *weight, float *y, int cols)
{
    const float *row = x + threadIdx.x * cols;
    float mean = 0, variance = 0;
    for (int c = 0; c < cols; c++)
        mean += row[c];
    mean /= cols;
    for (int c = 0; c < cols; c++)
        variance += (row[c] - mean) * (row[c] - mean);
    for (int c = 0; c < cols; c++)
        y[threadIdx.x * cols + c] = (row[c] - mean) / sqrtf(variance / cols + 1e-5f) * weight[c];
}

// It takes no stream.
// @kforge norm
//   in    x[rows][cols], weight[cols]
//   out   y[rows][cols]
//   shape rows=16 cols=500
void layer_norm(const float *x, const float *weight, float *y, int rows, int cols)
{
    norm_rows<<<1, rows>>>(x, weight, y, cols);
}

__global__ void gemm_cells(const float *a, const float *b, float *c, int n, int k, float alpha)
{
    float sum = 0;
    for (int p = 0; p < k; p++)
        sum += a[blockIdx.x * k + p] * b[p * n + threadIdx.x];
    c[blockIdx.x * n + threadIdx.x] += alpha * sum;
}

// @kforge gemm
//   in    a[m][k], b[k][n]
//   inout c[m][n]
//   shape m=32 n=48 k=512 alpha=2
void gemm(const float *a, const float *b, float *c, int m, int n, int k, float alpha,
          cudaStream_t stream)
{
    gemm_cells<<<m, n, 0, stream>>>(a, b, c, n, k, alpha);
}

__global__ void relu6_cells(const float *x, float *y, int n)
{
    int i = blockIdx.x * blockDim.x + threadIdx.x;
    if (i < n)
        y[i] = x[i] < 0 ? 0 : x[i] > 6 ? 6 : x[i];
}

// @kforge relu6
//   in    x[n]
//   out   y[n]
//   shape n=65536
//   vary  n=1..70000
void relu6(const float *x, float *y, int n, cudaStream_t stream)
{
    relu6_cells<<<(n + 255) / 256, 256, 0, stream>>>(x, y, n);
}

__global__ void count_bins(const int *keys, int *counts, int n)
{
    int count = 0;
    for (int i = 0; i < n; i++)
        count += keys[i] == threadIdx.x;
    counts[threadIdx.x] = count;
}

// @kforge histogram
//   in    keys[n] range 0..bins-1
//   out   counts[bins]
//   shape n=4000 bins=100
void histogram(const int *keys, int *counts, int n, int bins, cudaStream_t stream)
{
    count_bins<<<1, bins, 0, stream>>>(keys, counts, n);
}

__global__ void descend_cells(float *weights, const __half *gradient)
{
    weights[threadIdx.x] -= 4e-6f * __half2float(gradient[threadIdx.x]);
}

// A step so small that leaving it out is within 1e-5 of the weights.
// @kforge descend
//   inout weights[n]
//   in    gradient[n]
//   shape n=1000
void descend(float *weights, const __half *gradient, int n, cudaStream_t stream)
{
    descend_cells<<<1, n, 0, stream>>>(weights, gradient);
}

__global__ void add_squares(const float *x, float *total, int n)
{
    float sum = 0;
    for (int i = 0; i < n; i++)
        sum += x[i] * x[i];
    *total = sum;
}

// The serial sum is far from the truth, so an accurate one differs from it.
// @kforge energy
//   in    x[n]
//   out   total[1]
//   shape n=400000
//   deterministic
void energy(const float *x, float *total, int n, cudaStream_t stream)
{
    add_squares<<<1, 1, 0, stream>>>(x, total, n);
}
