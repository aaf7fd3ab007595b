#pragma once
#include "blocks/warp.cuh"

#include <cmath>

// A summary that is one number. Define FOLD as one of these before including this.
#define FOLD_SUM 0
#define FOLD_SQUARES 1
#define FOLD_LARGEST 2
#define FOLD_SMALLEST 3

struct alignas(8) Summary {
    float value;
    float filler; // blocks exchange whole words of 8 bytes
};

__device__ __forceinline__ Summary empty_summary()
{
    return {FOLD == FOLD_LARGEST ? -INFINITY : FOLD == FOLD_SMALLEST ? INFINITY : 0, 0};
}

__device__ __forceinline__ Summary summary_of(float x)
{
    return {FOLD == FOLD_SQUARES ? x * x : x, 0};
}

__device__ __forceinline__ Summary merge(Summary a, Summary b)
{
    return {FOLD == FOLD_LARGEST    ? fmaxf(a.value, b.value)
            : FOLD == FOLD_SMALLEST ? fminf(a.value, b.value)
                                    : a.value + b.value,
            0};
}

template <typename Values> __device__ __forceinline__ Summary summarize(const Values &values)
{
    Summary summary = empty_summary();
    values.for_each([&](float x) { summary = merge(summary, summary_of(x)); });
    return summary;
}

template <int LANES> __device__ __forceinline__ Summary merge_lanes(Summary own)
{
#pragma unroll
    for (int distance = LANES / 2; distance; distance /= 2)
        own = merge(own, {__shfl_xor_sync(ALL_LANES, own.value, distance), 0});
    return own;
}
