// All threads work on one row at a time: each sums up its parts, and after a barrier writes the
// same parts, which are still in its cache. The result does not depend on the number of threads.
//
// @recipe
//   format    1
//   operation softmax layer_norm
//   idea      share_long_rows
//   rung      2
//   arch      x86-64+ aarch64
//   type      f32
//   when      cols >= 65536
//   how       parts of a row for each thread

// tune PART_COLS=8192,32768

#include OPERATION

#include <stdlib.h>

static int process_rows(const struct operation *operation, const float *x, float *y, ptrdiff_t rows,
                        ptrdiff_t cols)
{
    if (cols <= 0)
        return 0;
    const ptrdiff_t parts = divide_up(cols, PART_COLS);
    struct summary *summaries = malloc(parts * sizeof *summaries), whole;
    if (!summaries)
        return -1;

#pragma omp parallel if (cols >= WORTH_THREADS)
    for (ptrdiff_t row = 0; row < rows; row++) {
        const float *in = x + row * cols;
        float *out = y + row * cols;

#pragma omp for schedule(static)
        for (ptrdiff_t part = 0; part < parts; part++) {
            const ptrdiff_t first = part * PART_COLS, count = smaller(PART_COLS, cols - first);
            summaries[part] = summarize(in + first, out + first, count, 0);
        }
#pragma omp single
        {
            whole = summaries[0];
            for (ptrdiff_t part = 1; part < parts; part++)
                whole = merge(whole, summaries[part]);
        }
#pragma omp for schedule(static)
        for (ptrdiff_t part = 0; part < parts; part++)
            write_part(operation, summaries[part], whole, in, out, part * PART_COLS,
                       smaller((part + 1) * PART_COLS, cols));
    }
    free(summaries);
    return 0;
}
