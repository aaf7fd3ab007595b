// A block reads a square tile along its rows, and writes it from shared memory along its columns.
//
// @recipe
//   format    1
//   operation transpose
//   idea      turn_tiles
//   rung      1
//   arch      sm_75+
//   type      f32 f16 bf16 f64 i32 u32
//   how       square tiles in shared memory

// tune SIDE=64,32 THREADS=256,128,512
// require SIDE * SIDE >= 4 * THREADS

#include "blocks/launch.cuh"
#include "blocks/run.cuh"

// Blocks that run together are neighbours in y, so that its lines are written whole.
template <int WIDTH>
__global__ void __launch_bounds__(THREADS)
    turn_tiles(const element_t *x, element_t *y, long long rows, long long cols)
{
    constexpr int LANES = SIDE / WIDTH, STEP = THREADS / LANES, TURNS = SIDE / STEP;
    __shared__ element_t tile[SIDE][SIDE + 1]; // padded, so that a column spans the banks

    const unsigned down = divide_up(rows, SIDE), across = divide_up(cols, SIDE);
    const long long top = 1LL * (blockIdx.x % down) * SIDE;
    const long long left = 1LL * (blockIdx.x / down % across) * SIDE;
    const long long matrix = blockIdx.x / down / across * rows * cols;
    const int line = threadIdx.x / LANES, along = threadIdx.x % LANES * WIDTH;

    Run<WIDTH> runs[TURNS];
#pragma unroll
    for (int i = 0; i < TURNS; i++) {
        const long long row = top + line + i * STEP, col = left + along;
        runs[i].load_if(row < rows && col < cols, x + matrix + row * cols + col);
    }
#pragma unroll
    for (int i = 0; i < TURNS; i++)
#pragma unroll
        for (int j = 0; j < WIDTH; j++)
            tile[line + i * STEP][along + j] = runs[i].at[j];
    __syncthreads();

#pragma unroll
    for (int i = 0; i < TURNS; i++) {
        const long long col = left + line + i * STEP, row = top + along;
#pragma unroll
        for (int j = 0; j < WIDTH; j++)
            runs[i].at[j] = tile[along + j][line + i * STEP];
        runs[i].store_if(row < rows && col < cols, y + matrix + col * rows + row);
    }
}

static int transpose(const element_t *x, element_t *y, long long batches, long long rows,
                     long long cols, cudaStream_t stream)
{
    constexpr int WIDTH = smaller(4, 16 / sizeof(element_t));
    if (batches <= 0 || rows <= 0 || cols <= 0)
        return 0;
    Launch launch = {batches * divide_up(rows, SIDE) * divide_up(cols, SIDE), THREADS, stream};
    const bool aligned = rows % WIDTH == 0 && cols % WIDTH == 0;
    return launch(aligned ? turn_tiles<WIDTH> : turn_tiles<1>, x, y, rows, cols);
}
