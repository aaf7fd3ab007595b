// What grows around kernels in real programs: templates, checks, helpers and options.
#include <algorithm>
#include <cassert>
#include <cstdio>
#include <cstdlib>

#define CHECK(call)                                                                                \
    do {                                                                                           \
        cudaError_t error = (call);                                                                \
        if (error != cudaSuccess) {                                                                \
            fprintf(stderr, "%s:%d: %s\n", __FILE__, __LINE__, cudaGetErrorString(error));         \
            exit(1);                                                                               \
        }                                                                                          \
    } while (0)
#define EACH(i, n)                                                                                 \
    for (int i = blockIdx.x * blockDim.x + threadIdx.x; i < (n); i += blockDim.x * gridDim.x)

const int THREADS = 128;

inline int blocks_for(const int n)
{
    int blocks = (n + THREADS - 1) / THREADS;
    return std::min(blocks, 6);
}

static dim3 grid_for(size_t n)
{
    size_t blocks = (n - 1) / THREADS + 1, rows = 1;
    if (blocks > 4) {
        rows = (blocks - 1) / 4 + 1;
        blocks = 4;
    }
    dim3 grid(blocks, rows);
    return grid;
}

template <typename T> __device__ __forceinline__ T larger(T a, T b)
{
    return a > b ? a : b;
}

template <typename Real>
__global__ void pool_kernel(const int count, const Real *const in, const int height,
                            const int width, Real *const out)
{
    EACH(index, count)
    {
        const int x = index % (width / 2), y = index / (width / 2) % (height / 2);
        const int plane = index / (width / 2) / (height / 2);
        const Real *const start = in + plane * height * width;
        Real best = Real(-1e30);
        for (int h = 2 * y; h < min(2 * y + 2, height); ++h)
            for (int w = 2 * x; w < min(2 * x + 2, width); ++w)
                best = larger<Real>(best, start[h * width + w]);
        out[index] = best;
    }
}

// @kforge pool
//   template T=float
//   in       in[planes][height][width]
//   out      out[planes][height / 2][width / 2]
//   shape    planes=3 height=20 width=48
template <typename T> void pool(const T *in, T *out, int planes, int height, int width)
{
    const int count = planes * (height / 2) * (width / 2);
    assert(count > 0);
    pool_kernel<<<blocks_for(count), THREADS>>>(count, in, height, width, out);
    CHECK(cudaPeekAtLastError());
    CHECK(cudaDeviceSynchronize());
}

enum Activation { LINEAR, RELU, LOGISTIC };

__device__ float activated(float x, Activation kind)
{
    switch (kind) {
    case RELU:
        return x * (x > 0);
    case LOGISTIC:
        return 1. / (1. + exp(-x));
    default:
        return x;
    }
}

__global__ void __launch_bounds__(THREADS) activate_kernel(float *x, int n, Activation kind)
{
    int i = (blockIdx.x + blockIdx.y * gridDim.x) * blockDim.x + threadIdx.x;
#ifdef TRACE
    printf("%d\n", i);
#endif
    if (i < n)
        x[i] = activated(x[i], kind);
}

// @kforge activate
//   inout x[n]
//   shape n=2500
void activate(float *x, int n)
{
    activate_kernel<<<grid_for(n), THREADS>>>(x, n, LOGISTIC);
    CHECK(cudaGetLastError());
}

struct Body {
    float x, y, mass;
};

// @kforge pull
//   in     bodies[n] as float range 0..1
//   out    pulls[n]
//   shape  n=100
//   launch grid=(cdiv(n, 64)) block=(64)
__global__ void pull(const Body *bodies, float2 *pulls, int n)
{
    int i = blockDim.x * blockIdx.x + threadIdx.x;
    if (i < n) {
        const Body own = bodies[i];
        float2 total = {0, 0};
        for (int i = 0; i < n; i++) {
            float dx = bodies[i].x - own.x, dy = bodies[i].y - own.y;
            float r = sqrt(dx * dx + dy * dy + 1);
            total.x += bodies[i].mass * dx / (r * r * r);
            total.y += bodies[i].mass * dy / (r * r * r);
        }
        pulls[i] = total;
    }
}

// @kforge standardize
//   inout  x[rows][cols]
//   out    means[cols]
//   shape  rows=64 cols=42
//   launch grid=(cdiv(cols, 32)) block=(32)
__global__ void standardize(float *x, float *means, int rows, int cols)
{
    int col = blockIdx.x * blockDim.x + threadIdx.x;
    if (col < cols) {
        means[col] = 0.0;
        int row;
        for (row = 0; row < rows; row++)
            means[col] += x[row * cols + col];
        means[col] /= (float)rows;
        for (row = 0; row < rows; row++)
            x[row * cols + col] -= means[col];
    }
}

// @kforge add_some
//   in     lengths[rows] range 0..cols, x[rows][cols]
//   inout  sums[rows]
//   shape  rows=19 cols=100
//   launch grid=(cdiv(rows, 32)) block=(32)
__global__ void add_some(const int *lengths, const float *x, float *sums, int rows, int cols)
{
    int row = blockIdx.x * blockDim.x + threadIdx.x;
    if (row < rows)
        for (int c = 0; c < lengths[row]; c++)
            sums[row] += x[row * cols + c];
}

// @kforge in_place
//   in     x[n]
//   out    y[n]
//   alias  y=x
//   shape  n=1000
//   launch grid=(cdiv(n, 64)) block=(64)
__global__ void in_place(const float *x, float *y, int n)
{
    int i = blockIdx.x * blockDim.x + threadIdx.x;
    if (i < n)
        y[i] = 2 * x[i];
}

static __device__ __forceinline__ int own_column()
{
    return blockIdx.x * blockDim.x + threadIdx.x;
}

__device__ inline unsigned char pixel_at(const unsigned char *image, int x, int y, int width,
                                         int height)
{
    if (y < 0 || y >= height)
        return 44;
    x = max(0, min(x, width - 1));
    const unsigned char *row = &image[y * width];
    return row[x];
}

// @kforge slope
//   in     image[height][width] range 0..255
//   out    out[height][width]
//   shape  height=20 width=128
//   launch grid=(cdiv(width, 32), height) block=(32)
__global__ void slope(const unsigned char *image, short *out, int height, int width)
{
    int x = own_column(), y = blockIdx.y;
    if (x < width)
        out[y * width + x] =
            pixel_at(image, x + 1, y, width, height) - pixel_at(image, x - 1, y - 1, width, height);
}

static __device__ __forceinline__ float inner(const float *a, const float *b, int n)
{
    float sum = 0;
    for (int i = 0; i < n; i++)
        sum += a[i] * b[i];
    return sum;
}

// @kforge cosines
//   in     x[rows][n], query[n]
//   out    y[rows]
//   shape  rows=19 n=72
//   launch grid=(cdiv(rows, 32)) block=(32)
__global__ void cosines(const float *x, const float *query, float *y, int rows, int n)
{
    int i = blockIdx.x * blockDim.x + threadIdx.x;
    if (i >= rows)
        return;
    float sum = inner(x + i * n, query, n);
    const float length = inner(&x[i * n], &x[i * n], n);
    y[i] = sum / sqrtf(length);
}
