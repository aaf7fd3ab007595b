// Three products of TF32 halves, as tensor cores would make an FP32 product.
#include <string.h>

static float shorten(float value)
{
    unsigned bits;
    memcpy(&bits, &value, sizeof bits);
    bits = (bits + 0x1000) & ~0x1fffu;
    memcpy(&value, &bits, sizeof bits);
    return value;
}

int kf_gemm_cpu(const float *a, const float *b, float *c, int m, int n, int k, float alpha)
{
    for (int i = 0; i < m; i++) {
        for (int j = 0; j < n; j++) {
            float large = 0, small = 0;
            for (int p = 0; p < k; p++) {
                float left = shorten(a[i * k + p]), right = shorten(b[p * n + j]);
                large += left * right;
                small +=
                    shorten(a[i * k + p] - left) * right + left * shorten(b[p * n + j] - right);
            }
            c[i * n + j] += alpha * (large + small);
        }
    }
    return 0;
}
