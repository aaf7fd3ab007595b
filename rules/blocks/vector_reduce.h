#pragma once
#include "blocks/vector.h"

// Reductions of floats. A vector is folded by way of its 16-byte pieces, which every target has.
typedef float quad __attribute__((vector_size(16)));
typedef int quad_bits __attribute__((vector_size(16)));
typedef int lane_bits __attribute__((vector_size(VECTOR_BYTES)));

union quads {
    vector whole;
    quad at[LANES / 4];
};

// The larger of each pair of lanes, or else `b`. C's vectors have no operator for it.
#define LARGER(bits, a, b) ((__typeof__(b))(((bits)(a) & ((a) > (b))) | ((bits)(b) & ~((a) > (b)))))

static inline float vector_sum(vector v)
{
    const union quads quads = {v};
    quad sum = quads.at[0];
    for (int i = 1; i < LANES / 4; i++)
        sum += quads.at[i];
    return (sum[0] + sum[2]) + (sum[1] + sum[3]);
}

static inline float larger(float a, float b)
{
    return a > b ? a : b;
}

static inline float vector_max(vector v)
{
    const union quads quads = {v};
    quad max = quads.at[0];
    for (int i = 1; i < LANES / 4; i++)
        max = LARGER(quad_bits, quads.at[i], max);
    return larger(larger(max[0], max[2]), larger(max[1], max[3]));
}

// Both keep several results going, since each step waits for the one before it.
enum { CHAINS = 4 };

static inline float find_sum(const float *x, ptrdiff_t count)
{
    vector sums[CHAINS] = {{0}};
    ptrdiff_t i = 0;
    for (; i + CHAINS * LANES <= count; i += CHAINS * LANES)
        for (int j = 0; j < CHAINS; j++)
            sums[j] += vector_load(x + i + j * LANES);
    for (int j = 1; j < CHAINS; j++)
        sums[0] += sums[j];
    for (; i + LANES <= count; i += LANES)
        sums[0] += vector_load(x + i);
    float sum = vector_sum(sums[0]);
    for (; i < count; i++)
        sum += x[i];
    return sum;
}

// At least `least`. It passes over NaN.
static inline float find_max(const float *x, ptrdiff_t count, float least)
{
    vector most[CHAINS];
    for (int j = 0; j < CHAINS; j++)
        most[j] = vector_splat(least);
    ptrdiff_t i = 0;
    for (; i + CHAINS * LANES <= count; i += CHAINS * LANES)
        for (int j = 0; j < CHAINS; j++)
            most[j] = LARGER(lane_bits, vector_load(x + i + j * LANES), most[j]);
    for (int j = 1; j < CHAINS; j++)
        most[0] = LARGER(lane_bits, most[j], most[0]);
    for (; i + LANES <= count; i += LANES)
        most[0] = LARGER(lane_bits, vector_load(x + i), most[0]);
    float max = vector_max(most[0]);
    for (; i < count; i++)
        max = larger(x[i], max);
    return max;
}
