static unsigned next_random(unsigned *state)
{
    *state = *state * 1664525u + 1013904223u;
    return *state >> 8;
}

// Rows of uneven length, whose entries lie near the diagonal as those of a mesh do.
static void mesh_matrix(int *starts, int *columns, float *values, float *x, float *y, int rows,
                        int entries, unsigned seed)
{
    int mean = entries / rows;
    starts[0] = 0;
    for (int row = 1; row < rows; row++)
        starts[row] = row * mean + (int)(next_random(&seed) % (mean + 1));
    starts[rows] = entries;
    for (int row = 0; row < rows; row++) {
        for (int k = starts[row]; k < starts[row + 1]; k++)
            columns[k] = (row + (int)(next_random(&seed) % 2048)) % rows;
    }
}

// y = A x, for a square matrix in compressed sparse rows.
//
// @kforge spmv
//   in     starts[rows + 1], columns[entries], values[entries], x[rows]
//   out    y[rows]
//   shape  rows=1<<19 entries=32*rows
//   inputs mesh_matrix
void spmv(const int *starts, const int *columns, const float *values, const float *x, float *y,
          int rows, int entries)
{
#pragma omp parallel for
    for (int row = 0; row < rows; row++) {
        y[row] = 0;
        for (int k = starts[row]; k < starts[row + 1]; k++)
            y[row] += values[k] * x[columns[k]];
    }
}
