// One block takes a row. It sums the row up in one pass and writes it in a second.
//
// @recipe
//   format    1
//   operation softmax log_softmax layer_norm rms_norm
//   idea      merge_passes
//   rung      1
//   arch      sm_75+
//   type      f32 f16 bf16
//   how       a block for each row

// tune THREADS=1024,512,128 ITEMS=16
// require THREADS == 128 || THREADS * ITEMS <= cols

#include OPERATION

#include "blocks/two_passes.cuh"

template <int WIDTH>
__global__ void __launch_bounds__(THREADS) row_per_block(Operation operation, Rows rows)
{
    const long long offset = blockIdx.x * rows.cols;
    const TwoPasses<WIDTH, ITEMS, THREADS> passes = {0, rows.cols};
    passes.write(operation, passes.read(rows.x + offset), rows.x + offset, rows.y + offset);
}

template <int WIDTH>
static int process_rows(const Operation &operation, Rows rows, cudaStream_t stream)
{
    return Launch{rows.count, THREADS, stream}(row_per_block<WIDTH>, operation, rows);
}
