enum kforge_total { kforge_sum, kforge_product, kforge_min, kforge_max };

template <kforge_total kf_kind, typename kf_T>
__device__ __forceinline__ kf_T kforge_join(kf_T a, kf_T b)
{
    return kf_kind == kforge_sum       ? a + b
           : kf_kind == kforge_product ? a * b
           : kf_kind == kforge_min     ? min(a, b)
                                       : max(a, b);
}

// Gives all of kf_lanes neighbouring threads their total. More than a warp must be the whole block.
template <int kf_lanes, kforge_total kf_kind, typename kf_T>
__device__ __forceinline__ kf_T kforge_merge(kf_T value)
{
    constexpr int in_warp = kf_lanes < 32 ? kf_lanes : 32;
    const unsigned group = ~0U >> (32 - in_warp) << (threadIdx.x % 32 / in_warp * in_warp);
#pragma unroll
    for (int distance = in_warp / 2; distance; distance /= 2)
        value = kforge_join<kf_kind>(value, __shfl_xor_sync(group, value, distance));
    if constexpr (kf_lanes > 32) {
        __shared__ kf_T parts[kf_lanes / 32];
        __syncthreads(); // the last merge has been read
        if (threadIdx.x % 32 == 0)
            parts[threadIdx.x / 32] = value;
        __syncthreads();
        value = kforge_merge<kf_lanes / 32, kf_kind>(parts[threadIdx.x % (kf_lanes / 32)]);
    }
    return value;
}

// The same for lanes that lie kf_groups threads apart. The whole block must call it.
template <int kf_threads, int kf_groups, kforge_total kf_kind, typename kf_T>
__device__ __forceinline__ kf_T kforge_merge_apart(kf_T value)
{
    constexpr int row = kf_groups < 32 ? 32 : kf_groups;
    __shared__ kf_T parts[kf_threads];
#pragma unroll
    for (int distance = 16; distance >= kf_groups; distance /= 2)
        value = kforge_join<kf_kind>(value, __shfl_xor_sync(~0U, value, distance));
    __syncthreads(); // the last merge has been read
    parts[threadIdx.x] = value;
    __syncthreads();
    value = parts[threadIdx.x % row];
#pragma unroll
    for (int other = row; other < kf_threads; other += row)
        value = kforge_join<kf_kind>(value, parts[other + threadIdx.x % row]);
    return value;
}
