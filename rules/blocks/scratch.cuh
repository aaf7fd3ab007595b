#pragma once
#include <cuda_runtime.h>

// A pool that keeps its memory. The default one returns it at every synchronisation, and getting it
// back takes longer than most kernels.
static inline cudaError_t create_pool(int device, cudaMemPool_t *pool)
{
    cudaMemPoolProps properties = {};
    properties.allocType = cudaMemAllocationTypePinned;
    properties.location.type = cudaMemLocationTypeDevice;
    properties.location.id = device;
    unsigned long long keep = ~0ULL;

    cudaStreamCaptureMode mode = cudaStreamCaptureModeRelaxed; // a capture may be under way
    cudaThreadExchangeStreamCaptureMode(&mode);
    cudaError_t status = cudaMemPoolCreate(pool, &properties);
    if (status == cudaSuccess)
        status = cudaMemPoolSetAttribute(*pool, cudaMemPoolAttrReleaseThreshold, &keep);
    cudaThreadExchangeStreamCaptureMode(&mode);
    return status;
}

// Threads that make their first calls at once may each create a pool; later calls use one.
static inline cudaError_t allocate_scratch(void **memory, size_t bytes, cudaStream_t stream)
{
    constexpr int MOST_DEVICES = 64;
    static cudaMemPool_t pools[MOST_DEVICES];
    int device;
    if (cudaError_t status = cudaGetDevice(&device))
        return status;
    if (device >= MOST_DEVICES)
        return cudaMallocAsync(memory, bytes, stream);

    cudaMemPool_t pool = __atomic_load_n(&pools[device], __ATOMIC_ACQUIRE);
    if (!pool) {
        if (cudaError_t status = create_pool(device, &pool))
            return status;
        __atomic_store_n(&pools[device], pool, __ATOMIC_RELEASE);
    }
    return cudaMallocFromPoolAsync(memory, bytes, pool, stream);
}

// Lends `use` room for `count` elements, for the work that it puts on the stream.
template <typename T, typename Use>
static int with_scratch(long long count, cudaStream_t stream, Use use)
{
    void *memory;
    if (cudaError_t status = allocate_scratch(&memory, count * sizeof(T), stream))
        return status;
    const int status = use(static_cast<T *>(memory));
    const int freed = cudaFreeAsync(memory, stream);
    return status ? status : freed;
}
