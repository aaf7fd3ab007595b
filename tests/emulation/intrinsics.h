// The device's built-in functions. The fast ones are as exact as the slow ones here.
#pragma once

namespace emulation
{
template <typename To, typename From> To bits_as(From from)
{
    To to = {};
    memcpy((void *)&to, &from, sizeof to < sizeof from ? sizeof to : sizeof from);
    return to;
}

// Outside its group of lanes a thread gets its own value; from a lane that takes no part, NaN.
template <typename T> T shuffle(unsigned mask, T value, int source, int width)
{
    const Offers &offers = meet_warp(mask, bits_as<uint64_t>(value));
    if (source < 0 || source / width != lane() / width)
        return value;
    return bits_as<T>(offers.lanes >> source & 1 ? offers.from[source] : ~0ULL);
}

template <typename T> T exchange(T *address, T value)
{
    const T old = *address;
    *address = value;
    return old;
}

// What predicated loads and stores in PTX become. As there, a vector is aligned to its size.
inline void check_access(const void *address, size_t bytes)
{
    if (uintptr_t(address) % bytes)
        fail("a misaligned access");
}

// The first or second number in a register of a tensor core's operand.
inline float tf32_in(unsigned bits, int second)
{
    return second ? 0 : bits_as<float>(bits & ~0x1fffu);
}

inline float bf16_in(unsigned bits, int second)
{
    return bits_as<float>(second ? bits & ~0xffffu : bits << 16);
}

inline float f16_in(unsigned bits, int second)
{
    return bits_as<__half>(bits >> 16 * second);
}

// Its sums are rounded to nearest, where the hardware's go towards zero.
template <typename... Sums>
void mma(float (*number)(unsigned, int), const unsigned (&a)[4], const unsigned (&b)[2],
         Sums &...sums)
{
    const auto gather = [](uint64_t near, uint64_t far) {
        return meet_warp(~0u, far << 32 | near);
    };
    const Offers rows[] = {gather(a[0], a[2]), gather(a[1], a[3])}, cols = gather(b[0], b[1]);
    const auto product = [&](int which) {
        const uint64_t *row = rows[which / 2].from + lane() / 4 * 4;
        const uint64_t *col = cols.from + (lane() % 4 * 2 + which % 2) * 4;
        double total = 0;
        for (int i = 0; i < 16; i++)
            total += 1.0 * number(row[i / 4] >> (i & 2) * 16, i % 2) *
                     number(col[i / 4] >> (i & 2) * 16, i % 2);
        return total;
    };
    int which = 0;
    ((sums += product(which++)), ...);
}

template <typename... T> void ld_if(int wanted, const void *from, T &...values)
{
    if (!wanted)
        return;
    check_access(from, (sizeof(T) + ...));
    ((values = *(const T *)from, from = (const T *)from + 1), ...);
}

template <typename... T> void st_if(int wanted, void *to, T... values)
{
    if (!wanted)
        return;
    check_access(to, (sizeof(T) + ...));
    ((*(T *)to = values, to = (T *)to + 1), ...);
}

template <typename T> using Same = std::common_type_t<T>;
} // namespace emulation

inline void __syncthreads()
{
    emulation::meet_block(false);
}
inline int __syncthreads_count(int vote)
{
    return emulation::meet_block(vote).yes;
}
inline int __syncthreads_or(int vote)
{
    return __syncthreads_count(vote) > 0;
}
inline int __syncthreads_and(int vote)
{
    return !__syncthreads_or(!vote);
}
inline void __syncwarp(unsigned mask = ~0U)
{
    emulation::meet_warp(mask, 0);
}
inline void __threadfence()
{
}
inline void __threadfence_block()
{
}
inline void __trap()
{
    emulation::fail("a trap");
}
#define __builtin_assume(condition) ((condition) ? void() : emulation::fail("a false assumption"))

inline unsigned __ballot_sync(unsigned mask, int vote)
{
    const emulation::Offers &offers = emulation::meet_warp(mask, vote != 0);
    unsigned votes = 0;
    for (int lane = 0; lane < warpSize; lane++)
        votes |= unsigned(offers.from[lane] & 1) << lane;
    return votes & offers.lanes;
}
inline int __any_sync(unsigned mask, int vote)
{
    return __ballot_sync(mask, vote) != 0;
}
inline int __all_sync(unsigned mask, int vote)
{
    return !__any_sync(mask, !vote);
}

