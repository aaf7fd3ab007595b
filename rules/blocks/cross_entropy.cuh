#pragma once
#include "blocks/axis.cuh"
#include "blocks/exp_sum.cuh"
#include "blocks/scratch.cuh"

#include <type_traits>

using label_t = std::conditional_t<LONG_LABELS, long long, int>;
using result_t = std::conditional_t<FLOAT_RESULT, float, element_t>;
using loss_t = std::conditional_t<TOTAL != 0, float, result_t>; // of a row

struct Operation {
    static constexpr bool WEIGHTED = false;
    const element_t *x;
    const label_t *labels;
    loss_t *losses;
    long long length;

    __device__ void finish(Summary all, long long row) const
    {
        const label_t label = labels[row];
        const bool inside = label >= 0 && label < length;
        losses[row] = loss_t(inside ? all.max - float(x[row * length + label]) + logf(all.sum) : 0);
    }
};

#if TOTAL
__global__ void __launch_bounds__(WARP *WARP)
    add_losses(const float *losses, long long rows, result_t *total)
{
    enum { MEAN = 1 };
    __shared__ float sums[WARP];
    float sum = 0;
    for (long long row = threadIdx.x; row < rows; row += WARP * WARP)
        sum += losses[row];
    sum = sum_lanes<WARP>(sum);
    if (threadIdx.x % WARP == 0)
        sums[threadIdx.x / WARP] = sum;
    __syncthreads();
    sum = sum_lanes<WARP>(sums[threadIdx.x % WARP]);
    if (threadIdx.x == 0)
        *total = result_t(TOTAL == MEAN ? sum / rows : sum);
}
#endif

static int cross_entropy(const element_t *x, const label_t *labels, result_t *loss, long long rows,
                         long long length, cudaStream_t stream)
{
    const Axis axis = {x, nullptr, rows, length, 1};
#if TOTAL
    return with_scratch<float>(rows > 0 ? rows : 1, stream, [&](float *losses) {
        if (int status = dispatch({x, labels, losses, length}, axis, stream))
            return status;
        return Launch{1, WARP * WARP, stream}(add_losses, losses, rows, loss);
    });
#else
    return dispatch({x, labels, loss, length}, axis, stream);
#endif
}
