#pragma once
#include <climits>
#include <cuda_runtime.h>

constexpr int DECLINED = -1;             // passes the call on to the reference
constexpr int SHARED_UNASKED = 48 << 10; // the bytes that a block gets without an attribute

__host__ __device__ constexpr long long divide_up(long long a, long long b)
{
    return (a + b - 1) / b;
}

__host__ __device__ constexpr long long smaller(long long a, long long b)
{
    return a < b ? a : b;
}

struct Launch {
    long long blocks;
    int threads;
    cudaStream_t stream;
    int shared_bytes = 0;
    cudaLaunchAttribute attribute = {};

    template <typename... Params, typename... Args>
    int operator()(void (*kernel)(Params...), Args... args)
    {
        if (blocks > INT_MAX)
            return DECLINED;
        if (shared_bytes > SHARED_UNASKED)
            if (cudaError_t status = cudaFuncSetAttribute(
                    kernel, cudaFuncAttributeMaxDynamicSharedMemorySize, shared_bytes))
                return status;
        const cudaLaunchConfig_t config = {
            dim3(blocks), dim3(threads), size_t(shared_bytes),
            stream,       &attribute,    attribute.id != cudaLaunchAttributeIgnore};
        return cudaLaunchKernelEx(&config, kernel, args...);
    }
};
