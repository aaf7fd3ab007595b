#pragma once
#include "blocks/launch.cuh"
#include "blocks/matrices.cuh"
#include "blocks/online_softmax.cuh"
#include "blocks/swizzle.cuh"

constexpr int CHUNK = CHUNK_BYTES / sizeof(element_t), LINE = LINE_BYTES / sizeof(element_t);
constexpr int PANELS = divide_up(MOST_WIDTH, LINE);
constexpr int WIDTH = PANELS * LINE; // a narrower head is filled up with zeros
constexpr int DEPTH = 16;            // of one product on the tensor cores
constexpr int ROW_CHUNKS = WIDTH / CHUNK;

// One call. A "head" counts through all batches.
struct Attention {
    const element_t *q, *k, *v;
    element_t *o;
    int batches, heads, queries, keys;
    float rate; // the scale of the scores, for powers of 2

    __host__ __device__ long long row_stride() const
    {
        return HEADS_INSIDE ? (long long)heads * MOST_WIDTH : MOST_WIDTH;
    }

    __device__ int batch_of(int head) const
    {
        return HEADS_INSIDE ? head / heads : head;
    }

    __device__ int place_of(int head) const
    {
        return HEADS_INSIDE ? head % heads : 0;
    }

    // Where a row starts, in an array whose heads have `length` rows.
    __device__ long long offset(int head, int row, int length) const
    {
        return ((long long)batch_of(head) * length + row) * row_stride() +
               place_of(head) * MOST_WIDTH;
    }

    __device__ int keys_seen_by(int query) const
    {
        return CAUSAL ? min(query + 1, keys) : keys;
    }
};

// Rows of queries, keys, values or results in shared memory.
template <int ROWS> struct alignas(PANEL_ALIGNMENT) Tile {
    unsigned char panels[PANELS][ROWS * LINE_BYTES];

    __device__ unsigned char *at(int row, int chunk)
    {
        return panels[chunk / (LINE / CHUNK)] + swizzled(row, chunk % (LINE / CHUNK));
    }
};

// 16 rows in a warp's registers, as the left operand of products.
template <int COLUMNS> struct Operand {
    unsigned steps[COLUMNS / DEPTH][4];

    template <int ROWS> __device__ __forceinline__ void load(Tile<ROWS> &tile, int first_row)
    {
        const int lane = threadIdx.x % WARP;
#pragma unroll
        for (int step = 0; step < COLUMNS / DEPTH; step++)
            load_matrices(steps[step], tile.at(first_row + lane % 16, 2 * step + lane / 16));
    }

    // A product leaves its result in the very lanes that need it for the next.
    __device__ __forceinline__ void round(const float (&values)[COLUMNS / 2])
    {
#pragma unroll
        for (int i = 0; i < COLUMNS / 4; i++)
            steps[i / 4][i % 4] = round_pair<element_t>(values[2 * i], values[2 * i + 1]);
    }
};

// 16 queries of one head, which a warp works on.
struct Strip {
    int head, first_query;
    OnlineSoftmax softmax;

    // Turns the scores of the keys from `first_key` on into weights.
    template <int COUNT>
    __device__ __forceinline__ void weigh(const Attention &call, float (&scores)[COUNT],
                                          int first_key)
    {
        if (first_key + 2 * COUNT > call.keys_seen_by(first_query)) {
            const int own_key = first_key + threadIdx.x % ROW_LANES * 2;
            const int seen[2] = {call.keys_seen_by(first_query + row_of(0)) - own_key,
                                 call.keys_seen_by(first_query + row_of(2)) - own_key};
#pragma unroll
            for (int i = 0; i < COUNT; i++)
                if (column_of(i) >= seen[half_of(i)])
                    scores[i] = -INFINITY;
        }
        softmax.weigh(scores, call.rate);
    }

    // The results pass through 16 rows of `staging`, so that they can be stored in whole lines.
    template <int ROWS>
    __device__ __forceinline__ void stage(const float (&sums)[WIDTH / 2], Tile<ROWS> &staging,
                                          int first_row) const
    {
        const float factor[2] = {softmax.normalizer(0), softmax.normalizer(1)};
        __syncwarp();
#pragma unroll
        for (int i = 0; i < WIDTH / 2; i += 2) {
            unsigned char *chunk =
                staging.at(first_row + row_of(0), i / 4) + half_of(i) * 8 * LINE_BYTES;
            reinterpret_cast<unsigned *>(chunk)[threadIdx.x % ROW_LANES] = round_pair<element_t>(
                sums[i] * factor[half_of(i)], sums[i + 1] * factor[half_of(i)]);
        }
        __syncwarp();
    }

    template <int ROWS>
    __device__ __forceinline__ void store(const Attention &call, Tile<ROWS> &staging,
                                          int first_row) const
    {
        const int lane = threadIdx.x % WARP, chunk = lane % ROW_CHUNKS;
        element_t *to = call.o + call.offset(head, first_query, call.queries) + chunk * CHUNK;
#pragma unroll
        for (int pass = 0; pass < WARP_ROWS * ROW_CHUNKS / WARP; pass++) {
            const int row = pass * (WARP / ROW_CHUNKS) + lane / ROW_CHUNKS;
            const uint4 bytes = *reinterpret_cast<uint4 *>(staging.at(first_row + row, chunk));
            if (first_query + row < call.queries && chunk * CHUNK < MOST_WIDTH)
                *reinterpret_cast<uint4 *>(to + row * call.row_stride()) = bytes;
        }
    }
};

// The recipe's part.
static int attend(const Attention &call, cudaStream_t stream);

static int attention(const element_t *q, const element_t *k, const element_t *v, element_t *o,
                     long long batches, long long heads, long long queries, long long keys,
                     float scale, cudaStream_t stream)
{
    constexpr long long MOST_ROWS = INT_MAX / 2; // so that rows and tiles can be counted in ints
    const float rate = (OWN_SCALE ? scale : 1 / sqrt(double(MOST_WIDTH))) * M_LOG2E;
    if (batches <= 0 || heads <= 0 || queries <= 0)
        return 0;
    // Masks and maxima rely on the scale's sign.
    if (!(rate >= FLT_MIN && rate <= FLT_MAX) || keys <= 0 || keys > MOST_ROWS ||
        batches * heads * queries > MOST_ROWS)
        return DECLINED;
    return attend({q, k, v, o, int(batches), int(heads), int(queries), int(keys), rate}, stream);
}
