// Jacobi sweeps for Laplace's equation. The border holds the boundary values.
//
// @kforge jacobi
//   inout   grid[n][n]
//   scratch next[n][n]
//   shape   n=4096 sweeps=4
//   fixed   sweeps
void jacobi(float *grid, float *next, int n, int sweeps)
{
    for (int sweep = 0; sweep < sweeps; sweep++) {
#pragma omp parallel for collapse(2)
        for (int i = 1; i < n - 1; i++) {
            for (int j = 1; j < n - 1; j++) {
                next[i * n + j] = 0.25f * (grid[(i - 1) * n + j] + grid[(i + 1) * n + j] +
                                           grid[i * n + j - 1] + grid[i * n + j + 1]);
            }
        }
#pragma omp parallel for collapse(2)
        for (int i = 1; i < n - 1; i++) {
            for (int j = 1; j < n - 1; j++) {
                grid[i * n + j] = next[i * n + j];
            }
        }
    }
}
