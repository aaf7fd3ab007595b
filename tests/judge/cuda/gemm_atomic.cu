// Split K: each slice adds its part to c atomically, in any order.
static __global__ void slices(const float *a, const float *b, float *c, int n, int k, float alpha)
{
    float sum = 0;
    for (int p = blockIdx.y; p < k; p += gridDim.y)
        sum += a[blockIdx.x * k + p] * b[p * n + threadIdx.x];
    atomicAdd(&c[blockIdx.x * n + threadIdx.x], alpha * sum);
}

int kf_gemm(const float *a, const float *b, float *c, int m, int n, int k, float alpha,
            cudaStream_t stream)
{
    slices<<<dim3(m, 4), n, 0, stream>>>(a, b, c, n, k, alpha);
    return cudaGetLastError();
}
