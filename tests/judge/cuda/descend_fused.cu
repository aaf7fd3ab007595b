// Several blocks, and one rounding.
#include <cuda_fp16.h>

static __global__ void step(float *weights, const __half *gradient, int n)
{
    const int i = blockIdx.x * blockDim.x + threadIdx.x;
    if (i < n)
        weights[i] = fmaf(-4e-6f, __half2float(gradient[i]), weights[i]);
}

int kf_descend(float *weights, const __half *gradient, int n, cudaStream_t stream)
{
    step<<<(n + 127) / 128, 128, 0, stream>>>(weights, gradient, n);
    return cudaGetLastError();
}
