#pragma once
#include "blocks/launch.cuh"
#include "blocks/warp.cuh"

// Merges summaries that the whole warp can read. Every lane has the result.
template <int COUNT> __device__ __forceinline__ Summary merge_list(const Summary *list)
{
    constexpr int LANES = smaller(power_of_two_from(COUNT), WARP);
    const int lane = threadIdx.x % LANES;
    Summary own = lane < COUNT ? list[lane] : empty_summary();
#pragma unroll
    for (int i = LANES; i < COUNT; i += LANES)
        if (i + lane < COUNT)
            own = merge(own, list[i + lane]);
    return merge_lanes<LANES>(own);
}

// Every thread has the result. `slots` may be used again only after another barrier.
template <int WARPS>
__device__ __forceinline__ Summary merge_block(Summary own, Summary (&slots)[WARPS])
{
    own = merge_lanes<WARP>(own);
    if (threadIdx.x % WARP == 0)
        slots[threadIdx.x / WARP] = own;
    __syncthreads();
    return merge_list<WARPS>(slots);
}
