#include <cuda_fp16.h>

constexpr int SIDE = 16;

// One thread for each element of c.
template <typename T>
__global__ void dot_products(const T *a, const T *b, T *c, int m, int n, int k)
{
    const int row = blockIdx.y * SIDE + threadIdx.y, col = blockIdx.x * SIDE + threadIdx.x;
    if (row >= m || col >= n)
        return;
    float sum = 0;
    for (int i = 0; i < k; i++)
        sum += float(a[(size_t)row * k + i]) * float(b[(size_t)i * n + col]);
    c[(size_t)row * n + col] = T(sum);
}

static dim3 grid_for(int m, int n)
{
    return dim3((n + SIDE - 1) / SIDE, (m + SIDE - 1) / SIDE);
}

// @kforge matmul_fp32
//   in    a[m][k], b[k][n]
//   out   c[m][n]
//   shape m=4096 n=4096 k=4096
//   shape m=8192 n=1024 k=2048
//   shape m=3001 n=2999 k=3003
void matmul_fp32_naive(const float *a, const float *b, float *c, int m, int n, int k,
                       cudaStream_t stream)
{
    dot_products<<<grid_for(m, n), dim3(SIDE, SIDE), 0, stream>>>(a, b, c, m, n, k);
}

// @kforge matmul_fp16
//   in    a[m][k], b[k][n]
//   out   c[m][n]
//   shape m=4096 n=4096 k=4096
//   shape m=8192 n=1024 k=2048
//   shape m=3001 n=2999 k=3003
void matmul_fp16_naive(const __half *a, const __half *b, __half *c, int m, int n, int k,
                       cudaStream_t stream)
{
    dot_products<<<grid_for(m, n), dim3(SIDE, SIDE), 0, stream>>>(a, b, c, m, n, k);
}
