#include <cuda_runtime.h>

__global__ void diffuse(const float *now, float *next, int height, int width, float rate)
{
    int x = blockIdx.x * blockDim.x + threadIdx.x;
    int y = blockIdx.y * blockDim.y + threadIdx.y;
    if (x > 0 && x < width - 1 && y > 0 && y < height - 1) {
        int i = y * width + x;
        next[i] = now[i] +
                  rate * (now[i - 1] + now[i + 1] + now[i - width] + now[i + width] - 4 * now[i]);
    }
}

// One explicit step of the heat equation, on a five-point stencil. The border is left alone.
//
// @kforge heat
//   in    now[height][width]
//   out   next[height][width]
//   shape height=8192 width=8192 rate=0.2
void heat_step(const float *now, float *next, int height, int width, float rate)
{
    dim3 block(16, 16);
    dim3 grid((width + 15) / 16, (height + 15) / 16);
    diffuse<<<grid, block>>>(now, next, height, width, rate);
}
