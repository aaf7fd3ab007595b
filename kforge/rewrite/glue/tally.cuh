// A block adds to its own copy of a buffer, and the copy to the buffer once.
template <typename kf_T, int kf_count>
__device__ __forceinline__ void kforge_clear(kf_T (&own)[kf_count])
{
    for (int i = threadIdx.x; i < kf_count; i += blockDim.x)
        own[i] = 0;
    __syncthreads();
}

template <typename kf_T, int kf_count>
__device__ __forceinline__ void kforge_add_all(kf_T *buffer, const kf_T (&own)[kf_count])
{
    __syncthreads();
    for (int i = threadIdx.x; i < kf_count; i += blockDim.x)
        if (own[i] != 0)
            atomicAdd(buffer + i, own[i]);
}

// For a copy of one element, in a register of each thread.
template <typename kf_T> __device__ __forceinline__ void kforge_add_up(kf_T *element, kf_T own)
{
    __shared__ kf_T parts[32];
    own = kforge_merge<32, kforge_sum>(own);
    __syncthreads(); // the last element's parts have been read
    if (threadIdx.x % 32 == 0)
        parts[threadIdx.x / 32] = own;
    __syncthreads();
    if (threadIdx.x >= 32)
        return;
    own =
        kforge_merge<32, kforge_sum>(threadIdx.x < blockDim.x / 32 ? parts[threadIdx.x] : kf_T(0));
    if (threadIdx.x == 0 && own != 0)
        atomicAdd(element, own);
}
