// Tiles of the operands go through a ring of stages in shared memory, which asynchronous copies
// fill some steps ahead. Each warp multiplies its part of a tile on the tensor cores.
//
// @recipe
//   format    1
//   operation matmul
//   idea      tensor_cores
//   rung      2
//   arch      sm_80+
//   type      f16 bf16 f32
//   how       mma.sync on tiles that cp.async brings

// tune TILE_M=128,64 TILE_N=128,64,256 WARP_N=64,32 STAGES=3,2,4
// require (TILE_M + TILE_N) * 128 * STAGES + 1024 <= shared_limit
// require WARP_N * element_bytes <= 128 && TILE_M * TILE_N <= 8 * 64 * WARP_N

#include OPERATION

#include "blocks/async_copy.cuh"
#include "blocks/matmul_operands.cuh"
#include "blocks/matmul_strip.cuh"
#include "blocks/matmul_tiling.cuh"
#include "blocks/matrices.cuh"
#include "blocks/mma.cuh"

using TileStage = Stage<TILE_M, TILE_N>;
using BlockTiling = Tiling<TILE_M, TILE_N>;

constexpr int WARP_M = 64, STRIPS = WARP_M / STRIP_ROWS;
constexpr int WARPS_ACROSS = TILE_N / WARP_N;
constexpr int THREADS = WARP * WARPS_ACROSS * (TILE_M / WARP_M);

using Sums = float[STRIPS][WARP_N / 2];

template <bool ALONG_K, int COUNT>
__device__ __forceinline__ void copy_panels(Panel (&panels)[COUNT], Operand operand, int first,
                                            int depth, int plane)
{
    constexpr int CHUNKS = LINE / CHUNK, LINES_AT_ONCE = THREADS / CHUNKS;
    const part_t *start = operand.start + (long long)plane * operand.lines * operand.pitch;
    const int chunk = threadIdx.x % CHUNKS;
#pragma unroll
    for (int i = 0; i < COUNT * LINE; i += LINES_AT_ONCE) {
        const int panel = i / LINE, own_line = i % LINE + threadIdx.x / CHUNKS;
        const int across = first + panel * LINE;
        const int line = (ALONG_K ? across : depth) + own_line;
        const int offset = (ALONG_K ? depth : across) + chunk * CHUNK;
        copy_async_or_zero(line < operand.lines && offset < operand.pitch,
                           panels[panel].bytes + swizzled(own_line, chunk),
                           start + (long long)line * operand.pitch + offset);
    }
}

// 16 rows or columns by 16 of depth. mma wants the quarters of `b` deep first, and of `a` across.
template <bool ALONG_K, bool DEEP_FIRST>
__device__ __forceinline__ void load_square(unsigned (&to)[4], const Panel *panels, int first,
                                            int depth)
{
    const int lane = threadIdx.x % WARP;
    const int fast = lane / 8 % 2 * 8, slow = lane / 16 * 8;
    const int across = first % LINE + (DEEP_FIRST ? slow : fast);
    const int deep = depth + (DEEP_FIRST ? fast : slow);
    const int offset = ALONG_K ? swizzled(across + lane % 8, deep / CHUNK)
                               : swizzled(deep + lane % 8, across / CHUNK);
    load_matrices<!ALONG_K>(to, panels[first / LINE].bytes + offset);
}

__device__ __forceinline__ void multiply_stage(Sums &sums, const TileStage &stage, int row, int col)
{
#pragma unroll
    for (int slice = 0; slice < SLICES; slice++) {
        unsigned a[STRIPS][4], b[WARP_N / 16][4];
#pragma unroll
        for (int i = 0; i < STRIPS; i++)
            load_square<A_ALONG_K, false>(a[i], stage.a, row + 16 * i, slice * SLICE);
#pragma unroll
        for (int j = 0; j < WARP_N / 16; j++)
            load_square<B_ALONG_K, true>(b[j], stage.b, col + 16 * j, slice * SLICE);
#pragma unroll
        for (int i = 0; i < STRIPS; i++)
#pragma unroll
            for (int j = 0; j < WARP_N / 8; j++) {
                const unsigned *pair = &b[j / 2][j % 2 * 2];
                if (slice < HEAD_SLICES)
                    mma<float>(&sums[i][4 * j], a[i], pair[0], pair[1]);
                else
                    mma<part_t>(&sums[i][4 * j], a[i], pair[0], pair[1]);
            }
    }
}

__device__ __forceinline__ void add_stage(Sums &sums, const TileStage &stage, int row, int col)
{
    if constexpr (SPLIT) {
        Sums run = {};
        multiply_stage(run, stage, row, col);
#pragma unroll
        for (int i = 0; i < STRIPS; i++)
            add_run(sums[i], run[i]);
    } else {
        multiply_stage(sums, stage, row, col);
    }
}

__global__ void __launch_bounds__(THREADS)
    multiply_tile(Product product, BlockTiling tiling, Operand a, Operand b)
{
    auto &stages = aligned_shared<TileStage[STAGES]>();
    const Place tile = tiling.corner(blockIdx.x);
    const int steps = steps_for(product.k), warp = threadIdx.x / WARP;
    const int row = warp / WARPS_ACROSS * WARP_M, col = warp % WARPS_ACROSS * WARP_N;

    Sums sums = {};
    for (int step = 1 - STAGES; step < steps; step++) {
        await_copies<STAGES - 2>();
        __syncthreads(); // this step's stage has arrived, and nobody still reads the last one

        const int ahead = step + STAGES - 1;
        if (ahead < steps) {
            TileStage &stage = stages[ahead % STAGES];
            copy_panels<A_ALONG_K>(stage.a, a, tile.row, ahead * LINE, tile.batch);
            copy_panels<B_ALONG_K>(stage.b, b, tile.col, ahead * LINE, tile.batch);
        }
        if (step >= 0)
            add_stage(sums, stages[step % STAGES], row, col);
    }

#pragma unroll
    for (int i = 0; i < STRIPS; i++) {
        const Place strip = tile.moved(row + i * STRIP_ROWS, col);
        finish_strip(product, sums[i], strip);
        store_strip(product, sums[i], strip);
    }
}

static int multiply(const Product &product, cudaStream_t stream)
{
    const BlockTiling tiling(product);
    Launch launch = {tiling.count, THREADS, stream, STAGES * sizeof(TileStage) + PANEL_ALIGNMENT};
    return with_operands(product, stream, [&](Operand a, Operand b) {
        return launch(multiply_tile, product, tiling, a, b);
    });
}
