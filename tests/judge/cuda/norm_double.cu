// One pass, with sums wide enough for the difference of squares.
static __global__ void rows_wide(const float *x, const float *weight, float *y, int cols)
{
    typedef double wide;
    const float *row = x + blockIdx.x * cols;
    wide sum = 0, squares = 0;
    for (int c = threadIdx.x; c < cols; c += 32) {
        sum += row[c];
        squares += wide(row[c]) * row[c];
    }
    for (int distance = 16; distance; distance /= 2) {
        sum += __shfl_xor_sync(~0u, sum, distance);
        squares += __shfl_xor_sync(~0u, squares, distance);
    }
    const wide mean = sum / cols, variance = fabs(squares / cols - mean * mean);
    for (int c = threadIdx.x; c < cols; c += 32)
        y[blockIdx.x * cols + c] = (row[c] - mean) * rsqrt(double(variance) + 1e-5) * weight[c];
}

int kf_norm(const float *x, const float *weight, float *y, int rows, int cols, cudaStream_t stream)
{
    rows_wide<<<rows, 32, 0, stream>>>(x, weight, y, cols);
    return cudaGetLastError();
}
