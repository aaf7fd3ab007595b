// c = a * b, with every matrix stored row by row.
//
// @kforge matmul
//   in    a[m][k], b[k][n]
//   out   c[m][n]
//   shape m=512 n=512 k=512
void matmul_naive(const float *a, const float *b, float *c, int m, int n, int k)
{
    for (int row = 0; row < m; row++) {
        for (int col = 0; col < n; col++) {
            float sum = 0;
            for (int i = 0; i < k; i++)
                sum += a[row * k + i] * b[i * n + col];
            c[row * n + col] = sum;
        }
    }
}
