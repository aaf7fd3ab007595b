#pragma once
#include "blocks/warp.cuh"

#include <cfloat>
#include <cmath>

// The tensor cores leave a tile of 16 rows in a warp like this: each four neighbouring lanes share
// two rows that are 8 apart, and of every 8 columns a lane holds two in each row.
constexpr int WARP_ROWS = 16, ROW_LANES = 4;

__device__ constexpr int half_of(int index)
{
    return index / 2 % 2;
}

__device__ __forceinline__ int row_of(int index)
{
    return threadIdx.x % WARP / ROW_LANES + 8 * half_of(index);
}

// Counted from the lane's first column.
__device__ constexpr int column_of(int index)
{
    return index / 4 * 8 + index % 2;
}

__device__ __forceinline__ float power_of_two(float exponent)
{
    float power;
    asm("ex2.approx.ftz.f32 %0, %1;" : "=f"(power) : "f"(exponent));
    return power;
}

// The softmax of a lane's two rows, whose scores arrive a tile at a time. A score's weight is
// 2^(rate * (score - base)). The base need not be the row's maximum, only near enough to it, so it
// seldom moves and the sums so far seldom need scaling.
struct OnlineSoftmax {
    static constexpr float MOST_EXPONENT = 8; // of a weight, which must fit in 16 bits
    static constexpr float MOST_OFFSET = 256; // above this, rounding rate * base would show

    float base[2] = {-FLT_MAX, -FLT_MAX}; // finite, so that a masked score less it is not NaN
    float total[2] = {};                  // of this lane's weights
    float shrink[2];                      // what the last move of the base did to earlier weights
    bool moved;

    // Turns scores into weights. The whole warp calls.
    template <int COUNT> __device__ __forceinline__ void weigh(float (&scores)[COUNT], float rate)
    {
        float top[2] = {scores[0], scores[2]};
#pragma unroll
        for (int i = 0; i < COUNT; i++)
            top[half_of(i)] = fmaxf(top[half_of(i)], scores[i]);

        float offset[2] = {-rate * base[0], -rate * base[1]};
        const auto suits = [&](int half) {
            return fmaf(top[half], rate, offset[half]) <= MOST_EXPONENT &&
                   fabsf(offset[half]) <= MOST_OFFSET;
        };
        moved = !__all_sync(ALL_LANES, suits(0) & suits(1));
        if (moved) {
            move_base(scores, top, rate);
            offset[0] = offset[1] = 0;
        }

#pragma unroll
        for (int i = 0; i < COUNT; i++) {
            scores[i] = power_of_two(fmaf(scores[i], rate, offset[half_of(i)]));
            total[half_of(i)] += scores[i];
        }
    }

    // Brings sums that were made with earlier weights into line with the latest.
    template <int COUNT> __device__ __forceinline__ void rescale(float (&sums)[COUNT]) const
    {
        if (moved) {
#pragma unroll
            for (int i = 0; i < COUNT; i++)
                sums[i] *= shrink[half_of(i)];
        }
    }

    __device__ __forceinline__ float normalizer(int half) const
    {
        return __fdividef(1, sum_lanes<ROW_LANES>(total[half]));
    }

  private:
    // Also subtracts the base from the scores, which is exact however large they are.
    template <int COUNT>
    __device__ __forceinline__ void move_base(float (&scores)[COUNT], const float (&top)[2],
                                              float rate)
    {
#pragma unroll
        for (int half = 0; half < 2; half++) {
            const float highest = fmaxf(base[half], max_lanes<ROW_LANES>(top[half]));
            shrink[half] = power_of_two((base[half] - highest) * rate);
            total[half] *= shrink[half];
            base[half] = highest;
        }
#pragma unroll
        for (int i = 0; i < COUNT; i++)
            scores[i] -= base[half_of(i)];
    }
};
