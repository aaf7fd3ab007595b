#pragma once
#define FOLD FOLD_SUM

#include "blocks/axis.cuh"
#include "blocks/fold.cuh"

struct Operation {
    static constexpr bool WEIGHTED = true;
    const element_t *bias; // may be null
    element_t *y;
    float alpha, beta;

    __device__ void finish(Summary products, long long result) const
    {
        float sum = alpha * products.value;
        if (ACCUMULATE && beta != 0)
            sum += beta * float(y[result]);
        if (HAS_BIAS && (!MAY_LACK_BIAS || bias))
            sum += float(bias[result]);
        y[result] = element_t(sum);
    }
};

static int matvec(const element_t *a, const element_t *x, const element_t *bias, element_t *y,
                  long long outer, long long length, long long inner, float alpha, float beta,
                  cudaStream_t stream)
{
    return dispatch({bias, y, alpha, beta}, {a, x, outer, length, inner}, stream);
}
