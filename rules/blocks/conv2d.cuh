#pragma once
#include "blocks/conv_buffers.cuh"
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

struct Convolution : ConvBuffers {
    Geometry geometry;
};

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
    return convolve({{x, weight, bias, y, int(batch)}, geometry}, stream);
}
