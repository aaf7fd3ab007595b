#pragma once
#define FOLD FOLD_SQUARES

#include "blocks/fold.cuh"
#include "blocks/rows.cuh"

struct Map {
    float scale;

    __device__ float operator()(float x, const float *entries) const
    {
        return HAS_WEIGHT ? x * scale * (ONE_PLUS ? 1 + entries[0] : entries[0]) : x * scale;
    }
};

struct Operation {
    static constexpr int TABLES = HAS_WEIGHT; // arrays with an entry for each column
    const element_t *tables[1];
    float share, epsilon; // the first is 1 / cols

    __device__ Map map(Summary row) const
    {
        return {rsqrtf(row.value * share + epsilon)};
    }
};

static int rms_norm(const element_t *x, const element_t *weight, element_t *y, long long rows,
                    long long cols, float epsilon, cudaStream_t stream)
{
    return dispatch({{weight}, 1.0f / cols, epsilon}, {x, y, rows, cols}, stream);
}
