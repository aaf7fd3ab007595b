#include <cuda_runtime.h>

// One thread for each pixel. Pixels past the image's edge do not count.
__global__ void average_pixels(const float *image, float *blurred, int height, int width,
                               int radius)
{
    int x = blockIdx.x * blockDim.x + threadIdx.x;
    int y = blockIdx.y * blockDim.y + threadIdx.y;
    if (x >= width || y >= height)
        return;

    float sum = 0;
    int count = 0;
    for (int dy = -radius; dy <= radius; dy++) {
        for (int dx = -radius; dx <= radius; dx++) {
            int row = y + dy, col = x + dx;
            if (row >= 0 && row < height && col >= 0 && col < width) {
                sum += image[row * width + col];
                count++;
            }
        }
    }
    blurred[y * width + x] = sum / count;
}

// A box filter.
//
// @kforge blur
//   in    image[height][width] range 0..1
//   out   blurred[height][width]
//   shape height=4096 width=4096 radius=3
//   fixed radius
void box_blur(const float *image, float *blurred, int height, int width, int radius,
              cudaStream_t stream)
{
    dim3 block(16, 16);
    dim3 grid((width + block.x - 1) / block.x, (height + block.y - 1) / block.y);
    average_pixels<<<grid, block, 0, stream>>>(image, blurred, height, width, radius);
}
