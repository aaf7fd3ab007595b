#pragma once
#include <type_traits>

enum { SUM, MEAN, LARGEST, SMALLEST, SUM_OF_SQUARES, MEAN_OF_SQUARES, NORM };

#define FOLD                                                                                       \
    (REDUCTION <= MEAN       ? FOLD_SUM                                                            \
     : REDUCTION == LARGEST  ? FOLD_LARGEST                                                        \
     : REDUCTION == SMALLEST ? FOLD_SMALLEST                                                       \
                             : FOLD_SQUARES)

#include "blocks/axis.cuh"
#include "blocks/fold.cuh"

using result_t = std::conditional_t<FLOAT_RESULT, float, element_t>;

struct Operation {
    static constexpr bool WEIGHTED = false;
    result_t *y;
    float length;

    __device__ void finish(Summary all, long long result) const
    {
        const bool mean = REDUCTION == MEAN || REDUCTION == MEAN_OF_SQUARES;
        y[result] = result_t(REDUCTION == NORM ? sqrtf(all.value)
                             : mean            ? all.value / length
                                               : all.value);
    }
};

static int reduce(const element_t *x, result_t *y, long long outer, long long length,
                  long long inner, cudaStream_t stream)
{
    return dispatch({y, float(length)}, {x, nullptr, outer, length, inner}, stream);
}
