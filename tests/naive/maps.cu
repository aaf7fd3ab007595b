// Kernels in which each thread makes one element, in the ways that people write them.
#include <cuda_fp16.h>
#include <math.h>

// @kforge axpy
//   in     x[n]
//   inout  y[n]
//   shape  n=5003 a=2
//   launch grid=(3) block=(96)
__global__ void axpy(const float *x, float *y, float a, int n)
{
    int stride = blockDim.x * gridDim.x;
    for (int i = threadIdx.x + blockIdx.x * blockDim.x; i < n; i += stride)
        y[i] = a * x[i] + y[i];
}

__global__ void gelu_kernel(const float *x, float *y, size_t n)
{
    size_t i = (size_t)blockIdx.x * blockDim.x + threadIdx.x;
    if (i >= n)
        return;
    float cube = 0.044715 * pow(x[i], 3);
    if (x[i] > -0.5f)
        y[i] = 0.5 * x[i] * (1.0 + tanh(sqrt(2.0 / M_PI) * (x[i] + cube)));
    else
        y[i] = x[i] / (1 + expf(-x[i])) + logf(2 + x[i]);
}

// @kforge any_size
//   in    x[n]
//   out   y[n]
//   shape n=3000
//   shape n=1
//   shape n=4099
//   vary  n=1..5000
void any_size(const float *x, float *y, size_t n)
{
    const unsigned threads = 128;
    gelu_kernel<<<(n + threads - 1) / threads, threads>>>(x, y, n);
}

// @kforge grey
//   in     rgb[height][width][3] range 0..255
//   out    out[height][width]
//   shape  height=21 width=80
//   launch grid=(cdiv(width, 16), cdiv(height, 8)) block=(16, 8)
__global__ void grey(const unsigned char *rgb, unsigned char *out, int height, int width)
{
    int column, row;
    column = blockIdx.x * 16 + threadIdx.x;
    row = blockIdx.y * 8 + threadIdx.y;
    if (column < width && row < height) {
        const unsigned char *pixel = &rgb[3 * (row * width + column)];
        out[row * width + column] = (77 * pixel[0] + 150 * pixel[1] + 29 * pixel[2]) >> 8;
    }
}

// @kforge add_bias
//   in     bias[channels]
//   inout  x[batch][channels][area]
//   shape  batch=3 channels=10 area=48
//   launch grid=(cdiv(batch * channels * area, 256)) block=(256)
__global__ void add_bias(__half *x, const __half *bias, int batch, int channels, int area)
{
    int index = blockIdx.x * blockDim.x + threadIdx.x;
    if (index >= batch * channels * area)
        return;
    int pixel = index % area;
    index /= area;
    int channel = index % channels;
    index /= channels;
    int at = (index * channels + channel) * area + pixel;
    x[at] = __float2half(__half2float(x[at]) + __half2float(bias[channel]));
}

// @kforge row_a_block
//   in     x[rows][64], scale[rows]
//   out    y[rows][64]
//   shape  rows=37
//   launch grid=(rows) block=(64)
__global__ void row_a_block(const double *x, const double *scale, double *y, int rows)
{
    x += blockIdx.x * 64;
    y += blockIdx.x * 64;
    y[threadIdx.x] = x[threadIdx.x] * scale[blockIdx.x] + threadIdx.x;
}

// @kforge turn
//   in     in[rows][cols]
//   out    out[cols][rows]
//   shape  rows=44 cols=72
//   launch grid=(cdiv(cols, 32), cdiv(rows, 32)) block=(32, 32)
__global__ void turn(const float *in, float *out, int rows, int cols)
{
    int col = blockIdx.x * blockDim.x + threadIdx.x;
    int row = blockIdx.y * blockDim.y + threadIdx.y;
    if (row < rows && col < cols)
        out[col * rows + row] = in[row * cols + col];
}

// @kforge mirror
//   in     in[rows][cols + 1], pairs[cols][2]
//   out    out[rows][cols]
//   shape  rows=44 cols=72
//   launch grid=(cdiv(cols, 32), cdiv(rows, 8)) block=(32, 8)
__global__ void mirror(const float *in, const float *pairs, float *out, int rows, int cols)
{
    int col = blockIdx.x * blockDim.x + threadIdx.x;
    int row = blockIdx.y * blockDim.y + threadIdx.y;
    int back = cols - 1 - col;
    if (row < rows && col < cols)
        out[(rows - 1 - row) * cols + back] =
            in[back + 1] * pairs[2 * back] + in[back] * pairs[2 * back + 1] + in[row * cols + col];
}

