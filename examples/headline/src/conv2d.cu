#include <cuda_runtime.h>

constexpr int THREADS = 256;
constexpr int POOL = 3, POOL_STRIDE = 2;

struct Layer {
    const float *x, *weight, *bias;
    int channels, size, taps, stride, pad;
};

__device__ float convolve_at(Layer layer, int image, int filter, int row, int col)
{
    const float *weight = layer.weight + filter * layer.channels * layer.taps * layer.taps;
    float sum = layer.bias[filter];
    for (int channel = 0; channel < layer.channels; channel++) {
        const float *plane = layer.x + (image * layer.channels + channel) * layer.size * layer.size;
        for (int i = 0; i < layer.taps; i++) {
            for (int j = 0; j < layer.taps; j++, weight++) {
                const int r = row * layer.stride - layer.pad + i;
                const int c = col * layer.stride - layer.pad + j;
                if (r >= 0 && r < layer.size && c >= 0 && c < layer.size)
                    sum += plane[r * layer.size + c] * *weight;
            }
        }
    }
    return sum;
}

// A thread for each element of the result. The grid's y is the filter, and its z the image.
__global__ void convolve(Layer layer, float *y, int side)
{
    const int place = blockIdx.x * THREADS + threadIdx.x;
    if (place < side * side)
        y[(blockIdx.z * gridDim.y + blockIdx.y) * side * side + place] =
            convolve_at(layer, blockIdx.z, blockIdx.y, place / side, place % side);
}

__global__ void convolve_and_pool(Layer layer, float *y, int side)
{
    const int place = blockIdx.x * THREADS + threadIdx.x;
    if (place >= side * side)
        return;
    const int top = place / side * POOL_STRIDE, left = place % side * POOL_STRIDE;
    float most = 0; // which is the ReLU
    for (int row = top; row < top + POOL; row++)
        for (int col = left; col < left + POOL; col++)
            most = fmaxf(most, convolve_at(layer, blockIdx.z, blockIdx.y, row, col));
    y[(blockIdx.z * gridDim.y + blockIdx.y) * side * side + place] = most;
}

// @kforge conv2d
//   in    x[batch][channels][size][size], weight[filters][channels][taps][taps], bias[filters]
//   out   y[batch][filters][(size+2*pad-taps)/stride+1][(size+2*pad-taps)/stride+1]
//   shape batch=100 channels=3 size=224 filters=96 taps=11 stride=4 pad=2
//   shape batch=32 channels=64 size=56 filters=128 taps=3 stride=1 pad=1
//   shape batch=37 channels=5 size=131 filters=77 taps=7 stride=2 pad=3
//   precision tf32
void conv2d_naive(const float *x, const float *weight, const float *bias, float *y, int batch,
                  int channels, int size, int filters, int taps, int stride, int pad,
                  cudaStream_t stream)
{
    const int side = (size + 2 * pad - taps) / stride + 1;
    const dim3 grid((side * side + THREADS - 1) / THREADS, filters, batch);
    convolve<<<grid, THREADS, 0, stream>>>({x, weight, bias, channels, size, taps, stride, pad}, y,
                                           side);
}

// @kforge conv_relu_pool
//   in    x[batch][channels][size][size], weight[filters][channels][taps][taps], bias[filters]
//   out   y[batch][filters][((size+2*pad-taps)/stride+1-3)/2+1][((size+2*pad-taps)/stride+1-3)/2+1]
//   shape batch=100 channels=3 size=224 filters=96 taps=11 stride=4 pad=2
//   shape batch=32 channels=64 size=56 filters=128 taps=3 stride=1 pad=1
//   shape batch=37 channels=5 size=131 filters=77 taps=7 stride=2 pad=3
//   precision tf32
void conv_relu_pool_naive(const float *x, const float *weight, const float *bias, float *y,
                          int batch, int channels, int size, int filters, int taps, int stride,
                          int pad, cudaStream_t stream)
{
    const int side = ((size + 2 * pad - taps) / stride + 1 - POOL) / POOL_STRIDE + 1;
    const dim3 grid((side * side + THREADS - 1) / THREADS, filters, batch);
    convolve_and_pool<<<grid, THREADS, 0, stream>>>(
        {x, weight, bias, channels, size, taps, stride, pad}, y, side);
}
