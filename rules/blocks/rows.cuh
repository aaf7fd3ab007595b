#pragma once
#include "blocks/launch.cuh"
#include "blocks/vector.cuh"
#include "blocks/warp.cuh"

// An operation on rows sums a row up, in parts that it can merge, and then maps each element. A
// schedule, process_rows, decides which thread does what, with loads that are WIDTH elements wide.
struct Operation;

struct Rows {
    const element_t *x; // may be y
    element_t *y;
    long long count, cols;
};

template <int WIDTH>
static int process_rows(const Operation &operation, Rows rows, cudaStream_t stream);

static int dispatch(const Operation &operation, Rows rows, cudaStream_t stream)
{
    if (rows.count <= 0 || rows.cols <= 0)
        return 0;
    if (rows.cols > MOST_COLS)
        return DECLINED;
    return rows.cols % VECTOR == 0 ? process_rows<VECTOR>(operation, rows, stream)
                                   : process_rows<1>(operation, rows, stream);
}
