// Counts in shared memory, atomically.
static __global__ void count(const int *keys, int *counts, int n, int bins)
{
    extern __shared__ int own[];
    if (threadIdx.x < bins)
        own[threadIdx.x] = 0;
    __syncthreads(); // cleared
    for (int i = threadIdx.x; i < n; i += blockDim.x)
        atomicAdd(&own[keys[i]], 1);
    __syncthreads(); // counted
    if (threadIdx.x < bins)
        counts[threadIdx.x] = own[threadIdx.x];
}

int kf_histogram(const int *keys, int *counts, int n, int bins, cudaStream_t stream)
{
    count<<<1, 128, bins * sizeof(int), stream>>>(keys, counts, n, bins);
    return cudaGetLastError();
}
