#include "block.cuh"

#include <math.h>

__global__ void layer_norm_rows(const float *x, const float *weight, const float *bias, float *y,
                                int cols)
{
    const float *in = x + (size_t)blockIdx.x * cols;
    float *out = y + (size_t)blockIdx.x * cols;

    float sum = 0;
    for (int col = threadIdx.x; col < cols; col += THREADS)
        sum += in[col];
    float mean = block_sum(sum) / cols;

    float squares = 0;
    for (int col = threadIdx.x; col < cols; col += THREADS)
        squares += (in[col] - mean) * (in[col] - mean);
    float deviation = sqrtf(block_sum(squares) / cols + 1e-5f);

    for (int col = threadIdx.x; col < cols; col += THREADS)
        out[col] = (in[col] - mean) / deviation * weight[col] + bias[col];
}

// Each row is one image of 64 channels, 256 pixels high and wide.
//
// @kforge layer_norm
//   in    x[rows][cols], weight[cols], bias[cols]
//   out   y[rows][cols]
//   shape rows=16 cols=64*256*256
void layer_norm_naive(const float *x, const float *weight, const float *bias, float *y, int rows,
                      int cols, cudaStream_t stream)
{
    layer_norm_rows<<<rows, THREADS, 0, stream>>>(x, weight, bias, y, cols);
}
