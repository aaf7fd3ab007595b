#include <cuda_runtime.h>

// One thread for each output element.
__global__ void conv2d_cells(const float *x, const float *weight, const float *bias, float *y,
                             int batch, int channels, int size, int filters, int taps, int stride,
                             int pad, int out_size)
{
    int index = blockIdx.x * blockDim.x + threadIdx.x;
    if (index >= batch * filters * out_size * out_size)
        return;
    int column = index % out_size, row = index / out_size % out_size;
    int filter = index / (out_size * out_size) % filters;
    int image = index / (out_size * out_size * filters);

    float sum = bias[filter];
    for (int c = 0; c < channels; c++) {
        for (int i = 0; i < taps; i++) {
            for (int j = 0; j < taps; j++) {
                int r = row * stride - pad + i, s = column * stride - pad + j;
                if (r >= 0 && r < size && s >= 0 && s < size)
                    sum += x[((image * channels + c) * size + r) * size + s] *
                           weight[((filter * channels + c) * taps + i) * taps + j];
            }
        }
    }
    y[index] = sum;
}

// @kforge conv2d
//   in    x[batch][channels][size][size], weight[filters][channels][taps][taps], bias[filters]
//   out   y[batch][filters][(size+2*pad-taps)/stride+1][(size+2*pad-taps)/stride+1]
//   shape batch=100 channels=3 size=224 filters=96 taps=11 stride=4 pad=2
//   precision tf32
void conv2d_naive(const float *x, const float *weight, const float *bias, float *y, int batch,
                  int channels, int size, int filters, int taps, int stride, int pad,
                  cudaStream_t stream)
{
    int out_size = (size + 2 * pad - taps) / stride + 1;
    int cells = batch * filters * out_size * out_size;
    conv2d_cells<<<(cells + 255) / 256, 256, 0, stream>>>(x, weight, bias, y, batch, channels, size,
                                                          filters, taps, stride, pad, out_size);
}
