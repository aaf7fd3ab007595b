#pragma once
#include "blocks/launch.cuh"

// One axis of a convolution, from SIZE inputs to RESULTS. A transposed one's results fall into
// STRIDE phases, each of which is a plain convolution with some of the taps. A result is known by
// its phase and its place in that.
template <bool IS_TRANSPOSED, int SIZE_, int TAPS_, int RESULTS_, int STRIDE, int PAD, int DILATION>
struct ConvAxis {
    static constexpr bool TRANSPOSES = IS_TRANSPOSED, IS_PADDED = IS_TRANSPOSED || PAD > 0;
    static constexpr int SIZE = SIZE_, TAPS = TAPS_, RESULTS = RESULTS_;
    static constexpr int PHASES = IS_TRANSPOSED ? STRIDE : 1, PLACES = divide_up(RESULTS, PHASES);
    static constexpr double REACH = SIZE + 2.0 * (1.0 * TAPS * DILATION + STRIDE);

    int phase;

    __device__ bool uses(int tap) const
    {
        return (phase + PAD - tap * DILATION) % PHASES == 0;
    }

    // A tap that the phase uses reads the input at origin(place) + shift(tap).
    __device__ static int origin(int place)
    {
        return IS_TRANSPOSED ? place : place * STRIDE;
    }

    __device__ int shift(int tap) const
    {
        return IS_TRANSPOSED ? (phase + PAD - tap * DILATION) / STRIDE : tap * DILATION - PAD;
    }

    // A bit for each tap that falls on an input.
    __device__ unsigned long long taps_inside(int place) const
    {
        unsigned long long bits = 0;
#pragma unroll
        for (int tap = 0; tap < TAPS; tap++)
            bits |= 1ULL * (unsigned(origin(place) + shift(tap)) < SIZE) << tap;
        return bits;
    }

    // The last place of a phase may lie past the results.
    __device__ int result(int place) const
    {
        return place * PHASES + phase;
    }
};

using NoAxis = ConvAxis<false, 1, 1, 1, 1, 0, 1>;
