#pragma once
#include "blocks/shared_address.cuh"

#include <cuda_bf16.h>
#include <cuda_fp16.h>
#include <type_traits>

// Two neighbouring 16-bit elements as one register.
template <typename T> __device__ __forceinline__ unsigned round_pair(float first, float second)
{
    unsigned pair;
    if constexpr (std::is_same_v<T, __half>)
        asm("cvt.rn.f16x2.f32 %0, %2, %1;" : "=r"(pair) : "f"(first), "f"(second));
    else
        asm("cvt.rn.bf16x2.f32 %0, %2, %1;" : "=r"(pair) : "f"(first), "f"(second));
    return pair;
}

// A warp loads four matrices of 8 by 8 16-bit elements from shared memory. Each lane points at row
// lane % 8 of matrix lane / 8, and gets pair lane % 4 of row lane / 4 of each, after transposing.
template <bool TRANSPOSE = false>
__device__ __forceinline__ void load_matrices(unsigned (&to)[4], const void *row)
{
    if constexpr (TRANSPOSE)
        asm volatile("ldmatrix.sync.aligned.m8n8.x4.trans.shared.b16 {%0, %1, %2, %3}, [%4];"
                     : "=r"(to[0]), "=r"(to[1]), "=r"(to[2]), "=r"(to[3])
                     : "r"(shared_address(row))
                     : "memory");
    else
        asm volatile("ldmatrix.sync.aligned.m8n8.x4.shared.b16 {%0, %1, %2, %3}, [%4];"
                     : "=r"(to[0]), "=r"(to[1]), "=r"(to[2]), "=r"(to[3])
                     : "r"(shared_address(row))
                     : "memory");
}

// The reverse. Needs sm_90.
__device__ __forceinline__ void store_matrices(void *row, const unsigned (&from)[4])
{
    asm volatile("stmatrix.sync.aligned.m8n8.x4.shared.b16 [%0], {%1, %2, %3, %4};" ::"r"(
                     shared_address(row)),
                 "r"(from[0]), "r"(from[1]), "r"(from[2]), "r"(from[3])
                 : "memory");
}
