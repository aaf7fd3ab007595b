// The sums are reordered: blocks of k, each added to c by itself.
int kf_gemm_cpu(const float *a, const float *b, float *c, int m, int n, int k, float alpha)
{
    for (int start = 0; start < k; start += 128) {
        int end = start + 128 < k ? start + 128 : k;
        for (int i = 0; i < m; i++) {
            for (int j = 0; j < n; j++) {
                float sum = 0;
                for (int p = start; p < end; p++)
                    sum += a[i * k + p] * b[p * n + j];
                c[i * n + j] += alpha * sum;
            }
        }
    }
    return 0;
}
