#pragma once
#include "blocks/launch.cuh"

#include <cmath>

// x is [batch][channels][height][width], weight is [filters][channels][tall][wide], and y is
// [batch][filters][rows][cols]. Without a pool, `pool` and `hop` are 1.
struct Geometry {
    int channels, height, width, filters, tall, wide, stride, pad, pool, hop, rows, cols;
};

// Gives no channels, which is declined, unless every size is a sensible one.
template <typename... Sizes> static Geometry geometry_of(Sizes... sizes)
{
    const bool sensible = (... && ((unsigned long long)sizes < 1 << 20));
    return sensible ? Geometry{int(sizes)...} : Geometry{};
}

struct Convolution {
    const float *x, *weight, *bias;
    float *y;
    int batch;
    Geometry geometry;

    // Adding -0 changes nothing, so the compiler leaves it out.
    __device__ float bias_of(int filter) const
    {
        return HAS_BIAS && (!MAY_LACK_BIAS || bias) ? __ldg(bias + filter) : -0.0f;
    }
};

// This and the bias keep the order of their inputs, so they can wait until after the pool.
__device__ __forceinline__ float activate(float value)
{
    return RELU ? fmaxf(value, 0.0f) : value;
}

static int convolve(const Convolution &conv, cudaStream_t stream);

static int conv2d(const float *x, const float *weight, const float *bias, float *y, long long batch,
                  Geometry geometry, cudaStream_t stream)
{
    const Geometry &g = geometry;
    if (batch < 1 || batch > INT_MAX || !g.channels || !g.filters || !g.tall || !g.wide ||
        !g.pool || !g.rows || !g.cols)
        return DECLINED;
    // Places within one image are ints.
    if (1.0 * g.channels * (g.height + 2 * g.pad + g.tall) * (g.width + 2 * g.pad + g.wide) >
            INT_MAX ||
        1LL * g.filters * g.rows * g.cols > INT_MAX)
        return DECLINED;
    return convolve({x, weight, bias, y, int(batch), geometry}, stream);
}
