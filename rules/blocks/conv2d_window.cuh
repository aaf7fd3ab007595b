#pragma once
#include "blocks/conv2d_sizes.cuh"
#include "blocks/predicate.cuh"
#include "blocks/warp.cuh"

// A convolution as a matrix product: a row for each pixel of the result, a column for each filter,
// and the taps as its depth. The rows are never stored. Each lane gathers its part of them from the
// image, through the L1 cache, at offsets that are constants because only the batch may vary.
//
// The depth is cut into quads, one tap for each of four neighbouring lanes. A quad runs along a row
// of the filter or across channels, whichever leaves fewer places empty. A layer is all the quads
// that start in one channel, and a product takes two quads.
constexpr int QUAD = 4;
constexpr bool ALONG_ROW = CHANNELS * divide_up(WIDE, QUAD) < divide_up(CHANNELS, QUAD) * WIDE;
constexpr int QUAD_COLS = ALONG_ROW ? QUAD : 1, QUAD_CHANNELS = QUAD / QUAD_COLS;
constexpr int ROW_QUADS = divide_up(WIDE, QUAD_COLS), LAYER_QUADS = TALL * ROW_QUADS;
constexpr int LAYERS = divide_up(CHANNELS, QUAD_CHANNELS);
[[maybe_unused]] constexpr int PRODUCTS = divide_up(LAYERS * LAYER_QUADS, 2);

struct Tap {
    int channel, row, col;

    __device__ Tap(int quad, int place)
        : channel(quad / LAYER_QUADS * QUAD_CHANNELS + (ALONG_ROW ? 0 : place)),
          row(quad % LAYER_QUADS / ROW_QUADS),
          col(quad % ROW_QUADS * QUAD_COLS + (ALONG_ROW ? place : 0))
    {
    }

    __device__ int offset() const
    {
        return (channel * HEIGHT + row) * WIDTH + col;
    }

    __device__ float weight(const Convolution &conv, int filter) const
    {
        const float *taps = conv.weight + size_t(filter) * (CHANNELS * TALL * WIDE);
        const bool exists = filter < FILTERS && channel < CHANNELS && col < WIDE;
        return exists ? __ldg(taps + (channel * TALL + row) * WIDE + col) : 0.0f;
    }
};

// The tensor cores would cut the last digits off, which makes every product too small.
__device__ __forceinline__ unsigned round_tf32(float value)
{
    const float power = __uint_as_float(__float_as_uint(value) & 0xff800000);
    return __float_as_uint(fmaf(power, 0x1p-11f, value));
}

// Of the convolution's result, before any pool.
struct Pixel {
    int image, row, col;
    bool exists;
};

// A lane's view of the input under one pixel.
struct Window {
    static constexpr int LAST_LAYER_BIT = TALL + ROW_QUADS;
    static_assert(LAST_LAYER_BIT < 64, "a bit for each row, and for each quad of a row");

    const float *corner;
    unsigned long long outside; // which rows, which quads of a row, and whether the last layer

    __device__ Window(const Convolution &conv, Pixel pixel)
    {
        const Tap own(0, threadIdx.x % QUAD);
        const int top = pixel.row * STRIDE - PAD, left = pixel.col * STRIDE - PAD;
        corner = conv.x + size_t(pixel.image) * (CHANNELS * HEIGHT * WIDTH) +
                 (top * WIDTH + left + own.offset());

        const int above = min(max(-top, 0), TALL), end = min(max(HEIGHT - top, 0), TALL);
        outside = ((1ULL << TALL) - 1) ^ (pixel.exists ? (1ULL << end) - (1ULL << above) : 0);
#pragma unroll
        for (int quad = 0; quad < ROW_QUADS; quad++) {
            const int col = quad * QUAD_COLS + own.col;
            if (col >= WIDE || unsigned(left + col) >= WIDTH)
                outside |= 1ULL << (TALL + quad);
        }
        if ((LAYERS - 1) * QUAD_CHANNELS + own.channel >= CHANNELS)
            outside |= 1ULL << LAST_LAYER_BIT;
    }

    // Quads are counted from the start of `layer`. An empty place gives 0 and not its neighbour in
    // the image, which could be infinite.
    __device__ float load(int quad, int layer = 0) const
    {
        const Tap tap(quad, 0);
        const int layers_left = LAYERS - 1 - layer - quad / LAYER_QUADS;
        const unsigned long long bits = 1ULL << tap.row | 1ULL << (TALL + quad % ROW_QUADS) |
                                        (layers_left == 0 ? 1ULL << LAST_LAYER_BIT : 0);
        const float *from = corner + layer * (QUAD_CHANNELS * HEIGHT * WIDTH) + tap.offset();
        float value = 0;
        if (layers_left >= 0)
            asm volatile(IF_OPERAND(1, "ld.global.nc.L2::256B.f32 %0, [%2]")
                         : "+f"(value)
                         : "r"(int(!(outside & bits))), "l"(from));
        return value;
    }
};

// A lane has two of its warp's 16 pixels, 8 apart.
struct Windows {
    Window first, second;

    template <typename Walk>
    __device__ Windows(const Convolution &conv, const Walk &walk)
        : first(conv, walk.pixel(0)), second(conv, walk.pixel(1))
    {
    }

    // In the order of mma's first operand.
    __device__ void load(float (&to)[4], int product, int layer = 0) const
    {
#pragma unroll
        for (int i = 0; i < 4; i++)
            to[i] = (i % 2 ? second : first).load(2 * product + i / 2, layer);
    }
};
