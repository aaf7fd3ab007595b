// Attention without a matrix of scores. Each warp keeps 16 queries and their sums in registers, and
// tiles of keys and values pass through a ring in shared memory.
//
// @recipe
//   format    1
//   operation attention
//   idea      online_softmax
//   rung      1
//   arch      sm_80+
//   type      f16 bf16
//   how       an online softmax between mma products

// tune WARPS=4,8 KEYS=64,128 STAGES=2,1
// require (16 * WARPS + 2 * STAGES * KEYS) * cdiv(width, 64) * 128 + 1024 <= shared_limit

#include OPERATION

#include "blocks/async_copy.cuh"
#include "blocks/mma.cuh"

constexpr int THREADS = WARPS * WARP, QUERIES = WARPS * WARP_ROWS;

struct Shared {
    Tile<QUERIES> queries; // and in the end the results
    Tile<KEYS> keys[STAGES], values[STAGES];
};

template <int ROWS>
__device__ __forceinline__ void fetch(Tile<ROWS> &tile, const Attention &call,
                                      const element_t *array, int head, int first_row, int length)
{
    const int chunk = threadIdx.x % ROW_CHUNKS;
    const element_t *from = array + call.offset(head, first_row, length) + chunk * CHUNK;
#pragma unroll
    for (int pass = 0; pass < ROWS * ROW_CHUNKS / THREADS; pass++) {
        const int row = pass * (THREADS / ROW_CHUNKS) + threadIdx.x / ROW_CHUNKS;
        const bool inside = first_row + row < length && chunk * CHUNK < MOST_WIDTH;
        copy_async_or_zero(inside, tile.at(row, chunk),
                           inside ? from + row * call.row_stride() : array);
    }
}

__device__ __forceinline__ void score(float (&scores)[KEYS / 2], const Operand<WIDTH> &queries,
                                      Tile<KEYS> &keys)
{
    const int lane = threadIdx.x % WARP;
#pragma unroll
    for (int step = 0; step < WIDTH / DEPTH; step++)
#pragma unroll
        for (int key = 0; key < KEYS; key += 16) {
            unsigned b[4];
            load_matrices(b, keys.at(key + lane / 16 * 8 + lane % 8, 2 * step + lane / 8 % 2));
            mma<element_t>(scores + key / 2, queries.steps[step], b[0], b[1]);
            mma<element_t>(scores + key / 2 + 4, queries.steps[step], b[2], b[3]);
        }
}

__device__ __forceinline__ void add_values(float (&sums)[WIDTH / 2], const Operand<KEYS> &weights,
                                           Tile<KEYS> &values)
{
    const int lane = threadIdx.x % WARP;
#pragma unroll
    for (int step = 0; step < KEYS / DEPTH; step++)
#pragma unroll
        for (int chunk = 0; chunk < ROW_CHUNKS; chunk += 2) {
            unsigned b[4];
            load_matrices<true>(b, values.at(step * DEPTH + lane % 16, chunk + lane / 16));
            mma<element_t>(sums + 4 * chunk, weights.steps[step], b[0], b[1]);
            mma<element_t>(sums + 4 * chunk + 4, weights.steps[step], b[2], b[3]);
        }
}

__global__ void __launch_bounds__(THREADS) attend_in_tiles(Attention call, int head_blocks)
{
    // Late queries start first, since under a causal mask they take longest.
    Shared &shared = aligned_shared<Shared>();
    const int head = blockIdx.x / head_blocks, own_row = threadIdx.x / WARP * WARP_ROWS;
    const int first_query = (head_blocks - 1 - blockIdx.x % head_blocks) * QUERIES;
    const int tiles = divide_up(call.keys_seen_by(first_query + QUERIES - 1), KEYS);
    const auto fetch_tile = [&](int tile) {
        if (tile < tiles) {
            fetch(shared.keys[tile % STAGES], call, call.k, head, tile * KEYS, call.keys);
            fetch(shared.values[tile % STAGES], call, call.v, head, tile * KEYS, call.keys);
        }
        await_copies<STAGES - 1>();
        __syncthreads(); // all but the last STAGES - 1 tiles are there
    };

    fetch(shared.queries, call, call.q, head, first_query, call.queries);
    for (int tile = 0; tile < STAGES; tile++)
        fetch_tile(tile);
    Operand<WIDTH> queries;
    queries.load(shared.queries, own_row);

    Strip strip = {head, first_query + own_row};
    float sums[WIDTH / 2] = {};
    for (int tile = 0; tile < tiles; tile++) {
        float scores[KEYS / 2] = {};
        score(scores, queries, shared.keys[tile % STAGES]);
        strip.weigh(call, scores, tile * KEYS);
        strip.softmax.rescale(sums);

        Operand<KEYS> weights;
        weights.round(scores);
        add_values(sums, weights, shared.values[tile % STAGES]);
        __syncthreads(); // the stage is free
        fetch_tile(tile + STAGES);
    }
    strip.stage(sums, shared.queries, own_row);
    strip.store(call, shared.queries, own_row);
}

static int attend(const Attention &call, cudaStream_t stream)
{
    const int head_blocks = divide_up(call.queries, QUERIES);
    Launch launch = {call.batches * call.heads * head_blocks, THREADS, stream,
                     sizeof(Shared) + PANEL_ALIGNMENT};
    return launch(attend_in_tiles, call, head_blocks);
}
