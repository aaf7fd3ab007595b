// A convolution of any geometry in plain FP32. A block stages some taps of a tile of filters in
// shared memory, and each thread keeps that tile's sums for a few cells of the result.
//
// @recipe
//   format    1
//   operation conv2d
//   idea      shared_tiles
//   rung      1
//   arch      sm_75+
//   type      f32
//   how       tiles of filters in shared memory

// tune TILE=16,32 CELLS=2,4,1
// require TILE * CELLS <= 64

#include OPERATION

constexpr int THREADS = 128; // and the taps in a stage

struct Stage {
    float4 weights[THREADS][TILE / 4];
    int4 taps[THREADS]; // the row, the column, and the offset in the image

    __device__ void fill(const Convolution &conv, int first_filter, int first_tap)
    {
        const Geometry &g = conv.geometry;
        const int tap = first_tap + threadIdx.x, depth = g.channels * g.tall * g.wide;
        const int channel = tap / (g.tall * g.wide), row = tap / g.wide % g.tall,
                  col = tap % g.wide;
        const auto weight = [&](int i) {
            return __ldg(conv.weight + size_t(min(first_filter + i, g.filters - 1)) * depth + tap);
        };
        __syncthreads(); // everyone has used the last stage
        if (tap < depth) {
            taps[threadIdx.x] = {row, col, (channel * g.height + row) * g.width + col};
#pragma unroll
            for (int i = 0; i < TILE; i += 4)
                weights[threadIdx.x][i / 4] = {weight(i), weight(i + 1), weight(i + 2),
                                               weight(i + 3)};
        }
        __syncthreads();
    }
};

// One place of the result, in all the filters of a tile.
struct Cell {
    long long image;
    int place, top, left;
    float sums[TILE], best[TILE];

    // Turns to one of the pixels in the cell's pool.
    __device__ void start(const Geometry &g, int member)
    {
        top = (place / g.cols * g.hop + member / g.pool) * g.stride - g.pad;
        left = (place % g.cols * g.hop + member % g.pool) * g.stride - g.pad;
#pragma unroll
        for (int i = 0; i < TILE; i++)
            sums[i] = 0;
    }

    __device__ void add(const Convolution &conv, int4 tap, const float4 (&weights)[TILE / 4])
    {
        const Geometry &g = conv.geometry;
        const float *x = conv.x + image * g.channels * g.height * g.width + (top * g.width + left);
        const bool inside = image < conv.batch && unsigned(top + tap.x) < unsigned(g.height) &&
                            unsigned(left + tap.y) < unsigned(g.width);
        const float value = inside ? __ldg(x + tap.z) : 0.0f;
#pragma unroll
        for (int i = 0; i < TILE; i += 4) {
            const float4 four = weights[i / 4];
            sums[i] += value * four.x;
            sums[i + 1] += value * four.y;
            sums[i + 2] += value * four.z;
            sums[i + 3] += value * four.w;
        }
    }

    __device__ void end(int member)
    {
#pragma unroll
        for (int i = 0; i < TILE; i++)
            best[i] = member ? fmaxf(best[i], sums[i]) : sums[i];
    }

    __device__ void write(const Convolution &conv, int first_filter) const
    {
        const Geometry &g = conv.geometry;
#pragma unroll
        for (int i = 0; i < TILE; i++)
            if (const int filter = first_filter + i; image < conv.batch && filter < g.filters)
                conv.y[(image * g.filters + filter) * g.rows * g.cols + place] =
                    activate(best[i] + conv.bias_of(filter));
    }
};

__global__ void __launch_bounds__(THREADS) convolve_directly(Convolution conv, int tiles)
{
    __shared__ Stage stage;
    const Geometry &g = conv.geometry;
    const int first_filter = blockIdx.x % tiles * TILE, depth = g.channels * g.tall * g.wide;
    Cell cells[CELLS];
#pragma unroll
    for (int i = 0; i < CELLS; i++) {
        const long long index = (1LL * (blockIdx.x / tiles) * CELLS + i) * THREADS + threadIdx.x;
        cells[i].image = index / (g.rows * g.cols);
        cells[i].place = index % (g.rows * g.cols);
    }

    for (int member = 0; member < (MOST_POOL > 1 ? g.pool * g.pool : 1); member++) {
#pragma unroll
        for (Cell &cell : cells)
            cell.start(g, member);
        for (int first_tap = 0; first_tap < depth; first_tap += THREADS) {
            stage.fill(conv, first_filter, first_tap);
#pragma unroll 4
            for (int tap = 0; tap < min(THREADS, depth - first_tap); tap++)
#pragma unroll
                for (Cell &cell : cells)
                    cell.add(conv, stage.taps[tap], stage.weights[tap]);
        }
#pragma unroll
        for (Cell &cell : cells)
            cell.end(member);
    }
#pragma unroll
    for (const Cell &cell : cells)
        cell.write(conv, first_filter);
}

static int convolve(const Convolution &conv, cudaStream_t stream)
{
    const Geometry &g = conv.geometry;
    if (MOST_POOL == 1 && g.pool > 1)
        return DECLINED;
    const int tiles = divide_up(g.filters, TILE);
    const long long runs = divide_up(1LL * conv.batch * g.rows * g.cols, THREADS * CELLS);
    return Launch{runs * tiles, THREADS, stream}(convolve_directly, conv, tiles);
}
