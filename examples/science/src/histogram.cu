#include <cuda_runtime.h>

#define LEVELS 256

__global__ void count_pixels(const unsigned char *pixels, unsigned *counts, int n)
{
    int i = blockIdx.x * blockDim.x + threadIdx.x;
    if (i < n)
        atomicAdd(&counts[pixels[i]], 1);
}

// How many pixels have each grey level.
//
// @kforge histogram
//   in    pixels[n] range 0..255
//   out   counts[LEVELS]
//   shape n=1<<26
void histogram(const unsigned char *pixels, unsigned *counts, int n, cudaStream_t stream)
{
    cudaMemsetAsync(counts, 0, LEVELS * sizeof(unsigned), stream);
    count_pixels<<<(n + 255) / 256, 256, 0, stream>>>(pixels, counts, n);
}
