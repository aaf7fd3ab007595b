#pragma once
#include "blocks/shared_address.cuh"

#include <cuda_bf16.h>
#include <cuda_fp16.h>
#include <type_traits>

// Matrix products by a warpgroup: four warps, from a multiple of four. Needs sm_90a.
enum { WARPGROUP = 128 };

// Which index of an operand runs along a line of shared memory: the depth, or the result's.
enum class Major { K, MN };

enum class Swizzle { NONE, BYTES_128, BYTES_64, BYTES_32 };

// Where an operand lies in shared memory.
struct Descriptor {
    unsigned long long bits;

    // Only the low word changes, since an address never carries out of its field.
    __device__ Descriptor operator+(int bytes) const
    {
        return {(bits & ~0xffffffffULL) | (unsigned(bits) + (bytes >> 4))};
    }
};

__device__ __forceinline__ Descriptor describe(const void *start, unsigned leading_bytes,
                                               unsigned stride_bytes, Swizzle swizzle)
{
    const unsigned low = (shared_address(start) & 0x3ffff) >> 4 | leading_bytes >> 4 << 16;
    const unsigned long long high = stride_bytes >> 4 | unsigned(swizzle) << 30;
    return {high << 32 | low};
}

// For the panels of swizzle.cuh. With Major::K the next product starts 32 bytes on. With Major::MN
// it starts 16 lines on, and an operand wider than a line goes on in a panel `panel_bytes` on.
__device__ __forceinline__ Descriptor describe_panel(const void *start, unsigned panel_bytes = 16)
{
    return describe(start, panel_bytes, 8 * 128, Swizzle::BYTES_128);
}

// Comes before a batch of products, if other instructions have touched their registers.
__device__ __forceinline__ void wgmma_fence()
{
    asm volatile("wgmma.fence.sync.aligned;" ::: "memory");
}

__device__ __forceinline__ void wgmma_commit()
{
    asm volatile("wgmma.commit_group.sync.aligned;" ::: "memory");
}

// Waits for all committed batches but the last PENDING.
template <int PENDING = 0> __device__ __forceinline__ void wgmma_wait()
{
    asm volatile("wgmma.wait_group.sync.aligned %0;" ::"n"(PENDING) : "memory");
}

// Keeps the compiler from moving uses of the sums across a fence or a wait.
template <int COUNT> __device__ __forceinline__ void pin(float (&sums)[COUNT])
{
#pragma unroll
    for (int i = 0; i < COUNT; i++)
        asm volatile("" : "+f"(sums[i])::"memory");
}

// A warpgroup that only copies gives registers up, so that those that multiply can claim them.
template <int REGISTERS> __device__ __forceinline__ void keep_registers()
{
    asm volatile("setmaxnreg.dec.sync.aligned.u32 %0;" ::"n"(REGISTERS));
}

template <int REGISTERS> __device__ __forceinline__ void claim_registers()
{
    asm volatile("setmaxnreg.inc.sync.aligned.u32 %0;" ::"n"(REGISTERS));
}

// PTX wants every register spelt out. WGMMA_SHAPES lists each width, its count of sums, and the
// numbers of the operands that follow those.
// clang-format off
#define PLACES_16 "%0,%1,%2,%3,%4,%5,%6,%7,%8,%9,%10,%11,%12,%13,%14,%15"
#define PLACES_32 PLACES_16 ",%16,%17,%18,%19,%20,%21,%22,%23,%24,%25,%26,%27,%28,%29,%30,%31"
#define PLACES_48 PLACES_32 ",%32,%33,%34,%35,%36,%37,%38,%39,%40,%41,%42,%43,%44,%45,%46,%47"
#define PLACES_64 PLACES_48 ",%48,%49,%50,%51,%52,%53,%54,%55,%56,%57,%58,%59,%60,%61,%62,%63"
#define PLACES_80 PLACES_64 ",%64,%65,%66,%67,%68,%69,%70,%71,%72,%73,%74,%75,%76,%77,%78,%79"
#define PLACES_96 PLACES_80 ",%80,%81,%82,%83,%84,%85,%86,%87,%88,%89,%90,%91,%92,%93,%94,%95"
#define PLACES_112 PLACES_96 ",%96,%97,%98,%99,%100,%101,%102,%103,%104,%105,%106,%107,%108,%109,%110,%111"
#define PLACES_128 PLACES_112 ",%112,%113,%114,%115,%116,%117,%118,%119,%120,%121,%122,%123,%124,%125,%126,%127"
#define SUMS_FROM(i) "+f"(sums[i]), "+f"(sums[i + 1]), "+f"(sums[i + 2]), "+f"(sums[i + 3]), \
    "+f"(sums[i + 4]), "+f"(sums[i + 5]), "+f"(sums[i + 6]), "+f"(sums[i + 7])
