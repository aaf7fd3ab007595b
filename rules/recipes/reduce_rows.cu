// A few lanes or a whole block stream through each row. Where rows are few and long, blocks take
// parts of them, and a second kernel merges their summaries.
//
// @recipe
//   format    1
//   operation reduce matvec cross_entropy
//   idea      share_reductions
//   rung      1
//   arch      sm_75+
//   type      f32 f16 bf16
//   when      !COLUMNS
//   how       lanes or blocks along each row

// tune WHOLE_BLOCK=1,0 ITEMS=16,8,32 THREADS=256,128 BLOCKS_EACH=8,4,32
// require !WHOLE_BLOCK || length >= THREADS * ITEMS

#include OPERATION

#include "blocks/axis_parts.cuh"
#include "blocks/fragment.cuh"
#include "blocks/summaries.cuh"
#include "blocks/vector.cuh"

constexpr int ROW_THREADS =
    WHOLE_BLOCK ? THREADS : power_of_two_from(smaller(divide_up(MOST_LENGTH, ITEMS), WARP));
constexpr int BLOCK_ROWS = THREADS / ROW_THREADS;

template <int WIDTH>
__device__ __forceinline__ Summary summarize_span(Axis axis, long long row, Span span, int member)
{
    using Tile = Fragment<WIDTH, ITEMS, ROW_THREADS>;
    Summary own = empty_summary();
    for (long long col = span.start; col < span.end; col += Tile::SPAN) {
        Tile tile(col, span.end, member);
        tile.load(axis.x + row * axis.length);
        if constexpr (Operation::WEIGHTED)
            tile.for_each_pack([&](int i) {
                const Pack<WIDTH> weights = tile.template fetch<Access::CONSTANT>(axis.weights, i);
#pragma unroll
                for (int j = 0; j < WIDTH; j++)
                    tile.packs[i].at[j] *= weights.at[j];
            });
        own = merge(own, summarize(tile));
    }
    return own;
}

template <int WIDTH>
__global__ void __launch_bounds__(THREADS) reduce_rows(Operation operation, Axis axis, Parts parts)
{
    const unsigned groups = divide_up(axis.outer, BLOCK_ROWS);
    const int part = blockIdx.x / groups, member = threadIdx.x % ROW_THREADS;
    const long long row = 1LL * (blockIdx.x % groups) * BLOCK_ROWS + threadIdx.x / ROW_THREADS;

    // Lanes past the last row read nothing, but still take part in the shuffles.
    const Span span = parts.split.passes(part, row < axis.outer ? axis.length : 0);
    Summary own = summarize_span<WIDTH>(axis, row, span, member);
    if constexpr (WHOLE_BLOCK) {
        __shared__ Summary slots[THREADS / WARP];
        own = merge_block(own, slots);
    } else {
        own = merge_lanes<ROW_THREADS>(own);
    }
    if (member == 0 && row < axis.outer)
        parts.deliver(operation, own, row, part);
}

static int reduce_axis(const Operation &operation, Axis axis, cudaStream_t stream)
{
    return reduce_in_parts(axis.length % VECTOR == 0 ? reduce_rows<VECTOR> : reduce_rows<1>,
                           {divide_up(axis.outer, BLOCK_ROWS), THREADS, stream},
                           ROW_THREADS * ITEMS, BLOCKS_EACH, operation, axis);
}
