#pragma once
#include "blocks/mbarrier.cuh"

#include <cstring>
#include <cuda_runtime.h>

static inline cudaLaunchAttribute cluster_of(unsigned blocks)
{
    cudaLaunchAttribute attribute = {};
    attribute.id = cudaLaunchAttributeClusterDimension;
    attribute.val.clusterDim = {blocks, 1, 1};
    return attribute;
}

// The two halves of a barrier for all threads of a cluster. It orders no ordinary accesses.
__device__ __forceinline__ void cluster_arrive()
{
    asm volatile("barrier.cluster.arrive.relaxed;" ::: "memory");
}

__device__ __forceinline__ void cluster_wait()
{
    asm volatile("barrier.cluster.wait;" ::: "memory");
}

__device__ __forceinline__ unsigned peer_address(const void *own, int peer)
{
    unsigned address;
    asm("mapa.shared::cluster.u32 %0, %1, %2;"
        : "=r"(address)
        : "r"(shared_address(own)), "r"(peer));
    return address;
}

__device__ __forceinline__ void arrive_at_peer(int peer, Mbarrier *barrier)
{
    asm volatile("mbarrier.arrive.shared::cluster.b64 _, [%0];" ::"r"(peer_address(barrier, peer))
                 : "memory");
}

// Stores into the peer's copy of `slot`, and counts the bytes on its copy of `barrier`.
template <typename T>
__device__ __forceinline__ void send_to_peer(int peer, T *slot, T value, Mbarrier *barrier)
{
    static_assert(alignof(T) % 8 == 0, "it is sent in words of 8 bytes");
    unsigned long long words[sizeof(T) / 8];
    memcpy(words, &value, sizeof value);
#pragma unroll
    for (int i = 0; i < int(sizeof(T) / 8); i++)
        asm volatile(
            "st.async.weak.shared::cluster.mbarrier::complete_tx::bytes.b64 [%0], %1, [%2];" ::"r"(
                peer_address(slot, peer) + 8 * i),
            "l"(words[i]), "r"(peer_address(barrier, peer))
            : "memory");
}
