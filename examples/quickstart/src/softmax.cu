#include "block.cuh"

#include <math.h>

__global__ void softmax_rows(const float *x, float *y, int cols)
{
    const float *in = x + (size_t)blockIdx.x * cols;
    float *out = y + (size_t)blockIdx.x * cols;

    float most = -INFINITY;
    for (int col = threadIdx.x; col < cols; col += THREADS)
        most = fmaxf(most, in[col]);
    most = block_max(most);

    float sum = 0;
    for (int col = threadIdx.x; col < cols; col += THREADS)
        sum += expf(in[col] - most);
    sum = block_sum(sum);

    for (int col = threadIdx.x; col < cols; col += THREADS)
        out[col] = expf(in[col] - most) / sum;
}

// @kforge softmax
//   in    x[rows][cols]
//   out   y[rows][cols]
//   shape rows=4096 cols=65536
void softmax_naive(const float *x, float *y, int rows, int cols, cudaStream_t stream)
{
    softmax_rows<<<rows, THREADS, 0, stream>>>(x, y, cols);
}
