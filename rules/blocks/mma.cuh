#pragma once
#include <cuda_bf16.h>
#include <cuda_fp16.h>
#include <type_traits>

#define MMA(shape_and_types)                                                                       \
    asm("mma.sync.aligned." shape_and_types ".f32 {%0, %1, %2, %3}, {%4, %5, %6, %7}, {%8, %9}, "  \
        "{%0, %1, %2, %3};"                                                                        \
        : "+f"(sums[0]), "+f"(sums[1]), "+f"(sums[2]), "+f"(sums[3])                               \
        : "r"(a[0]), "r"(a[1]), "r"(a[2]), "r"(a[3]), "r"(b0), "r"(b1))

// A warp adds a * b to four sums in each lane: 16 rows, 8 columns and 32 bytes of depth. T is
// __half, __nv_bfloat16, or float for TF32. Needs sm_80.
//
// A lane has 4 bytes of depth, from byte 4 * (lane % 4), of row or column lane / 4. a[1] and a[3]
// are 8 rows on; a[2], a[3] and b1 are 16 bytes deeper. sums[i] lies in row lane / 4 + 8 * (i / 2)
// and column 2 * (lane % 4) + i % 2.
template <typename T>
__device__ __forceinline__ void mma(float *sums, const unsigned (&a)[4], unsigned b0, unsigned b1)
{
    if constexpr (std::is_same_v<T, __half>)
        MMA("m16n8k16.row.col.f32.f16.f16");
    else if constexpr (std::is_same_v<T, __nv_bfloat16>)
        MMA("m16n8k16.row.col.f32.bf16.bf16");
    else
        MMA("m16n8k8.row.col.f32.tf32.tf32");
}
