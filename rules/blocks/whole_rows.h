#pragma once
#include "blocks/rows.h"

// Each thread takes a run of whole rows, and asks for the row that is `rows_ahead` further on.
static inline int process_whole_rows(const struct operation *operation, const float *x, float *y,
                                     ptrdiff_t rows, ptrdiff_t cols, int rows_ahead)
{
    if (cols <= 0)
        return 0;
#pragma omp parallel for schedule(static) if (rows * cols >= WORTH_THREADS)
    for (ptrdiff_t row = 0; row < rows; row++) {
        const float *in = x + row * cols;
        float *out = y + row * cols;
        const ptrdiff_t ahead = row + rows_ahead < rows ? rows_ahead * cols : 0;
        const struct summary summary = summarize(in, out, cols, ahead);
        write_part(operation, summary, summary, in, out, 0, cols);
    }
    return 0;
}
