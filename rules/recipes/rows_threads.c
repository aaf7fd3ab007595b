// Rows are shared among threads, and each is worked on in vectors while it is in the cache.
//
// @recipe
//   format    1
//   operation softmax layer_norm
//   idea      vectors_and_threads
//   rung      1
//   arch      x86-64+ aarch64
//   type      f32
//   how       whole rows for each thread

#include OPERATION

#include "blocks/whole_rows.h"

static int process_rows(const struct operation *operation, const float *x, float *y, ptrdiff_t rows,
                        ptrdiff_t cols)
{
    return process_whole_rows(operation, x, y, rows, cols, 0);
}
