// While a thread does the arithmetic of one row, a later one is on its way into the cache.
//
// @recipe
//   format    1
//   operation softmax layer_norm
//   idea      prefetch
//   rung      2
//   arch      x86-64+ aarch64
//   type      f32
//   when      rows >= 4 * units
//   how       a later row is prefetched

// tune ROWS_AHEAD=1,2,8
// require ROWS_AHEAD == 1 || ROWS_AHEAD * cols <= 4096

#include OPERATION

#include "blocks/whole_rows.h"

static int process_rows(const struct operation *operation, const float *x, float *y, ptrdiff_t rows,
                        ptrdiff_t cols)
{
    return process_whole_rows(operation, x, y, rows, cols, ROWS_AHEAD);
}