// @kforge only_some
//   in     x[n], from[n] range 0..n-1
//   out    y[n]
//   shape  n=2000
//   launch grid=(cdiv(n, 64)) block=(64)
__global__ void only_some(const float *x, const int *from, float *y, int n)
{
    unsigned i = blockIdx.x * blockDim.x + threadIdx.x;
    if (i - 5 < n - 10 && x[i] > -0.8f)
        y[i] = x[from[i]] + x[n - 1 - i];
}

// The launch covers only half of the elements.
//
// @kforge short_launch
//   in     x[n]
//   out    y[n]
//   shape  n=1024
//   launch grid=(4) block=(128)
__global__ void short_launch(const float *x, float *y, int n)
{
    int i = blockIdx.x * blockDim.x + threadIdx.x;
    if (i < n)
        y[i] = x[i] * gridDim.x + blockIdx.x;
}

template <typename T, int POWER> __global__ void raise(const T *x, T *y, int n)
{
    int i = blockIdx.x * blockDim.x + threadIdx.x;
    if (i < n) {
        T product = 1;
        for (int k = 0; k < POWER; k++)
            product *= x[i];
        y[i] = product;
    }
}

// @kforge cubes
//   in    x[n]
//   out   y[n]
//   shape n=1500
void cubes(const float *x, float *y, int n)
{
    dim3 grid, block;
    block.x = 256;
    grid.x = (unsigned)ceil((float)n / block.x);
    raise<float, 3><<<grid, block>>>(x, y, n);
}

// @kforge along_rows
//   in     x[rows][cols], shift[rows]
//   out    y[rows][cols]
//   shape  rows=9 cols=200
//   launch grid=(rows) block=(32)
__global__ void along_rows(const float *x, const float *shift, float *y, int rows, int cols)
{
    const int row = blockIdx.x;
    const float own = shift[row];
    for (int c = threadIdx.x; c < cols; c += blockDim.x)
        y[row * cols + c] = x[row * cols + c] - own;
}

// @kforge while_left
//   in     a[n], b[n]
//   out    c[n]
//   shape  n=3333
//   launch grid=(4) block=(64)
__global__ void while_left(const float *a, const float *b, float *c, int n)
{
    int at = threadIdx.x + blockIdx.x * blockDim.x;
    const int stride = blockDim.x * gridDim.x;
    while (at < n) {
        c[at] = __ldg(&a[at]) + __ldg(b + at);
        at += stride;
    }
}

__global__ void damp_from(const float *x, float *y, int n, int first)
{
    int i = blockIdx.x * blockDim.x + threadIdx.x;
    if (i < n)
        y[i] = i < first ? x[i] : x[i] / 2;
}

// In double, the product falls just short of 63.
// @kforge damp_tail
//   in    x[n]
//   out   y[n]
//   shape n=90
void damp_tail(const float *x, float *y, int n)
{
    damp_from<<<(n + 31) / 32, 32>>>(x, y, n, n * 0.7f);
}

// As an unsigned number, -1 is no limit.
// @kforge up_to
//   in     x[n]
//   inout  y[n]
//   shape  n=500 limit=480 dimmed=20
//   shape  n=500 limit=-1 dimmed=20
//   shape  n=500 limit=480 dimmed=-1
//   launch grid=(cdiv(n, 64)) block=(64)
__global__ void up_to(const float *x, float *y, int n, int limit, int dimmed)
{
    unsigned i = blockIdx.x * blockDim.x + threadIdx.x;
    if (i < n && i < limit)
        y[i] = i < dimmed ? x[i] / 2 : x[i];
}

// An unsigned int beside a long is a long, so the column can fall below 0.
// @kforge left_of
//   in     x[n]
//   out    y[n]
//   shape  n=640 width=32
//   fixed  width
//   launch grid=(n / 64) block=(64)
__global__ void left_of(const float *x, float *y, int n, long width)
{
    unsigned i = blockIdx.x * blockDim.x + threadIdx.x;
    if (i < n)
        y[i] = i % width - 1 < 0 ? 9 : x[i / width * width + i % width - 1];
}

// @kforge or_none
//   in     codes[n] range 0..9
//   out    y[n]
//   shape  n=128
//   launch grid=(n / 64) block=(64)
__global__ void or_none(const unsigned *codes, float *y, int n)
{
    int i = blockIdx.x * blockDim.x + threadIdx.x;
    unsigned code = codes[i % n];
    long value = 0;
    if (code > 4)
        value = -1;
    else
        value = code;
    y[i] = value;
}
