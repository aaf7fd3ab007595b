// A row stays in the registers of one block, so it is read once.
//
// @recipe
//   format    1
//   operation softmax log_softmax layer_norm rms_norm
//   idea      hold_in_registers
//   rung      2
//   arch      sm_75+
//   type      f32 f16 bf16
//   how       a block for each row

// tune ITEMS=8,16,32,64
// require MOST_COLS > 32 * ITEMS && MOST_COLS <= (ITEMS == 32 ? 1024 : 512) * ITEMS

#include OPERATION

#include "blocks/fragment.cuh"
#include "blocks/summaries.cuh"

constexpr int THREADS = WARP * divide_up(divide_up(MOST_COLS, ITEMS), WARP);
constexpr int WARPS = THREADS / WARP;

template <int WIDTH>
__global__ void __launch_bounds__(THREADS) row_per_block(Operation operation, Rows rows)
{
    __shared__ Summary slots[WARPS];
    const long long offset = blockIdx.x * rows.cols;
    Fragment<WIDTH, ITEMS, THREADS> own(0, rows.cols, threadIdx.x);
    own.load(rows.x + offset);
    const Map map = operation.map(merge_block(summarize(own), slots));
    own.write(operation, map, rows.y + offset);
}

template <int WIDTH>
static int process_rows(const Operation &operation, Rows rows, cudaStream_t stream)
{
    return Launch{rows.count, THREADS, stream}(row_per_block<WIDTH>, operation, rows);
}
