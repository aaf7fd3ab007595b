#pragma once
#include "blocks/conv_axis.cuh"
#include "blocks/conv_buffers.cuh"

// Only the batch may vary, so every other size is a constant.
template <int SIZE, int TAPS, int RESULTS>
using AxisOf = ConvAxis<TRANSPOSED, SIZE, TAPS, RESULTS, MOST_STRIDE, MOST_PAD, MOST_DILATION>;

using Cols = AxisOf<MOST_WIDTH, MOST_WIDE, MOST_COLS>;
#if AXES >= 2
using Rows = AxisOf<MOST_HEIGHT, MOST_TALL, MOST_ROWS>;
#else
using Rows = NoAxis;
#endif
#if AXES == 3
using Layers = AxisOf<MOST_DEPTH, MOST_DEEP, MOST_LAYERS>;
#else
using Layers = NoAxis;
#endif

constexpr int CHANNELS = MOST_CHANNELS, FILTERS = MOST_FILTERS;
constexpr int GROUPS = (TRANSPOSED ? FILTERS : CHANNELS) / MOST_SHARE;

template <typename... Sizes> static bool is_compiled_for(Sizes... sizes)
{
    constexpr long long compiled[] = {CHANNELS,   FILTERS,       MOST_SHARE,   MOST_STRIDE,
                                      MOST_PAD,   MOST_DILATION, Cols::SIZE,   Cols::TAPS,
                                      Rows::SIZE, Rows::TAPS,    Layers::SIZE, Layers::TAPS};
    int at = 0;
    return (... && ((long long)sizes == compiled[at++]));
}

static int convolve_buffers(const ConvBuffers &conv, cudaStream_t stream);

static int convolution(const float *x, const float *weight, const float *bias, float *y,
                       long long batch, bool is_compiled, cudaStream_t stream)
{
    if (!is_compiled || batch < 1 || batch > INT_MAX)
        return DECLINED;
    return convolve_buffers({x, weight, bias, y, int(batch)}, stream);
}
