#pragma once
#include "blocks/activate.cuh"

#include <cuda_runtime.h>

struct Map {
    float slope;

    __device__ float operator()(float x, const float *entries) const
    {
        return GATED ? activate(x, slope) * entries[0] : activate(x, slope);
    }
};

struct Operation {
    static constexpr int TABLES = GATED; // arrays with an entry for each element
    const element_t *tables[1];
    Map map;
};

static int map_elements(const Operation &operation, const element_t *x, element_t *y,
                        long long count, cudaStream_t stream);

static int activation(const element_t *x, const element_t *factor, element_t *y, long long count,
                      float slope, cudaStream_t stream)
{
    return count > 0 ? map_elements({{factor}, {slope}}, x, y, count, stream) : 0;
}
