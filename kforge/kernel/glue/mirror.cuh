// Copies of device buffers on the host, for a reference that is plain code.
#ifndef KF_MIRROR_CUH
#define KF_MIRROR_CUH

#include <cuda_runtime.h>
#include <stdint.h>
#include <stdlib.h>
#include <string.h>

struct kf_mirror {
    const void *device;
    long long bytes;
    bool unsized; // no parameter gives its size, so it may reach to the end of its allocation
    bool written;
    char *host;
    char *block;    // to free; buffers that overlap share the block of the first
    char *original; // of an unsized, written buffer
};

static inline cudaError_t kf_mirror_measure(kf_mirror *mirror)
{
    void *function = NULL;
#if CUDART_VERSION >= 12050
    cudaError_t status = cudaGetDriverEntryPointByVersion("cuMemGetAddressRange", &function, 12000,
                                                          cudaEnableDefault);
#else
    cudaError_t status =
        cudaGetDriverEntryPoint("cuMemGetAddressRange", &function, cudaEnableDefault);
#endif
    if (status != cudaSuccess)
        return status;
    typedef int (*address_range)(uintptr_t *, size_t *, uintptr_t);
    uintptr_t base, address = (uintptr_t)mirror->device;
    size_t size;
    if (!function || ((address_range)function)(&base, &size, address) != 0)
        return cudaErrorInvalidValue;
    mirror->bytes = (long long)(base + size - address);
    return cudaSuccess;
}

// Gives `first`, and every buffer joined to it by overlaps, one block that is laid out and aligned
// as on the device.
static inline cudaError_t kf_mirror_place(kf_mirror *mirrors, int count, kf_mirror *first)
{
    const uintptr_t alignment = 256;
    uintptr_t low = (uintptr_t)first->device, high = low + first->bytes;
    for (int pass = 0; pass < count; pass++) {
        for (kf_mirror *other = mirrors; other < mirrors + count; other++) {
            uintptr_t start = (uintptr_t)other->device, end = start + other->bytes;
            if (other->device && start < high && low < end) {
                low = start < low ? start : low;
                high = end > high ? end : high;
            }
        }
    }
    first->block = (char *)malloc(high - low + alignment);
    if (!first->block)
        return cudaErrorMemoryAllocation;
    char *copy = first->block + (low - (uintptr_t)first->block) % alignment;
    for (kf_mirror *other = mirrors; other < mirrors + count; other++) {
        uintptr_t start = (uintptr_t)other->device;
        if (other->device && !other->host && low <= start && start + other->bytes <= high)
            other->host = copy + (start - low);
    }
    return cudaSuccess;
}

// Outputs are fetched too, since the elements that a reference leaves alone must stay.
static inline cudaError_t kf_mirror_fetch(kf_mirror *mirrors, int count, cudaStream_t stream)
{
    cudaError_t status = cudaStreamSynchronize(stream);
    for (kf_mirror *mirror = mirrors; mirror < mirrors + count && !status; mirror++) {
        if (mirror->device && mirror->unsized)
            status = kf_mirror_measure(mirror);
        if (mirror->bytes < 0 || !mirror->device)
            mirror->bytes = 0;
    }
    for (kf_mirror *mirror = mirrors; mirror < mirrors + count && !status; mirror++) {
        if (mirror->device && !mirror->host)
            status = kf_mirror_place(mirrors, count, mirror);
        if (!status && mirror->bytes)
            status = cudaMemcpyAsync(mirror->host, mirror->device, mirror->bytes, cudaMemcpyDefault,
                                     stream);
    }
    cudaError_t waited = cudaStreamSynchronize(stream);
    status = status ? status : waited;
    for (kf_mirror *mirror = mirrors; mirror < mirrors + count && !status; mirror++) {
        if (!mirror->unsized || !mirror->written || !mirror->bytes)
            continue;
        mirror->original = (char *)malloc(mirror->bytes);
        if (!mirror->original)
            return cudaErrorMemoryAllocation;
        memcpy(mirror->original, mirror->host, mirror->bytes);
    }
    return status;
}

// Writes the results back unless `status` is an error, and frees the copies.
static inline int kf_mirror_finish(kf_mirror *mirrors, int count, cudaStream_t stream, int status)
{
    for (kf_mirror *mirror = mirrors; mirror < mirrors + count && !status; mirror++) {
        // What follows the last change of an unsized buffer may belong to someone else.
        long long bytes = mirror->written ? mirror->bytes : 0;
        while (mirror->original && bytes && mirror->host[bytes - 1] == mirror->original[bytes - 1])
            bytes--;
        if (bytes)
            status = cudaMemcpyAsync((void *)mirror->device, mirror->host, bytes, cudaMemcpyDefault,
                                     stream);
    }
    int waited = cudaStreamSynchronize(stream);
    for (kf_mirror *mirror = mirrors; mirror < mirrors + count; mirror++) {
        free(mirror->block);
        free(mirror->original);
    }
    return status ? status : waited;
}

#endif
