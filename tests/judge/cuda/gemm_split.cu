// Three TF32 products on tensor cores, which together have FP32's digits and range.
struct halves {
    unsigned high, low;
};

static __device__ unsigned shorten(float value)
{
    return (__float_as_uint(value) + 0x1000) & ~0x1fffu;
}

static __device__ halves split(float value)
{
    return {shorten(value), shorten(value - __uint_as_float(shorten(value)))};
}

static __device__ void multiply(float (&sum)[4], unsigned upper, unsigned lower, unsigned right)
{
    asm("mma.sync.aligned.m16n8k4.row.col.f32.tf32.tf32.f32 {%0,%1,%2,%3}, {%4,%5}, {%6}, "
        "{%0,%1,%2,%3};"
        : "+f"(sum[0]), "+f"(sum[1]), "+f"(sum[2]), "+f"(sum[3])
        : "r"(upper), "r"(lower), "r"(right));
}

// A warp for each 16 x 8 tile.
static __global__ void tiles(const float *a, const float *b, float *c, int n, int k, float alpha)
{
    const int group = threadIdx.x / 4, member = threadIdx.x % 4;
    const int row = blockIdx.x * 16 + group, column = blockIdx.y * 8;
    float total[4] = {};
    for (int p = member; p < k; p += 4) {
        const halves upper = split(a[row * k + p]), lower = split(a[(row + 8) * k + p]);
        const halves right = split(b[p * n + column + group]);
        float sum[4] = {};
        multiply(sum, upper.low, lower.low, right.high);
        multiply(sum, upper.high, lower.high, right.low);
        multiply(sum, upper.high, lower.high, right.high);
        for (int i = 0; i < 4; i++)
            total[i] += sum[i];
    }
    for (int i = 0; i < 4; i++)
        c[(row + i / 2 * 8) * n + column + 2 * member + i % 2] += alpha * total[i];
}

int kf_gemm(const float *a, const float *b, float *c, int m, int n, int k, float alpha,
            cudaStream_t stream)
{
    tiles<<<dim3(m / 16, n / 8), 32, 0, stream>>>(a, b, c, n, k, alpha);
    return cudaGetLastError();
}
