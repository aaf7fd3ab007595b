#pragma once
#include "blocks/exp_sum.cuh"
#include "blocks/rows.cuh"

// The two stay apart, since their sum would lose the logarithm beside a large maximum.
struct Map {
    float max, log_of_sum;

    __device__ float operator()(float x, const float *) const
    {
        return x - max - log_of_sum;
    }
};

struct Operation {
    static constexpr int TABLES = 0; // arrays with an entry for each column
    const element_t *tables[1];

    __device__ Map map(Summary row) const
    {
        return {row.max, logf(row.sum)};
    }
};

static int log_softmax(const element_t *x, element_t *y, long long rows, long long cols,
                       cudaStream_t stream)
{
    return dispatch({}, {x, y, rows, cols}, stream);
}
