#pragma once
#include "blocks/warp.cuh"

#include <cfloat>

struct alignas(8) Summary {
    float max; // never -inf, so that a masked element less the maximum is not NaN
    float sum; // of exp(x - max)
};

// Subtracting before scaling keeps it accurate for large values.
__device__ __forceinline__ float exp_from(float x, float max)
{
    float power;
    asm("ex2.approx.ftz.f32 %0, %1;" : "=f"(power) : "f"((x - max) * 1.442695041f));
    return power;
}

__device__ __forceinline__ Summary empty_summary()
{
    return {-FLT_MAX, 0};
}

template <typename Values> __device__ __forceinline__ Summary summarize(const Values &values)
{
    Summary summary = empty_summary();
    values.for_each([&](float x) { summary.max = fmaxf(summary.max, x); });
    values.for_each([&](float x) { summary.sum += exp_from(x, summary.max); });
    return summary;
}

__device__ __forceinline__ Summary merge(Summary a, Summary b)
{
    const float max = fmaxf(a.max, b.max);
    return {max, a.sum * exp_from(a.max, max) + b.sum * exp_from(b.max, max)};
}

template <int LANES> __device__ __forceinline__ Summary merge_lanes(Summary own)
{
    const float max = max_lanes<LANES>(own.max);
    return {max, sum_lanes<LANES>(own.sum * exp_from(own.max, max))};
}
