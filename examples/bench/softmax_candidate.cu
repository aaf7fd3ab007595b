// The candidate that judge.py has judged: a block for each row, and one pass for its statistics.
// It is compiled with THREADS, a multiple of 32, and UNROLL. Rows are whole float4s.
#include <cfloat>

constexpr int LOOP_UNROLL = UNROLL;

static __device__ float2 merge(float2 a, float2 b)
{
    const float most = fmaxf(a.x, b.x);
    return {most, a.y * __expf(a.x - most) + b.y * __expf(b.x - most)};
}

static __global__ void __launch_bounds__(THREADS)
    softmax_rows(const float4 *x, float4 *y, int quads)
{
    __shared__ float2 warps[THREADS / 32];
    x += size_t(blockIdx.x) * quads;
    y += size_t(blockIdx.x) * quads;

    float2 row = {-FLT_MAX, 0}; // the maximum, and the sum of exponentials below it
#pragma unroll LOOP_UNROLL
    for (int i = threadIdx.x; i < quads; i += THREADS) {
        const float4 in = x[i];
        row = merge(merge(row, {in.x, 1}), {in.y, 1});
        row = merge(merge(row, {in.z, 1}), {in.w, 1});
    }
    for (int distance = 16; distance; distance /= 2)
        row = merge(row,
                    {__shfl_xor_sync(~0U, row.x, distance), __shfl_xor_sync(~0U, row.y, distance)});
    if (threadIdx.x % 32 == 0)
        warps[threadIdx.x / 32] = row;
    __syncthreads(); // every thread reads every warp's slot

    row = warps[0];
    for (int warp = 1; warp < THREADS / 32; warp++)
        row = merge(row, warps[warp]);
    const auto share = [=](float value) { return __expf(value - row.x) * (1 / row.y); };
#pragma unroll LOOP_UNROLL
    for (int i = threadIdx.x; i < quads; i += THREADS) {
        const float4 in = x[i];
        y[i] = {share(in.x), share(in.y), share(in.z), share(in.w)};
    }
}

extern "C" int kf_softmax(const float *x, float *y, int rows, int cols, cudaStream_t stream)
{
    softmax_rows<<<rows, THREADS, 0, stream>>>((const float4 *)x, (float4 *)y, cols / 4);
    return cudaGetLastError();
}
