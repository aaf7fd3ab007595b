#pragma once
#include "blocks/launch.cuh"

// An operation along an axis sums its elements up, in parts that it can merge, each times its
// weight if it is WEIGHTED. A schedule, reduce_axis, has it `finish` each of outer * inner results.
struct Operation;

struct Axis {
    const element_t *x, *weights; // x[outer][length][inner], and weights[length]
    long long outer, length, inner;
};

static int reduce_axis(const Operation &operation, Axis axis, cudaStream_t stream);

static int dispatch(const Operation &operation, Axis axis, cudaStream_t stream)
{
    return axis.outer > 0 && axis.inner > 0 ? reduce_axis(operation, axis, stream) : 0;
}
