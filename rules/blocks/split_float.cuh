#pragma once
#include <cuda_bf16.h>

// FP32 products on tensor cores, in FP32's range. A float is a TF32 head and a rest, so
//
//     a * b = head(a) * head(b) + (a * rest(b) + rest(a) * b)
//
// to within 2^-22. The correction in brackets is so small that BF16 operands will do for it, and
// the relative error is about 1e-6. Two BF16 parts would be quicker, but err five times as much.
struct Split {
    unsigned head, pair;
};

__device__ __forceinline__ unsigned pair_of(float first, float second)
{
    const __nv_bfloat162_raw pair = __floats2bfloat162_rn(first, second);
    return pair.x | unsigned(pair.y) << 16;
}

constexpr float LARGEST_BF16 = 0x1.fep127f; // beyond which a float may round to infinity

// An infinity has no pair, which would meet rests of either sign, or zeros, and give NaN.
template <bool IS_A> __device__ __forceinline__ Split split(float value)
{
    if (!isfinite(value))
        return {__float_as_uint(value + value), 0};
    const float whole = copysignf(fminf(fabsf(value), LARGEST_BF16), value);
    const unsigned head = (__float_as_uint(whole) + 0x1000) & ~0x1fffu;
    const float rest = value - __uint_as_float(head);
    return {head, IS_A ? pair_of(whole, rest) : pair_of(rest, whole)};
}

// For `a`, in half the instructions and with twice the error. Tensor cores ignore a head's last 13
// bits, so it may keep them.
__device__ __forceinline__ Split split_quickly(float value)
{
    const float rest = value - __uint_as_float(__float_as_uint(value) & ~0x1fffu);
    return {__float_as_uint(value), fabsf(value) <= LARGEST_BF16 ? pair_of(value, rest) : 0};
}
