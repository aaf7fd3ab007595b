#pragma once
#include "blocks/rows.cuh"

// The mean is base + offset. One float would be too coarse where it is far above the deviation.
struct alignas(16) Summary {
    float count, base, offset;
    float spread; // the sum of squared distances from the mean
};

__device__ __forceinline__ Summary empty_summary()
{
    return {0, 0, 0, 0};
}

__device__ __forceinline__ float average(float sum, float count)
{
    return __fdividef(sum, fmaxf(count, 1));
}

// A first pass finds the mean roughly. The second measures from there, so its terms are small.
template <typename Values> __device__ __forceinline__ Summary summarize(const Values &values)
{
    const float count = values.count();
    float total = 0, sum = 0, squares = 0;
    values.for_each([&](float x) { total += x; });
    const float base = average(total, count);
    values.for_each([&](float x) {
        sum += x - base;
        squares += (x - base) * (x - base);
    });
    const float offset = average(sum, count);
    return {count, base, offset, squares - sum * offset};
}

// A summary whose mean is from + step, with what that sum rounds away kept in the offset.
__device__ __forceinline__ Summary summary_at(float count, float from, float step, float spread)
{
    const float base = from + step;
    return {count, base, step - (base - from), spread};
}

// Chan's formula, which does not cancel however large the mean is.
__device__ __forceinline__ Summary merge(Summary a, Summary b)
{
    if (a.count == 0)
        return b;
    const float count = a.count + b.count, gap = (b.base - a.base) + (b.offset - a.offset);
    const float step = gap * average(b.count, count);
    return summary_at(count, a.base, a.offset + step, a.spread + b.spread + step * gap * a.count);
}

// Measures from the first lane's mean. Schedules give that lane as many elements as any other.
template <int LANES> __device__ __forceinline__ Summary merge_lanes(Summary own)
{
    const float from = __shfl_sync(ALL_LANES, own.base, 0, LANES);
    const float mean = (own.base - from) + own.offset, count = sum_lanes<LANES>(own.count);
    const float step = average(sum_lanes<LANES>(own.count * mean), count), gap = mean - step;
    return summary_at(count, from, step, sum_lanes<LANES>(own.spread + own.count * gap * gap));
}

struct Map {
    float base, offset, scale;

    __device__ float operator()(float x, const float *entries) const
    {
        const float normal = (x - base - offset) * scale;
        const float weighted = HAS_WEIGHT ? normal * entries[0] : normal;
        return HAS_BIAS ? weighted + entries[HAS_WEIGHT] : weighted;
    }
};

struct Operation {
    static constexpr int TABLES = HAS_WEIGHT + HAS_BIAS; // arrays with an entry for each column
    const element_t *tables[2];
    float epsilon;

    __device__ Map map(Summary row) const
    {
        const float variance = row.spread < 0 ? 0 : average(row.spread, row.count);
        return {row.base, row.offset, rsqrtf(variance + epsilon)};
    }
};

static int layer_norm(const element_t *x, const element_t *weight, const element_t *bias,
                      element_t *y, long long rows, long long cols, float epsilon,
                      cudaStream_t stream)
{
    return dispatch({{HAS_WEIGHT ? weight : bias, bias}, epsilon}, {x, y, rows, cols}, stream);
}