#define SUMS_16 SUMS_FROM(0), SUMS_FROM(8)
#define SUMS_32 SUMS_16, SUMS_FROM(16), SUMS_FROM(24)
#define SUMS_48 SUMS_32, SUMS_FROM(32), SUMS_FROM(40)
#define SUMS_64 SUMS_48, SUMS_FROM(48), SUMS_FROM(56)
#define SUMS_80 SUMS_64, SUMS_FROM(64), SUMS_FROM(72)
#define SUMS_96 SUMS_80, SUMS_FROM(80), SUMS_FROM(88)
#define SUMS_112 SUMS_96, SUMS_FROM(96), SUMS_FROM(104)
#define SUMS_128 SUMS_112, SUMS_FROM(112), SUMS_FROM(120)
#define WGMMA_SHAPES(X) \
    X(32, 16, 17, 18, 19, 20, 21, 22) \
    X(64, 32, 33, 34, 35, 36, 37, 38) \
    X(96, 48, 49, 50, 51, 52, 53, 54) \
    X(128, 64, 65, 66, 67, 68, 69, 70) \
    X(160, 80, 81, 82, 83, 84, 85, 86) \
    X(192, 96, 97, 98, 99, 100, 101, 102) \
    X(224, 112, 113, 114, 115, 116, 117, 118) \
    X(256, 128, 129, 130, 131, 132, 133, 134)

#define WGMMA_AS(n, count, types, operands, flag, tail, ...) \
    asm volatile("{ .reg .pred p; setp.ne.b32 p, %" #flag ", 0; " \
                 "wgmma.mma_async.sync.aligned.m64n" #n types " {" PLACES_##count "}, " \
                 operands ", p, 1, 1" tail "; }" : SUMS_##count : __VA_ARGS__)
#define WGMMA(n, count, operands, flag, majors, ...) \
    if constexpr (COUNT == count && std::is_same_v<T, __half>) \
        WGMMA_AS(n, count, "k16.f32.f16.f16", operands, flag, majors, __VA_ARGS__); \
    if constexpr (COUNT == count && std::is_same_v<T, __nv_bfloat16>) \
        WGMMA_AS(n, count, "k16.f32.bf16.bf16", operands, flag, majors, __VA_ARGS__); \
    if constexpr (COUNT == count && std::is_same_v<T, float>) \
        WGMMA_AS(n, count, "k8.f32.tf32.tf32", operands, flag, "", __VA_ARGS__);
#define WGMMA_FROM_SHARED(n, i0, i1, i2, i3, i4, i5, i6) \
    WGMMA(n, i0, "%" #i0 ", %" #i1, i2, ", %" #i3 ", %" #i4, \
          "l"(a.bits), "l"(b.bits), "r"(int(accumulate)), "n"(int(A)), "n"(int(B)))
#define WGMMA_FROM_REGISTERS(n, i0, i1, i2, i3, i4, i5, i6) \
    WGMMA(n, i0, "{%" #i0 ", %" #i1 ", %" #i2 ", %" #i3 "}, %" #i4, i5, ", %" #i6, \
          "r"(a[0]), "r"(a[1]), "r"(a[2]), "r"(a[3]), "l"(b.bits), "r"(int(accumulate)), "n"(int(B)))
// clang-format on

// Starts sums (+)= a * b, for 64 rows, 2 * COUNT columns and 32 bytes of depth. T is __half,
// __nv_bfloat16, or float for TF32. Each warp has 16 rows, and sums[4 * j + i] lies in row
// lane / 4 + 8 * (i / 2) and column 8 * j + 2 * (lane % 4) + i % 2.
template <typename T, Major A = Major::K, Major B = Major::K, int COUNT>
__device__ __forceinline__ void wgmma(float (&sums)[COUNT], Descriptor a, Descriptor b,
                                      bool accumulate = true)
{
    static_assert(COUNT % 16 == 0 && COUNT <= 128, "32 to 256 columns, in steps of 32");
    static_assert(sizeof(T) == 2 || (A == Major::K && B == Major::K), "TF32 is not transposed");
    WGMMA_SHAPES(WGMMA_FROM_SHARED)
}

// The same with each warp's rows of `a` in registers, laid out as for mma.sync.
template <typename T, Major B = Major::K, int COUNT>
__device__ __forceinline__ void wgmma(float (&sums)[COUNT], const unsigned (&a)[4], Descriptor b,
                                      bool accumulate = true)
{
    static_assert(COUNT % 16 == 0 && COUNT <= 128, "32 to 256 columns, in steps of 32");
    static_assert(sizeof(T) == 2 || B == Major::K, "TF32 is not transposed");
    WGMMA_SHAPES(WGMMA_FROM_REGISTERS)
}
