#pragma once
#include "blocks/launch.cuh"
#include "blocks/split_float.cuh"

constexpr int SPLIT_DEPTH = 16;

// Floats that follow each other along k, in the 128 bytes that tensor cores take as a line.
struct alignas(16) SplitLine {
    unsigned heads[SPLIT_DEPTH];
    unsigned pairs[SPLIT_DEPTH]; // of BF16: (a, rest) meets (rest, b)
};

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
