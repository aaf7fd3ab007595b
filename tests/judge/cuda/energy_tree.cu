// Two kernels with scratch memory between them; far more accurate than the reference's chain.
constexpr int THREADS = 256;

template <bool SQUARE> static __global__ void add_up(const float *x, float *sums, int n)
{
    __shared__ float parts[THREADS];
    float sum = 0;
    for (int i = blockIdx.x * THREADS + threadIdx.x; i < n; i += gridDim.x * THREADS)
        sum += SQUARE ? x[i] * x[i] : x[i];
    parts[threadIdx.x] = sum;
    for (int distance = THREADS / 2; distance; distance /= 2) {
        __syncthreads();
        if (threadIdx.x < distance)
            parts[threadIdx.x] += parts[threadIdx.x + distance];
    }
    if (threadIdx.x == 0)
        sums[blockIdx.x] = parts[0];
}

int kf_energy(const float *x, float *total, int n, cudaStream_t stream)
{
    float *sums;
    if (cudaError_t status = cudaMallocAsync(&sums, 8 * sizeof(float), stream))
        return status;
    add_up<true><<<8, THREADS, 0, stream>>>(x, sums, n);
    add_up<false><<<1, THREADS, 0, stream>>>(sums, total, 8);
    cudaFreeAsync(sums, stream);
    return cudaGetLastError();
}
