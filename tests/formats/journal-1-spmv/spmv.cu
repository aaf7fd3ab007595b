#include <cuda_runtime.h>

static unsigned next_random(unsigned *state)
{
    *state = *state * 1664525u + 1013904223u;
    return *state >> 8;
}

// A banded matrix whose rows hold from none to twice the mean number of entries.
static void banded_matrix(int *starts, int *columns, float *values, float *x, float *y, int rows,
                          int entries, unsigned seed)
{
    int mean = entries / rows;
    for (int row = 0; row < rows; row++)
        starts[row] = row * mean + (row ? (int)(next_random(&seed) % (mean + 1)) : 0);
    starts[rows] = entries;
    for (int row = 0; row < rows; row++) {
        int column = (row + rows - 16 * mean) % rows;
        for (int entry = starts[row]; entry < starts[row + 1]; entry++) {
            column += 1 + next_random(&seed) % 64;
            columns[entry] = column % rows;
        }
    }
}

// One thread for each row.
__global__ void multiply_rows(const int *starts, const int *columns, const float *values,
                              const float *x, float *y, int rows)
{
    int row = blockIdx.x * blockDim.x + threadIdx.x;
    if (row >= rows)
        return;
    float sum = 0;
    for (int entry = starts[row]; entry < starts[row + 1]; entry++)
        sum += values[entry] * x[columns[entry]];
    y[row] = sum;
}

// y = A x, for a square matrix in compressed sparse rows.
//
// @kforge spmv
//   in     starts[rows+1], columns[entries], values[entries], x[rows]
//   out    y[rows]
//   shape  rows=131072 entries=131072*64
//   inputs banded_matrix
//   hint   The inputs function only makes test data: be right for any matrix in this format.
void spmv_naive(const int *starts, const int *columns, const float *values, const float *x,
                float *y, int rows, int entries, cudaStream_t stream)
{
    multiply_rows<<<(rows + 255) / 256, 256, 0, stream>>>(starts, columns, values, x, y, rows);
}
