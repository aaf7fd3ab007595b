// Kernels in which each thread has a long loop of its own.
#include <math.h>

// @kforge product
//   in     a[m][k], b[k][n]
//   inout  c[m][n]
//   shape  m=22 n=36 k=40 alpha=0.5
//   launch grid=(cdiv(m, 16), cdiv(n, 16)) block=(16, 16)
__global__ void product(const float *a, const float *b, float *c, int m, int n, int k, float alpha)
{
    int i = blockIdx.x * blockDim.x + threadIdx.x, j = blockIdx.y * blockDim.y + threadIdx.y;
    int p;
    if (i < m && j < n) {
        c[i * n + j] *= 2;
        for (p = 0; p < k; p++)
            c[i * n + j] += alpha * a[i * k + p] * b[p * n + j];
    }
}

__global__ void times_rows(const float *a, const float *x, float *t, int rows, int cols)
{
    int i = blockIdx.x * blockDim.x + threadIdx.x;
    if (i < rows) {
        t[i] = 1;
        for (int j = 0; j < cols; j++)
            t[i] = t[i] + a[i * cols + j] * x[j];
    }
}

__global__ void times_columns(const float *a, const float *t, float *y, int rows, int cols)
{
    int j = blockIdx.x * blockDim.x + threadIdx.x;
    if (j < cols)
        for (int i = 0; i < rows; i++)
            y[j] += a[i * cols + j] * t[i];
}

// @kforge there_and_back
//   in    a[rows][cols], x[cols]
//   inout y[cols]
//   shape rows=35 cols=268
void there_and_back(const float *a, const float *x, float *y, int rows, int cols)
{
    float *t;
    cudaMalloc((void **)&t, rows * sizeof(float));
    times_rows<<<(rows + 31) / 32, 32>>>(a, x, t, rows, cols);
    times_columns<<<(cols + 31) / 32, 32>>>(a, t, y, rows, cols);
    cudaFree(t);
}

// @kforge normalize
//   in     x[rows][cols]
//   out    y[rows][cols], peaks[rows]
//   shape  rows=11 cols=300
//   launch grid=(1) block=(32)
__global__ void normalize(const float *x, float *y, float *peaks, int rows, int cols)
{
    int row = threadIdx.x, c;
    float peak = -INFINITY, sum = 0, value;
    if (row >= rows)
        return;
    const float *in = x + row * cols;
    float *out = y + row * cols;
    for (c = 0; c < cols; c++)
        if (in[c] > peak)
            peak = in[c];
    for (c = 0; c < cols; c++) {
        value = expf(in[c] - peak);
        out[c] = value;
        sum += value;
    }
    for (c = 0; c < cols; c++)
        out[c] /= sum;
    peaks[row] = peak;
}

// @kforge ragged
//   in     lengths[rows] range 0..cols, x[rows][cols]
//   out    lows[rows], counts[rows]
//   shape  rows=19 cols=100
//   shape  rows=3 cols=5
//   vary   rows=1..30 cols=1..100
//   launch grid=(cdiv(rows, 32)) block=(32)
__global__ void ragged(const int *lengths, const float *x, float *lows, int *counts, int rows,
                       int cols)
{
    int row = blockIdx.x * blockDim.x + threadIdx.x;
    if (row < rows) {
        float low = 5;
        int count = 7;
        for (int c = 0; c < lengths[row]; c++) {
            low = fminf(low, x[row * cols + c]);
            if (x[row * cols + c] > 0)
                count++;
        }
        lows[row] = low;
        counts[row] = count;
    }
}

// @kforge pairs
//   in     p[n][3]
//   out    force[n][3]
//   shape  n=132
//   launch grid=(cdiv(n, 64)) block=(64)
__global__ void pairs(const float *p, float *force, int n)
{
    int i = blockIdx.x * blockDim.x + threadIdx.x;
    if (i >= n)
        return;
    float fx = 0, fy = 0, fz = 0;
    for (int j = 0; j < n; j++) {
        if (j == i)
            continue;
        float dx = p[3 * j] - p[3 * i], dy = p[3 * j + 1] - p[3 * i + 1];
        float dz = p[3 * j + 2] - p[3 * i + 2];
        float pull = powf(dx * dx + dy * dy + dz * dz + 1, -1.5f);
        fx += pull * dx;
        fy += pull * dy;
        fz -= pull * dz;
    }
    force[3 * i] = fx;
    force[3 * i + 1] = fy;
    force[3 * i + 2] = fz;
}

// @kforge nearest
//   in     points[n][width], centres[count][width]
//   out    choice[n]
//   shape  n=50 count=6 width=64
//   launch grid=(cdiv(n, 32)) block=(32)
__global__ void nearest(const float *points, const float *centres, int *choice, int n, int count,
                        int width)
{
    int i = blockIdx.x * blockDim.x + threadIdx.x;
    if (i >= n)
        return;
    float least = INFINITY;
    int best = -1;
    for (int c = 0; c < count; c++) {
        float distance = 0;
        for (int d = 0; d < width; d++) {
            float gap = points[i * width + d] - centres[c * width + d];
            distance += gap * gap;
        }
        if (distance < least) {
            least = distance;
            best = c;
        }
    }
    choice[i] = best;
}

