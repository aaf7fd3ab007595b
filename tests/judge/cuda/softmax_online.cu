// A warp for each row. One pass finds the maximum and the sum, rescaled as the maximum grows.
#include <cfloat>

static __global__ void rows_online(const float *x, float *y, int cols)
{
    const float *row = x + blockIdx.x * cols;
    float most = -FLT_MAX, sum = 0;
    for (int c = threadIdx.x; c < cols; c += 32) {
        float next = fmaxf(most, row[c]);
        sum = sum * __expf(most - next) + __expf(row[c] - next);
        most = next;
    }
    for (int distance = 16; distance; distance /= 2) {
        float next = fmaxf(most, __shfl_xor_sync(~0u, most, distance));
        sum *= __expf(most - next);
        sum += __shfl_xor_sync(~0u, sum, distance);
        most = next;
    }
    for (int c = threadIdx.x; c < cols; c += 32)
        y[blockIdx.x * cols + c] = __expf(row[c] - most) / sum;
}

int kf_softmax(const float *x, float *y, int rows, int cols, cudaStream_t stream)
{
    rows_online<<<rows, 32, 0, stream>>>(x, y, cols);
    return cudaGetLastError();
}