#define EMULATE(name, source)                                                                      \
    template <typename T> T name(unsigned mask, T value, int n, int width = warpSize)              \
    {                                                                                              \
        const int lane = emulation::lane();                                                        \
        return emulation::shuffle(mask, value, source, width);                                     \
    }
EMULATE(__shfl_sync, lane / width * width + (n & (width - 1)))
EMULATE(__shfl_up_sync, lane - n)
EMULATE(__shfl_down_sync, lane + n)
EMULATE(__shfl_xor_sync, lane ^ n)
#undef EMULATE

#define EMULATE(name, result)                                                                      \
    template <typename A, typename B,                                                              \
              typename = std::enable_if_t<std::is_arithmetic_v<A> && std::is_arithmetic_v<B>>>     \
    constexpr std::common_type_t<A, B> name(A first, B second)                                     \
    {                                                                                              \
        const std::common_type_t<A, B> a = first, b = second;                                      \
        return result;                                                                             \
    }
EMULATE(min, b < a || a != a ? b : a)
EMULATE(max, b > a || a != a ? b : a)
#undef EMULATE

#define EMULATE(name, result)                                                                      \
    template <typename T> T name(T *address, emulation::Same<T> value)                             \
    {                                                                                              \
        [[maybe_unused]] const T old = *address;                                                   \
        return emulation::exchange<T>(address, result);                                            \
    }
EMULATE(atomicAdd, old + value)
EMULATE(atomicSub, old - value)
EMULATE(atomicExch, value)
EMULATE(atomicMin, min(old, value))
EMULATE(atomicMax, max(old, value))
EMULATE(atomicAnd, (old & value))
EMULATE(atomicOr, old | value)
EMULATE(atomicXor, old ^ value)
EMULATE(atomicInc, old >= value ? 0 : old + 1)
#undef EMULATE

template <typename T> T atomicCAS(T *address, emulation::Same<T> expected, emulation::Same<T> value)
{
    return emulation::exchange(address, *address == expected ? value : *address);
}

template <typename T> T __ldg(const T *address)
{
    return *address;
}
template <typename T> void __stcs(T *address, emulation::Same<T> value)
{
    *address = value;
}
#define __ldcs __ldg
#define __ldcg __ldg
#define __stcg __stcs

// Macros, since the C library declares several of these names and does not define them.
#define __expf expf
#define __exp10f exp10f
#define __logf logf
#define __log2f log2f
#define __log10f log10f
#define __powf powf
#define __sinf sinf
#define __cosf cosf
#define __sincosf sincosf
#define __tanf tanf
#define __tanhf tanhf
#define __fsqrt_rn sqrtf
#define __fmaf_rn fmaf
#define __fma_rn fma
#define __popc __builtin_popcount
#define __popcll __builtin_popcountll
#define __ffs __builtin_ffs
#define __float_as_int emulation::bits_as<int, float>
#define __float_as_uint emulation::bits_as<unsigned, float>
#define __int_as_float emulation::bits_as<float, int>
#define __uint_as_float emulation::bits_as<float, unsigned>
#define __double_as_longlong emulation::bits_as<long long, double>
#define __longlong_as_double emulation::bits_as<double, long long>

#define EMULATE(name, real, sign)                                                                  \
    inline real name(real a, real b)                                                               \
    {                                                                                              \
        return a sign b;                                                                           \
    }
EMULATE(__fadd_rn, float, +)
EMULATE(__fsub_rn, float, -)
EMULATE(__fmul_rn, float, *)
EMULATE(__fdiv_rn, float, /)
EMULATE(__dadd_rn, double, +)
EMULATE(__dsub_rn, double, -)
EMULATE(__dmul_rn, double, *)
EMULATE(__ddiv_rn, double, /)
#undef EMULATE

// As on the device, a huge divisor gives 0.
inline float __fdividef(float a, float b)
{
    return fabsf(b) > 0x1p126f ? a * (0 * copysignf(1, b)) : a / b;
}
inline float __frcp_rn(float x)
{
    return 1 / x;
}
inline float rsqrtf(float x)
{
    return 1 / sqrtf(x);
}
inline double rsqrt(double x)
{
    return 1 / sqrt(x);
}
inline float __saturatef(float x)
{
    return fminf(fmaxf(x, 0), 1);
}
inline int __clz(int x)
{
    return x ? __builtin_clz(x) : 32;
}
inline unsigned __umulhi(unsigned a, unsigned b)
{
    return uint64_t(a) * b >> 32;
}