// Each turn needs the one before.
//
// @kforge running
//   in     x[rows][cols]
//   out    y[rows][cols]
//   shape  rows=13 cols=64
//   launch grid=(1) block=(rows)
__global__ void running(const float *x, float *y, int rows, int cols)
{
    float sum = 0;
    for (int c = 0; c < cols; c++) {
        sum += x[threadIdx.x * cols + c];
        y[threadIdx.x * cols + c] = sum;
    }
}

// The same, through memory.
//
// @kforge recurrence
//   inout  x[rows][cols]
//   shape  rows=13 cols=65
//   launch grid=(1) block=(rows)
__global__ void recurrence(float *x, int rows, int cols)
{
    for (int c = 1; c < cols; c++)
        x[threadIdx.x * cols + c] += 0.5f * x[threadIdx.x * cols + c - 1];
}

// @kforge first_above
//   in     x[rows][cols]
//   out    at[rows]
//   shape  rows=70 cols=40
//   launch grid=(cdiv(rows, 32)) block=(32)
__global__ void first_above(const float *x, int *at, int rows, int cols)
{
    int row = blockIdx.x * blockDim.x + threadIdx.x;
    if (row >= rows)
        return;
    for (int c = 0; c < cols; c++) {
        if (x[row * cols + c] > 0.95f) {
            at[row] = c;
            return;
        }
    }
}

// Its values are few, so there are ties.
//
// @kforge first_peak
//   in     x[rows][cols] range 0..20
//   out    at[rows], low_at[rows]
//   shape  rows=21 cols=96
//   launch grid=(cdiv(rows, 32)) block=(32)
__global__ void first_peak(const int *x, int *at, int *low_at, int rows, int cols)
{
    int row = blockIdx.x * blockDim.x + threadIdx.x;
    if (row >= rows)
        return;
    int peak = x[row * cols], where = 0, low = 0, low_where = -1;
    for (int c = 0; c < cols; c++) {
        int value = x[row * cols + c];
        if (value > peak) {
            peak = value;
            where = c;
        }
        if (low > value - row % 3) {
            low_where = c;
            low = value - row % 3;
        }
    }
    at[row] = where;
    low_at[row] = low_where;
}

// The grid is as wide as a row, so each thread has a column to itself.
// @kforge down_columns
//   in     x[rows][cols]
//   out    y[rows][cols]
//   shape  rows=40 cols=64
//   launch grid=(cols / 32) block=(32)
__global__ void down_columns(const float *x, float *y, int rows, int cols)
{
    for (int i = blockIdx.x * blockDim.x + threadIdx.x; i < rows * cols; i += cols)
        y[i] = x[i] + (i >= cols ? y[i - cols] : 0);
}

// @kforge last_in_column
//   in     x[rows][cols]
//   inout  y[cols]
//   shape  rows=40 cols=64
//   launch grid=(cols / 32) block=(32)
__global__ void last_in_column(const float *x, float *y, int rows, int cols)
{
    for (int i = blockIdx.x * blockDim.x + threadIdx.x; i < rows * cols; i += cols)
        if (x[i] > 0)
            y[i % cols] = x[i];
}

// @kforge last_wins
//   in     x[n], places[n] range 0..63
//   inout  y[64]
//   shape  n=700
//   launch grid=(1) block=(1)
__global__ void last_wins(const float *x, const int *places, float *y, int n)
{
    for (int i = threadIdx.x; i < n; i += blockDim.x)
        y[places[i]] = x[i];
}

// @kforge rescale
//   in     x[rows][cols]
//   out    y[rows][cols]
//   inout  scales[rows]
//   shape  rows=9 cols=96 adapts=1
//   shape  rows=9 cols=96 adapts=0
//   launch grid=(cdiv(rows, 32)) block=(32)
__global__ void rescale(const float *x, float *y, float *scales, int rows, int cols, int adapts)
{
    int i = blockIdx.x * blockDim.x + threadIdx.x;
    if (i >= rows)
        return;
    float scale = scales[i], most = 1;
    for (int j = 0; j < cols; j++)
        y[i * cols + j] = x[i * cols + j] * scale;
    if (adapts)
        for (int j = 0; j < cols; j++)
            most = fmaxf(most, x[i * cols + j]);
    scales[i] = most;
}

// @kforge compound
//   in     x[rows][cols]
//   inout  y[rows]
//   shape  rows=40 cols=64
//   launch grid=(cdiv(rows, 32)) block=(32)
__global__ void compound(const float *x, float *y, int rows, int cols)
{
    int i = blockIdx.x * blockDim.x + threadIdx.x;
    if (i >= rows)
        return;
    const float &balance = y[i];
    for (int j = 0; j < cols; j++)
        y[i] += x[i * cols + j] + balance / 100;
}

struct Halves {
    float parts[2];
};

__device__ Halves no_halves()
{
    Halves none = {{0, 0}};
    return none;
}

// @kforge alternate
//   in     x[rows][cols]
//   out    y[rows]
//   shape  rows=96 cols=64
//   launch grid=(cdiv(rows, 32)) block=(32)
__global__ void alternate(const float *x, float *y, int rows, int cols)
{
    int i = blockIdx.x * blockDim.x + threadIdx.x;
    if (i >= rows)
        return;
    Halves sums = no_halves();
    for (int j = 0; j < cols; j++)
        sums.parts[j % 2] += x[i * cols + j];
    y[i] = sums.parts[0] - sums.parts[1];
}
