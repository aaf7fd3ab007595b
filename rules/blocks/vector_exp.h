#pragma once
#include "blocks/vector.h"

// exp(x) for x <= 0, within a few units in the last place; 0 where that would be subnormal.
// With x = n ln 2 + r, it is 2^n times a polynomial in r.
static inline vector vector_exp(vector x)
{
    const float rounder = 0x1.8p23f + 127; // adding it leaves n + 127 in the lowest bits
    const float ln2_high = 0x1.62e4p-1f, ln2_low = 0x1.7f7d1cp-20f; // n * ln2_high is exact

    const vector rounded = x * 0x1.715476p0f + rounder;
    const vector n = rounded - rounder;
    const vector r = x - n * ln2_high - n * ln2_low;

    vector series = r * (1.0f / 720) + 1.0f / 120;
    series = series * r + 1.0f / 24;
    series = series * r + 1.0f / 6;
    series = series * r + 0.5f;
    series = series * r + 1.0f;
    series = series * r + 1.0f;

    typedef unsigned unsigned_bits __attribute__((vector_size(VECTOR_BYTES)));
    const vector power = (vector)((unsigned_bits)rounded << 23);
    return (vector)((unsigned_bits)(series * power) & ~(unsigned_bits)(x < -87.3f));
}
