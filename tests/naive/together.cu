// Kernels whose threads meet: in atomics, which leave them free, or in ways that do not.

// @kforge levels
//   in     pixels[n] range 0..49
//   inout  counts[50] range 0..9
//   shape  n=9001
//   launch grid=(cdiv(n, 256)) block=(256)
__global__ void levels(const unsigned char *pixels, unsigned *counts, int n)
{
    int i = blockIdx.x * blockDim.x + threadIdx.x;
    if (i < n)
        atomicAdd(&counts[pixels[i]], 1);
}

// @kforge dot
//   in     x[n] range 0..1, y[n] range 0..1
//   inout  total[1]
//   shape  n=3002
//   launch grid=(cdiv(n, 256)) block=(256)
__global__ void dot(const float *x, const float *y, float *total, int n)
{
    int i = blockIdx.x * blockDim.x + threadIdx.x;
    if (i < n)
        atomicAdd(total, x[i] * y[i]);
}

// @kforge block_sums
//   in     x[rows][cols]
//   out    sums[rows]
//   shape  rows=5 cols=5000
//   launch grid=(rows) block=(64)
__global__ void block_sums(const float *x, float *sums, int rows, int cols)
{
    __shared__ float parts[64];
    float own = 0;
    for (int c = threadIdx.x; c < cols; c += blockDim.x)
        own += x[blockIdx.x * cols + c];
    parts[threadIdx.x] = own;
    for (int half = blockDim.x / 2; half; half /= 2) {
        __syncthreads();
        if (threadIdx.x < half)
            parts[threadIdx.x] += parts[threadIdx.x + half];
    }
    if (threadIdx.x == 0)
        sums[blockIdx.x] = parts[0];
}

__device__ float from_neighbour(float value)
{
    return __shfl_xor_sync(~0U, value, 1);
}

// @kforge exchange
//   in     x[n]
//   out    y[n]
//   shape  n=256
//   launch grid=(n / 64) block=(64)
__global__ void exchange(const float *x, float *y, int n)
{
    int i = blockIdx.x * blockDim.x + threadIdx.x;
    y[i] = 2 * from_neighbour(x[i]);
}

__device__ void find_own(int &index)
{
    index = blockIdx.x * blockDim.x + threadIdx.x;
}

// @kforge asks_a_helper
//   in     x[n]
//   out    y[n]
//   shape  n=250
//   launch grid=(cdiv(n, 64)) block=(64)
__global__ void asks_a_helper(const float *x, float *y, int n)
{
    int i;
    find_own(i);
    if (i < n)
        y[i] = 2 * x[i];
}

__global__ void add_shifted(const float *x, float *y, int n)
{
    int i = blockIdx.x * blockDim.x + threadIdx.x;
    if (i < n)
        for (int k = 0; k < 40; k++)
            y[i] += 0.01f * x[i];
}

// The kernel gets one buffer twice.
//
// @kforge overlapping
//   inout y[n]
//   shape n=200
void overlapping(float *y, int n)
{
    add_shifted<<<(n + 63) / 64, 64>>>(y, y, n);
}

struct View {
    const float *data;
    int count;
};

__global__ void double_often(View view, float *y)
{
    int i = blockIdx.x * blockDim.x + threadIdx.x;
    if (i < view.count)
        for (int k = 0; k < 3; k++)
            y[i] += view.data[i];
}

// The same, where a struct hides it.
//
// @kforge hidden_overlap
//   inout y[n]
//   shape n=200
void hidden_overlap(float *y, int n)
{
    View view = {y, n};
    double_often<<<(n + 63) / 64, 64>>>(view, y);
}
