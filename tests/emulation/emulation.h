// Enough of CUDA to run kernels on the CPU, for tests. emulator.py includes it before each source.
//
// Blocks run one after another. A block's threads are fibres, and each runs until it must wait for
// others. That shows wrong indices, overruns, misaligned vectors and most missing barriers. It does
// not show races between blocks, or anything about speed.
#pragma once

// There is one real thread, so its storage is a block's. The runtime poisons it for each block.
#define __shared__ thread_local
#include <cuda_bf16.h>
#include <cuda_fp16.h>
#include <cuda_runtime.h>
#undef __launch_bounds__
#define __launch_bounds__(...)

#include <float.h>
#include <limits.h>
#include <math.h>
#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <type_traits>

extern uint3 threadIdx, blockIdx;
extern dim3 blockDim, gridDim;
constexpr int warpSize = 32;

namespace emulation
{
[[noreturn]] void fail(const char *why);
void *dynamic_shared();
int lane();

struct Tally {
    int threads, yes;
};
Tally meet_block(bool vote);

struct Offers {
    unsigned lanes; // those of the mask that have not ended
    uint64_t from[warpSize];
};
const Offers &meet_warp(unsigned mask, uint64_t offer);

// What `<<<...>>>` becomes.
struct Grid {
    dim3 blocks, threads;
    size_t shared_bytes;

    Grid(dim3 blocks, dim3 threads, size_t shared_bytes = 0, cudaStream_t = nullptr)
        : blocks(blocks), threads(threads), shared_bytes(shared_bytes)
    {
    }

    cudaError_t run(void (*thread)(void *), void *context) const;

    template <typename Thread> cudaError_t operator()(Thread thread) const
    {
        return run([](void *context) { (*static_cast<Thread *>(context))(); }, &thread);
    }
};

template <typename... Params, typename... Args>
cudaError_t launch(const cudaLaunchConfig_t *config, void (*kernel)(Params...), Args... args)
{
    return Grid(config->gridDim, config->blockDim,
                config->dynamicSmemBytes)([&] { kernel(args...); });
}

// Any number from -1 to 1, in the same order on every run.
double draw();

// Memory beside an unmapped page, aligned to 16 bytes. It starts as bytes of 0xff, which are NaN.
template <typename T> struct Array {
    T *data;
    size_t count;

    explicit Array(size_t count) : count(count)
    {
        cudaMalloc(&data, count * sizeof(T));
    }

    // Drawn evenly from `low` to `high`.
    Array(size_t count, double low, double high) : Array(count)
    {
        for (size_t i = 0; i < count; i++)
            data[i] = T(low + (high - low) * (draw() + 1) / 2);
    }

    Array(const Array &other) : Array(other.count)
    {
        memcpy(data, other.data, count * sizeof(T));
    }

    ~Array()
    {
        cudaFree(data);
    }

    operator T *() const
    {
        return data;
    }
};
} // namespace emulation

#define cudaLaunchKernelEx emulation::launch

template <typename... Params>
cudaError_t cudaFuncSetAttribute(void (*kernel)(Params...), cudaFuncAttribute attribute, int value)
{
    return cudaFuncSetAttribute((const void *)kernel, attribute, value);
}

#include "intrinsics.h"
