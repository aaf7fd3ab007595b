#include <cuda_fp16.h>
#include <math.h>

constexpr int LANES = 32, WARPS = 8;
constexpr int SHARE = 4; // columns for each lane, so a head is at most 128 wide

__device__ float dot(const float *query, const __half *key, int width)
{
    float sum = 0;
    for (int i = 0; i < SHARE; i++)
        if (i * LANES + threadIdx.x < width)
            sum += query[i] * __half2float(key[i * LANES + threadIdx.x]);
    for (int distance = LANES / 2; distance > 0; distance /= 2)
        sum += __shfl_xor_sync(0xffffffff, sum, distance);
    return sum;
}

// One warp for each query: it finds the largest score, and then averages the values.
__global__ void attend(const __half *q, const __half *k, const __half *v, __half *o, int length,
                       int width, bool causal)
{
    const int row = blockIdx.x * WARPS + threadIdx.y;
    if (row >= length)
        return;
    const size_t head = (size_t)blockIdx.y * length * width;
    const int seen = causal ? row + 1 : length;
    const float scale = 1 / sqrtf(width);
    q += head + row * width, k += head, v += head, o += head + row * width;

    float query[SHARE] = {};
    for (int i = 0; i < SHARE; i++)
        if (i * LANES + threadIdx.x < width)
            query[i] = __half2float(q[i * LANES + threadIdx.x]);

    float most = -INFINITY;
    for (int key = 0; key < seen; key++)
        most = fmaxf(most, dot(query, k + key * width, width));

    float total = 0, sums[SHARE] = {};
    for (int key = 0; key < seen; key++) {
        const float weight = expf((dot(query, k + key * width, width) - most) * scale);
        total += weight;
        for (int i = 0; i < SHARE; i++)
            if (i * LANES + threadIdx.x < width)
                sums[i] += weight * __half2float(v[key * width + i * LANES + threadIdx.x]);
    }

    for (int i = 0; i < SHARE; i++)
        if (i * LANES + threadIdx.x < width)
            o[i * LANES + threadIdx.x] = __float2half(sums[i] / total);
}

// @kforge attention
//   in    q[batch][heads][length][width], k[batch][heads][length][width]
//   in    v[batch][heads][length][width]
//   out   o[batch][heads][length][width]
//   shape batch=4 heads=32 length=4096 width=128
//   shape batch=8 heads=16 length=2048 width=64
//   shape batch=3 heads=20 length=1531 width=128
void attention_naive(const __half *q, const __half *k, const __half *v, __half *o, int batch,
                     int heads, int length, int width, cudaStream_t stream)
{
    const dim3 grid((length + WARPS - 1) / WARPS, batch * heads), block(LANES, WARPS);
    attend<<<grid, block, 0, stream>>>(q, k, v, o, length, width, false);
}

// @kforge causal_attention
//   in    q[batch][heads][length][width], k[batch][heads][length][width]
//   in    v[batch][heads][length][width]
//   out   o[batch][heads][length][width]
//   shape batch=4 heads=32 length=4096 width=128
void causal_attention_naive(const __half *q, const __half *k, const __half *v, __half *o, int batch,
                            int heads, int length, int width, cudaStream_t stream)
{
    const dim3 grid((length + WARPS - 1) / WARPS, batch * heads), block(LANES, WARPS);
    attend<<<grid, block, 0, stream>>>(q, k, v, o, length, width, true);
}
