// Many blocks share each row. One kernel sums up the parts, and a second merges those summaries
// and writes the parts.
//
// @recipe
//   format    1
//   operation softmax log_softmax layer_norm rms_norm
//   idea      split_reductions
//   rung      2
//   arch      sm_75+
//   type      f32 f16 bf16
//   when      rows < 8 * units && cols > 8192
//   how       two kernels over parts of rows

// tune THREADS=256,512 ITEMS=8,16,32 BLOCKS_EACH=32,8,128

#include OPERATION

#include "blocks/split_rows.cuh"

template <int WIDTH>
static int process_rows(const Operation &operation, Rows rows, cudaStream_t stream)
{
    return process_split_rows<WIDTH, ITEMS, THREADS>(operation, rows, BLOCKS_EACH, stream);
}
