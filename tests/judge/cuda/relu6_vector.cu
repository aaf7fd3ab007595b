// Four at a time, then the rest.
namespace
{

__device__ float clamp(float value)
{
    return fminf(fmaxf(value, 0.0f), 6.0f);
}

__global__ void quads(const float *x, float *y, int n)
{
    const int first = 4 * (blockIdx.x * blockDim.x + threadIdx.x);
    if (first + 4 <= n) {
        const float4 in = *(const float4 *)(x + first);
        *(float4 *)(y + first) = {clamp(in.x), clamp(in.y), clamp(in.z), clamp(in.w)};
    } else {
        for (int i = first; i < n; i++)
            y[i] = clamp(x[i]);
    }
}

} // namespace

int kf_relu6(const float *x, float *y, int n, cudaStream_t stream)
{
    quads<<<(n + 1023) / 1024, 256, 0, stream>>>(x, y, n);
    return cudaGetLastError();
}
