#pragma once
#include "blocks/mbarrier.cuh"
#include "blocks/publish.cuh"
#include "blocks/tensor_map.cuh"

// Copies by the copy engine, each started by one thread. Needs sm_90. A map is part of a
// `const __grid_constant__` parameter. A load counts its whole box on the barrier.

// The box of `map` that starts `at` stands between the two texts. Further operands start at %5.
#define TENSOR_COPY_AS(rank, box, before, after, ...)                                              \
    asm volatile("cp.async.bulk.tensor." rank before box after ::"l"(&map), "r"(at[0]),            \
                 "r"(at[1]), "r"(at[2]), "r"(at[RANK - 1]), __VA_ARGS__                            \
                 : "memory")
#define TENSOR_COPY(...)                                                                           \
    static_assert(RANK == 3 || RANK == 4, "a map has three or four axes");                         \
    if constexpr (RANK == 3)                                                                       \
        TENSOR_COPY_AS("3d", "[%0, {%1, %2, %3}]", __VA_ARGS__);                                   \
    else                                                                                           \
        TENSOR_COPY_AS("4d", "[%0, {%1, %2, %3, %4}]", __VA_ARGS__)

__device__ __forceinline__ void prefetch_map(const CUtensorMap &map)
{
    asm volatile("prefetch.tensormap [%0];" ::"l"(&map) : "memory");
}

template <int RANK>
__device__ __forceinline__ void load_box(void *to, const CUtensorMap &map, const int (&at)[RANK],
                                         Mbarrier *barrier)
{
    TENSOR_COPY(".shared::cluster.global.mbarrier::complete_tx::bytes [%5], ", ", [%6];",
                "r"(shared_address(to)), "r"(shared_address(barrier)));
}

// To the same place, and the same barrier, in each block of the cluster that has a bit in `peers`.
template <int RANK>
__device__ __forceinline__ void broadcast_box(void *to, const CUtensorMap &map,
                                              const int (&at)[RANK], Mbarrier *barrier,
                                              unsigned short peers)
{
    TENSOR_COPY(".shared::cluster.global.mbarrier::complete_tx::bytes.multicast::cluster [%5], ",
                ", [%6], %7;", "r"(shared_address(to)), "r"(shared_address(barrier)), "h"(peers));
}

// Needs no map. Both addresses and the length are multiples of 16.
__device__ __forceinline__ void load_bytes(void *to, const void *from, int bytes, Mbarrier *barrier)
{
    asm volatile("cp.async.bulk.shared::cluster.global.mbarrier::complete_tx::bytes"
                 " [%0], [%1], %2, [%3];" ::"r"(shared_address(to)),
                 "l"(from), "r"(bytes), "r"(shared_address(barrier))
                 : "memory");
}

template <int RANK>
__device__ __forceinline__ void store_box(const CUtensorMap &map, const int (&at)[RANK],
                                          const void *from)
{
    TENSOR_COPY(".global.shared::cta.bulk_group ", ", [%5]; cp.async.bulk.commit_group;",
                "r"(shared_address(from)));
}

// Waits until all this thread's stores but the last PENDING have read their shared memory.
template <int PENDING = 0> __device__ __forceinline__ void await_stores()
{
    asm volatile("cp.async.bulk.wait_group.read %0;" ::"n"(PENDING) : "memory");
}
