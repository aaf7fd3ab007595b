// A block scans a row tile by tile, and carries the sum on. Where rows are few and long, blocks
// take parts of them, and a first kernel finds the sum of each part.
//
// @recipe
//   format    1
//   operation prefix_sum
//   idea      scan_tiles
//   rung      1
//   arch      sm_75+
//   type      f32 f16 bf16 i32 u32
//   how       tiles scanned by shuffles

// tune THREADS=256,128,32 ITEMS=16,8 BLOCKS_EACH=4,8,1
// require THREADS * ITEMS <= max(cols, 256)

#include "blocks/run.cuh"
#include "blocks/scratch.cuh"
#include "blocks/split.cuh"
#include "blocks/vector.cuh"
#include "blocks/warp.cuh"

#include <type_traits>

using sum_t = std::conditional_t<std::is_integral_v<element_t>, unsigned, float>;

// Nothing is ever subtracted, which would cancel, and make NaN of an infinity.
struct Sums {
    sum_t before, all;
};

__device__ __forceinline__ Sums scan_lanes(sum_t own)
{
    const int lane = threadIdx.x % WARP;
#pragma unroll
    for (int distance = 1; distance < WARP; distance *= 2) {
        const sum_t earlier = __shfl_up_sync(ALL_LANES, own, distance);
        own += lane >= distance ? earlier : 0;
    }
    const sum_t before = __shfl_up_sync(ALL_LANES, own, 1);
    return {lane ? before : 0, __shfl_sync(ALL_LANES, own, WARP - 1)};
}

// `own` is the same throughout a warp.
__device__ __forceinline__ Sums scan_warps(sum_t own)
{
    __shared__ sum_t slots[THREADS / WARP];
    const int warp = threadIdx.x / WARP;
    if (threadIdx.x % WARP == 0)
        slots[warp] = own;
    __syncthreads();
    Sums sums = {0, 0};
#pragma unroll
    for (int i = 0; i < THREADS / WARP; i++) {
        sums.before = i == warp ? sums.all : sums.before;
        sums.all += slots[i];
    }
    __syncthreads(); // the next call writes the slots again
    return sums;
}

// Where the COUNT elements from `place` on start, among `length`.
template <int COUNT> __device__ __forceinline__ long long turned(long long place, long long length)
{
    return BACKWARDS ? length - COUNT - place : place;
}

// Each warp has a stretch of the tile. Gives the tile's sum.
template <int WIDTH, bool WRITES>
__device__ __forceinline__ sum_t scan_tile(const element_t *x, element_t *y, long long cols,
                                           Span span, sum_t carry)
{
    constexpr int RUNS = ITEMS / WIDTH, STEP = WARP * WIDTH;
    const long long first =
        span.start + threadIdx.x / WARP * WARP * ITEMS + threadIdx.x % WARP * WIDTH;
    Run<WIDTH> runs[RUNS];
#pragma unroll
    for (int i = 0; i < RUNS; i++)
        runs[i].load_if(first + i * STEP < span.end, x + turned<WIDTH>(first + i * STEP, cols));

    sum_t before[RUNS], stretch = 0;
#pragma unroll
    for (int i = 0; i < RUNS; i++) {
        sum_t own = 0;
#pragma unroll
        for (int j = 0; j < WIDTH; j++)
            own += sum_t(runs[i].at[j]);
        const Sums lanes = scan_lanes(own);
        before[i] = stretch + lanes.before;
        stretch += lanes.all;
    }
    const Sums warps = scan_warps(stretch);

#pragma unroll
    for (int i = 0; i < RUNS; i++) {
        sum_t sum = warps.before + before[i];
#pragma unroll
        for (int j = 0; j < WIDTH; j++) {
            element_t &element = runs[i].at[turned<1>(j, WIDTH)];
            const sum_t with = sum + sum_t(element);
            element = element_t(carry + (EXCLUSIVE ? sum : with));
            sum = with;
        }
        runs[i].store_if(WRITES && first + i * STEP < span.end,
                         y + turned<WIDTH>(first + i * STEP, cols));
    }
    return warps.all;
}

// Fills `totals`, which has a sum for each block, or else WRITES the results from them.
template <int WIDTH, bool WRITES>
__global__ void __launch_bounds__(THREADS)
    scan_parts(const element_t *x, element_t *y, long long cols, Split split, sum_t *totals)
{
    const int part = blockIdx.x % split.parts;
    const long long offset = blockIdx.x / split.parts * cols;
    sum_t carry = 0;
    if (WRITES && part > 0) {
        for (int earlier = threadIdx.x; earlier < part; earlier += THREADS)
            carry += totals[blockIdx.x - part + earlier];
        carry = scan_warps(scan_lanes(carry).all).all;
    }
    for (Span span = split.passes(part, cols); span.start < span.end; span.start += THREADS * ITEMS)
        carry += scan_tile<WIDTH, WRITES>(x + offset, y + offset, cols, span, carry);
    if (!WRITES && threadIdx.x == 0)
        totals[blockIdx.x] = carry;
}

template <int WIDTH>
static int scan_rows(const element_t *x, element_t *y, long long rows, long long cols,
                     cudaStream_t stream)
{
    const Split split = split_rows(cols, THREADS * ITEMS, rows, BLOCKS_EACH);
    Launch launch = {rows * split.parts, THREADS, stream};
    if (split.parts == 1)
        return launch(scan_parts<WIDTH, true>, x, y, cols, split, nullptr);
    return with_scratch<sum_t>(launch.blocks, stream, [&](sum_t *totals) {
        if (int status = launch(scan_parts<WIDTH, false>, x, y, cols, split, totals))
            return status;
        return launch(scan_parts<WIDTH, true>, x, y, cols, split, totals);
    });
}

static int prefix_sum(const element_t *x, element_t *y, long long rows, long long cols,
                      cudaStream_t stream)
{
    if (rows <= 0 || cols <= 0)
        return 0;
    return cols % VECTOR == 0 ? scan_rows<VECTOR>(x, y, rows, cols, stream)
                              : scan_rows<1>(x, y, rows, cols, stream);
}
