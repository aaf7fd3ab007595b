// A short row stays in the registers of a few lanes of a warp, so it is read once and needs no
// barrier.
//
// @recipe
//   format    1
//   operation softmax log_softmax layer_norm rms_norm
//   idea      hold_in_registers
//   rung      2
//   arch      sm_75+
//   type      f32 f16 bf16
//   how       a warp or part of one for each row

// tune ITEMS=4,8,16,32 THREADS=128,64,256
// require MOST_COLS <= 32 * ITEMS && ITEMS * element_bytes >= 16
// require ITEMS * element_bytes == 16 || ITEMS < MOST_COLS

#include OPERATION

#include "blocks/fragment.cuh"
#include "blocks/summaries.cuh"

constexpr int ROW_LANES = power_of_two_from(divide_up(MOST_COLS, ITEMS));
constexpr int BLOCK_ROWS = THREADS / ROW_LANES;

template <int WIDTH>
__global__ void __launch_bounds__(THREADS) row_per_lanes(Operation operation, Rows rows)
{
    // Lanes past the last row hold nothing, but still take part in the shuffles.
    const long long row = 1LL * blockIdx.x * BLOCK_ROWS + threadIdx.x / ROW_LANES;
    Fragment<WIDTH, ITEMS, ROW_LANES> own(0, row < rows.count ? rows.cols : 0,
                                          threadIdx.x % ROW_LANES);
    own.load(rows.x + row * rows.cols);
    const Map map = operation.map(merge_lanes<ROW_LANES>(summarize(own)));
    own.write(operation, map, rows.y + row * rows.cols);
}

template <int WIDTH>
static int process_rows(const Operation &operation, Rows rows, cudaStream_t stream)
{
    Launch launch = {divide_up(rows.count, BLOCK_ROWS), THREADS, stream};
    return launch(row_per_lanes<WIDTH>, operation, rows);
}
