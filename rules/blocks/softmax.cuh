#pragma once
#include "blocks/exp_sum.cuh"
#include "blocks/rows.cuh"

struct Map {
    float max, scale;

    __device__ float operator()(float x, const float *) const
    {
        return exp_from(x, max) * scale;
    }
};

struct Operation {
    static constexpr int TABLES = 0; // arrays with an entry for each column
    const element_t *tables[1];

    __device__ Map map(Summary row) const
    {
        return {row.max, __fdividef(1, row.sum)};
    }
};

static int softmax(const element_t *x, element_t *y, long long rows, long long cols,
                   cudaStream_t stream)
{
    return dispatch({}, {x, y, rows, cols}, stream);
}
