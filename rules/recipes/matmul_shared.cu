// Tiles of the operands go through shared memory, and each thread keeps a square of sums in
// registers. The next tiles are on their way while these are multiplied.
//
// @recipe
//   format    1
//   operation matmul
//   idea      shared_tiles
//   rung      1
//   arch      sm_75+
//   type      f16 bf16 f32 f64
//   how       tiles in shared memory and sums in registers

// tune TILE=128,64 DEPTH=8,16
// require TILE * element_bytes <= 512

#include OPERATION

#include "blocks/matmul_tiling.cuh"

using BlockTiling = Tiling<TILE, TILE>;

constexpr int SIDE = 16, THREADS = SIDE * SIDE;
constexpr int OWN = TILE / SIDE; // rows and columns of a thread
constexpr int GROUP = 4;         // of those that are neighbours, and are read at once

// The padding spreads a column over the banks.
struct alignas(GROUP * sizeof(sum_t)) Slab {
    sum_t at[DEPTH][TILE + GROUP];
};

__device__ __forceinline__ int own_index(int thread, int i)
{
    return i / GROUP * GROUP * SIDE + thread * GROUP + i % GROUP;
}

// A thread's share of a slab, on its way from an operand whose lines run along k or across it.
template <bool ALONG_K> struct Fetcher {
    static constexpr int COUNT = DEPTH * TILE / THREADS;

    const element_t *matrix;
    int first, width, k;
    element_t values[COUNT];

    static __device__ int across(int i)
    {
        return ALONG_K ? (i * THREADS + threadIdx.x) / DEPTH : (i * THREADS + threadIdx.x) % TILE;
    }

    static __device__ int deep(int i)
    {
        return ALONG_K ? (i * THREADS + threadIdx.x) % DEPTH : (i * THREADS + threadIdx.x) / TILE;
    }

    __device__ void fetch(int depth)
    {
#pragma unroll
        for (int i = 0; i < COUNT; i++) {
            const int x = first + across(i), z = depth + deep(i);
            const long long index = ALONG_K ? (long long)x * k + z : (long long)z * width + x;
            values[i] = x < width && z < k ? matrix[index] : element_t(0.0f);
        }
    }

    __device__ void put(Slab &slab) const
    {
#pragma unroll
        for (int i = 0; i < COUNT; i++)
            slab.at[deep(i)][across(i)] = sum_t(values[i]);
    }
};

__global__ void __launch_bounds__(THREADS, 2) multiply_tile(Product product, BlockTiling tiling)
{
    __shared__ Slab a_slabs[2], b_slabs[2];
    const Place tile = tiling.corner(blockIdx.x);
    const long long lines_before = (long long)tile.batch * product.k;
    Fetcher<!TRANSPOSE_A> a = {product.a + lines_before * product.m, tile.row, product.m,
                               product.k};
    Fetcher<TRANSPOSE_B> b = {product.b + lines_before * product.n, tile.col, product.n, product.k};
    const int y = threadIdx.x / SIDE, x = threadIdx.x % SIDE;

    sum_t sums[OWN][OWN] = {};
    a.fetch(0);
    b.fetch(0);
    for (int depth = 0, turn = 0; depth < product.k; depth += DEPTH, turn ^= 1) {
        a.put(a_slabs[turn]);
        b.put(b_slabs[turn]);
        __syncthreads(); // these slabs are whole, and nobody still reads the other two
        a.fetch(depth + DEPTH);
        b.fetch(depth + DEPTH);
#pragma unroll
        for (int z = 0; z < DEPTH; z++)
#pragma unroll
            for (int i = 0; i < OWN * OWN; i++)
                sums[i / OWN][i % OWN] += a_slabs[turn].at[z][own_index(y, i / OWN)] *
                                          b_slabs[turn].at[z][own_index(x, i % OWN)];
    }

#pragma unroll
    for (int i = 0; i < OWN * OWN; i++) {
        const Place place = tile.moved(own_index(y, i / OWN), own_index(x, i % OWN));
        product.store(product.result(sums[i / OWN][i % OWN], place), place);
    }
}

static int multiply(const Product &product, cudaStream_t stream)
{
    const BlockTiling tiling(product);
    return Launch{tiling.count, THREADS, stream}(multiply_tile, product, tiling);
}
