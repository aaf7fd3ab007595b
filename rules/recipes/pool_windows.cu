// Each thread computes a few results, with the loads of their windows in flight together. The
// caches serve what windows share.
//
// @recipe
//   format    1
//   operation pool2d
//   idea      unroll_windows
//   rung      1
//   arch      sm_75+
//   type      f32 f16 bf16
//   when      MOST_WINDOW <= 16
//   how       unrolled windows

// tune ITEMS=4,2,1 THREADS=256,128
// require ITEMS == 1 || ITEMS * MOST_WINDOW * MOST_WINDOW <= 40

#include "blocks/launch.cuh"
#include "blocks/narrow_pack.cuh"

#include <cfloat>
#include <cmath>

enum { LARGEST, MEAN, MEAN_INSIDE };

struct Pooling {
    const element_t *x;
    element_t *y;
    unsigned results, rows, cols;
    int height = 0, width = 0, channels = 0, window = 0, stride = 0, pad = 0;
    float start = 0;

    __device__ __forceinline__ float result(unsigned index) const
    {
        const unsigned bands = CHANNELS_LAST ? channels : 1, pixel = index / bands;
        const int top = int(pixel / cols % rows) * stride - pad,
                  left = int(pixel % cols) * stride - pad;
        const long long image = pixel / cols / rows, pitch = 1LL * width * bands;
        const element_t *corner =
            x + (image * height + top) * pitch + 1LL * left * bands + index % bands;

        float value = start;
        int count = 0;
#pragma unroll
        for (int i = 0; i < MOST_WINDOW; i++)
#pragma unroll
            for (int j = 0; j < MOST_WINDOW; j++) {
                const bool inside = index < results && i < window && j < window &&
                                    unsigned(top + i) < unsigned(height) &&
                                    unsigned(left + j) < unsigned(width);
                const float got =
                    load_if<Access::CONSTANT, 1>(inside, corner + i * pitch + 1LL * j * bands)
                        .at[0];
                value = POOLING != LARGEST ? value + got : inside ? fmaxf(value, got) : value;
                count += inside;
            }
        return POOLING == LARGEST ? value
                                  : __fdividef(value, POOLING == MEAN ? window * window : count);
    }
};

__global__ void __launch_bounds__(THREADS) pool_windows(Pooling pooling)
{
    const unsigned first = blockIdx.x * (ITEMS * THREADS) + threadIdx.x;
    float values[ITEMS];
#pragma unroll
    for (int i = 0; i < ITEMS; i++)
        values[i] = pooling.result(first + i * THREADS);
#pragma unroll
    for (int i = 0; i < ITEMS; i++)
        if (first + i * THREADS < pooling.results)
            pooling.y[first + i * THREADS] = element_t(values[i]);
}

static int pool2d(const element_t *x, element_t *y, long long images, long long height,
                  long long width, long long channels, long long rows, long long cols,
                  long long window, long long stride, long long pad, float depth,
                  cudaStream_t stream)
{
    constexpr int LONGEST = 1 << 30; // so that a place past the edge still fits an int
    if (images <= 0 || channels <= 0 || rows <= 0 || cols <= 0)
        return 0;
    const long long results = images * rows * cols * channels;
    if (results > INT_MAX || height < 0 || height > LONGEST || width < 0 || width > LONGEST ||
        window > MOST_WINDOW || pad < 0 || pad >= window || stride < 1 || stride > LONGEST / rows ||
        stride > LONGEST / cols)
        return DECLINED;
    const float floors[] = {-INFINITY, -FLT_MAX, -depth};
    Pooling pooling = {x, y, unsigned(results), unsigned(rows), unsigned(cols)};
    pooling.height = height, pooling.width = width, pooling.channels = channels;
    pooling.window = window, pooling.stride = stride, pooling.pad = pad;
    pooling.start = POOLING == LARGEST ? floors[FLOOR] : 0;
    return Launch{divide_up(results, ITEMS * THREADS), THREADS, stream}(pool_windows, pooling);
}
