#include <cuda_runtime.h>
#include <math.h>

// One thread for each pixel. Past the image's edge, the edge's pixels repeat.
__global__ void filter_pixels(const float *image, float *smoothed, int height, int width,
                              int radius, float sigma_space, float sigma_range)
{
    int x = blockIdx.x * blockDim.x + threadIdx.x, y = blockIdx.y * blockDim.y + threadIdx.y;
    if (x >= width || y >= height)
        return;
    float centre = image[y * width + x], sum = 0, weights = 0;
    for (int dy = -radius; dy <= radius; dy++) {
        for (int dx = -radius; dx <= radius; dx++) {
            int row = min(max(y + dy, 0), height - 1), column = min(max(x + dx, 0), width - 1);
            float value = image[row * width + column], difference = value - centre;
            float weight = expf(-(dx * dx + dy * dy) / (2 * sigma_space * sigma_space) -
                                difference * difference / (2 * sigma_range * sigma_range));
            sum += weight * value;
            weights += weight;
        }
    }
    smoothed[y * width + x] = sum / weights;
}

// @kforge bilateral
//   in    image[height][width] range 0..1
//   out   smoothed[height][width]
//   shape height=2160 width=3840 radius=5 sigma_space=3 sigma_range=0.1
//   fixed radius
void bilateral_naive(const float *image, float *smoothed, int height, int width, int radius,
                     float sigma_space, float sigma_range, cudaStream_t stream)
{
    dim3 block(32, 8), grid((width + 31) / 32, (height + 7) / 8);
    filter_pixels<<<grid, block, 0, stream>>>(image, smoothed, height, width, radius, sigma_space,
                                              sigma_range);
}
