#pragma once

enum { WARP = 32 };
[[maybe_unused]] constexpr unsigned ALL_LANES = 0xffffffff;

__host__ __device__ constexpr int power_of_two_from(long long least)
{
    int power = 1;
    while (power < least)
        power *= 2;
    return power;
}

// Over each group of LANES neighbouring lanes. The whole warp calls, and every lane has the result.
template <int LANES> __device__ __forceinline__ float sum_lanes(float value)
{
#pragma unroll
    for (int distance = LANES / 2; distance; distance /= 2)
        value += __shfl_xor_sync(ALL_LANES, value, distance);
    return value;
}

template <int LANES> __device__ __forceinline__ float max_lanes(float value)
{
#pragma unroll
    for (int distance = LANES / 2; distance; distance /= 2)
        value = fmaxf(value, __shfl_xor_sync(ALL_LANES, value, distance));
    return value;
}
