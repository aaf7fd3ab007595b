// A block walks down a strip of columns, several rows at a time, and merges what its threads found
// in shared memory. Where strips are few and long, blocks take parts of them.
//
// @recipe
//   format    1
//   operation reduce matvec
//   idea      share_reductions
//   rung      1
//   arch      sm_75+
//   type      f32 f16 bf16
//   when      COLUMNS
//   how       blocks down strips of columns

// tune ITEMS=4,8 THREADS=256,512 BLOCKS_EACH=8,4,32

#include OPERATION

#include "blocks/axis_parts.cuh"
#include "blocks/narrow_pack.cuh"
#include "blocks/vector.cuh"

// A block is DEPTH rows of threads, each a warp wide unless the columns are few or short.
template <int WIDTH> struct Strip {
    static constexpr int NARROWEST = power_of_two_from(smaller(divide_up(MOST_INNER, WIDTH), WARP));
    static constexpr int DEPTH =
        power_of_two_from(smaller(divide_up(MOST_LENGTH, ITEMS), THREADS / NARROWEST));
    static constexpr int LANES = THREADS / DEPTH, COLS = LANES * WIDTH;
};

// `x` is at the top of a thread's columns, of which it takes every DEPTH-th row.
template <int WIDTH>
__device__ __forceinline__ void summarize_columns(Axis axis, const element_t *x, Span span,
                                                  Summary (&own)[WIDTH])
{
    constexpr int DEPTH = Strip<WIDTH>::DEPTH;
    for (long long first = span.start; first < span.end; first += ITEMS * DEPTH) {
        Pack<WIDTH> packs[ITEMS];
        Pack<1> weights[ITEMS];
#pragma unroll
        for (int i = 0; i < ITEMS; i++) {
            const long long row = first + i * DEPTH;
            packs[i] = load_if<Access::PLAIN, WIDTH>(row < span.end, x + row * axis.inner);
            weights[i] = Operation::WEIGHTED
                             ? load_if<Access::CONSTANT, 1>(row < span.end, axis.weights + row)
                             : Pack<1>{1};
        }
#pragma unroll
        for (int i = 0; i < ITEMS; i++)
#pragma unroll
            for (int j = 0; j < WIDTH; j++)
                if (first + i * DEPTH < span.end)
                    own[j] = merge(own[j], summary_of(packs[i].at[j] * weights[i].at[0]));
    }
}

template <int WIDTH>
__global__ void __launch_bounds__(THREADS)
    reduce_columns(Operation operation, Axis axis, Parts parts)
{
    constexpr int DEPTH = Strip<WIDTH>::DEPTH, LANES = Strip<WIDTH>::LANES,
                  COLS = Strip<WIDTH>::COLS;
    __shared__ Summary found[DEPTH][COLS];

    const unsigned strips = divide_up(axis.inner, COLS), matrices = axis.outer;
    const long long left = 1LL * (blockIdx.x % strips) * COLS,
                    matrix = blockIdx.x / strips % matrices;
    const int part = blockIdx.x / strips / matrices;
    const int level = threadIdx.x / LANES, along = threadIdx.x % LANES * WIDTH;

    Summary own[WIDTH];
#pragma unroll
    for (int j = 0; j < WIDTH; j++)
        own[j] = empty_summary();
    const Span span = parts.split.passes(part, left + along < axis.inner ? axis.length : 0);
    summarize_columns(axis, axis.x + matrix * axis.length * axis.inner + left + along,
                      {span.start + level, span.end}, own);
#pragma unroll
    for (int j = 0; j < WIDTH; j++)
        found[level][along + j] = own[j];
    __syncthreads();

    for (int col = threadIdx.x; col < COLS && left + col < axis.inner; col += THREADS) {
        Summary all = found[0][col];
        for (int i = 1; i < DEPTH; i++)
            all = merge(all, found[i][col]);
        parts.deliver(operation, all, matrix * axis.inner + left + col, part);
    }
}

template <int WIDTH>
static int reduce_strips(const Operation &operation, Axis axis, cudaStream_t stream)
{
    const Launch launch = {axis.outer * divide_up(axis.inner, Strip<WIDTH>::COLS), THREADS, stream};
    return reduce_in_parts(reduce_columns<WIDTH>, launch, ITEMS * Strip<WIDTH>::DEPTH, BLOCKS_EACH,
                           operation, axis);
}

static int reduce_axis(const Operation &operation, Axis axis, cudaStream_t stream)
{
    return axis.inner % VECTOR == 0 ? reduce_strips<VECTOR>(operation, axis, stream)
                                    : reduce_strips<1>(operation, axis, stream);
}
