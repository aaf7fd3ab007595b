#pragma once
#include "blocks/launch.cuh"

#include <cuda_bf16.h>

// FP32 products on tensor cores, in FP32's range. A float is a TF32 head and a rest, so
//
//     a * b = head(a) * head(b) + (a * rest(b) + rest(a) * b)
//
// to within 2^-22. The correction in brackets is so small that BF16 operands will do for it, and
// the relative error is about 1e-6. Two BF16 parts would be quicker, but err five times as much.
constexpr int SPLIT_DEPTH = 16;

// Floats that follow each other along k, in the 128 bytes that tensor cores take as a line.
struct alignas(16) SplitLine {
    unsigned heads[SPLIT_DEPTH];
    unsigned pairs[SPLIT_DEPTH]; // of BF16: (a, rest) meets (rest, b)
};

struct Split {
    unsigned head, pair;
};

__device__ __forceinline__ unsigned pair_of(float first, float second)
{
    const __nv_bfloat162_raw pair = __floats2bfloat162_rn(first, second);
    return pair.x | unsigned(pair.y) << 16;
}

// An infinity has no pair, which would meet rests of either sign, or zeros, and give NaN.
template <bool IS_A> __device__ __forceinline__ Split split(float value)
{
    constexpr float LARGEST = 0x1.fep127f; // in BF16, so nothing is rounded up to infinity
    if (!isfinite(value))
        return {__float_as_uint(value + value), 0};
    const float whole = copysignf(fminf(fabsf(value), LARGEST), value);
    const unsigned head = (__float_as_uint(whole) + 0x1000) & ~0x1fffu;
    const float rest = value - __uint_as_float(head);
    return {head, IS_A ? pair_of(whole, rest) : pair_of(rest, whole)};
}

// A block takes a square of a matrix, so it reads and writes whole cache lines either way round.
constexpr int SPLIT_SQUARE = 32, SPLIT_EACH = 4;
constexpr int SPLITTERS = SPLIT_SQUARE * SPLIT_SQUARE / SPLIT_EACH;

// `width` is a's rows or b's columns. Each becomes a run of lines along k, which ends in zeros.
template <bool IS_A, bool ALONG_K>
static __global__ void __launch_bounds__(SPLITTERS)
    split_matrices(SplitLine *__restrict__ to, const float *__restrict__ from, int width, int k)
{
    constexpr int SHARERS = SPLIT_SQUARE / SPLIT_EACH;
    const unsigned deep = divide_up(k, SPLIT_SQUARE), wide = divide_up(width, SPLIT_SQUARE);
    const long long batch = blockIdx.x / deep / wide, lines = divide_up(k, SPLIT_DEPTH);
    const long long across = blockIdx.x / deep % wide * SPLIT_SQUARE + threadIdx.x / SHARERS;
    const long long depth = blockIdx.x % deep * SPLIT_SQUARE + threadIdx.x % SHARERS * SPLIT_EACH;
    if (across >= width || depth >= lines * SPLIT_DEPTH)
        return;

    from += batch * width * k + (ALONG_K ? across * k + depth : depth * width + across);
    Split own[SPLIT_EACH];
#pragma unroll
    for (int i = 0; i < SPLIT_EACH; i++)
        own[i] = split<IS_A>(depth + i < k ? from[i * (ALONG_K ? 1LL : width)] : 0.0f);

    SplitLine &line = to[(batch * width + across) * lines + depth / SPLIT_DEPTH];
    const int first = depth % SPLIT_DEPTH;
    *reinterpret_cast<uint4 *>(&line.heads[first]) = {own[0].head, own[1].head, own[2].head,
                                                      own[3].head};
    *reinterpret_cast<uint4 *>(&line.pairs[first]) = {own[0].pair, own[1].pair, own[2].pair,
                                                      own[3].pair};
}
