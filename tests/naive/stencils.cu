// Kernels that read their neighbours, and so must test for edges.
#include <utility>

__global__ void relax(const float *from, float *to, int height, int width)
{
    int row = blockIdx.x * blockDim.x + threadIdx.x;
    int col = blockIdx.y * blockDim.y + threadIdx.y;
    if (row >= height || col >= width)
        return;
    int i = row * width + col;
    if (row == 0 || col == 0 || row == height - 1 || col == width - 1) {
        to[i] = from[i];
        return;
    }
    to[i] = 0.25f * (from[i - 1] + from[i + 1] + from[i - width] + from[i + width]);
}

// @kforge ping_pong
//   inout a[height][width], b[height][width]
//   shape height=30 width=44 steps=3
void ping_pong(float *a, float *b, int height, int width, int steps)
{
    dim3 block(8, 8), grid((height + 7) / 8, (width + 7) / 8);
    for (int step = 0; step < steps; step++) {
        relax<<<grid, block>>>(a, b, height, width);
        std::swap(a, b);
    }
}

// @kforge any_plate
//   in    a[height][width]
//   out   b[height][width]
//   shape height=30 width=44
//   shape height=2 width=1
//   shape height=41 width=7
//   vary  height=1..50 width=1..50
void any_plate(const float *a, float *b, int height, int width)
{
    relax<<<dim3((height + 7) / 8, (width + 7) / 8), dim3(8, 8)>>>(a, b, height, width);
}

__device__ int clamped(int value, int low, int high)
{
    if (value < low)
        return low;
    return value > high ? high : value;
}

// @kforge filter
//   in     image[height][width], weights[5][5]
//   out    out[height][width]
//   shape  height=29 width=52
//   launch grid=(cdiv(width, 16), cdiv(height, 16)) block=(16, 16)
__global__ void filter(const float *image, const float *weights, float *out, int height, int width)
{
    int x = blockIdx.x * blockDim.x + threadIdx.x, y = blockIdx.y * blockDim.y + threadIdx.y;
    if (x >= width || y >= height)
        return;
    float sum = 0;
    for (int r = y - 2; r <= y + 2; r++) {
        for (int k = 0; k < 5; k++) {
            int c = x + 2 - k;
            if (c < 0)
                c = 0;
            c = min(c, width - 1);
            sum += image[clamped(r, 0, height - 1) * width + c] * weights[(r - y + 2) * 5 + k];
        }
    }
    out[y * width + x] = sum;
}

// @kforge box
//   in     image[height][width]
//   out    out[height][width]
//   shape  height=36 width=67 radius=4
//   fixed  radius
//   launch grid=(cdiv(width * height, 128)) block=(128)
__global__ void box(const float *image, float *out, int height, int width, int radius)
{
    int i = blockIdx.x * blockDim.x + threadIdx.x;
    if (i >= width * height)
        return;
    int x = i % width, y = i / width, count = 0;
    float sum = 0;
    for (int dy = -radius; dy <= radius; dy++) {
        if (y + dy < 0 || y + dy >= height)
            continue;
        for (int dx = -radius; dx <= radius; dx++) {
            bool inside = x + dx >= 0 && x + dx < width;
            sum += inside ? image[i + dy * width + dx] : 0;
            count += inside;
        }
    }
    out[i] = sum / count;
}

#define AT(x, y, z) (((z)*ny + (y)) * nx + (x))

// @kforge cube
//   in     u[nz][ny][nx]
//   out    v[nz][ny][nx]
//   shape  nz=9 ny=19 nx=28
//   launch grid=(cdiv(nx, 8), cdiv(ny, 8), cdiv(nz, 4)) block=(8, 8, 4)
__global__ void cube(const double *u, double *v, int nx, int ny, int nz)
{
    int x = blockIdx.x * blockDim.x + threadIdx.x;
    int y = blockIdx.y * blockDim.y + threadIdx.y;
    int z = blockIdx.z * blockDim.z + threadIdx.z;
    if (x < nx && y < ny && z < nz) {
        double below = z > 0 ? u[AT(x, y, z - 1)] : 0, above = z + 1 < nz ? u[AT(x, y, z + 1)] : 0;
        v[AT(x, y, z)] = below + above + u[AT((x + 1) % nx, y, z)] + u[AT(x, max(y - 1, 0), z)];
    }
}

// @kforge taps
//   in     x[n], h[count]
//   out    y[n]
//   shape  n=700 count=40
//   launch grid=(cdiv(n, 64)) block=(64)
__global__ void taps(const float *x, const float *h, float *y, int n, int count)
{
    int i = blockIdx.x * blockDim.x + threadIdx.x;
    if (i < n) {
        y[i] = 0;
        for (int k = 0; k < count; k++)
            if (i - k >= 0)
                y[i] += h[k] * x[i - k];
    }
}
