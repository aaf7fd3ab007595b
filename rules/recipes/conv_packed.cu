// A convolution of any depth on the tensor cores. A first kernel packs the filters in the order in
// which the lanes want them; then both operands come straight through L1, with no barrier.
//
// @recipe
//   format    1
//   operation conv2d
//   idea      tensor_cores
//   rung      2
//   arch      sm_80+
//   type      f32
//   when      allows_tf32 && varied_sizes == varies_batch && tall + wide < 64 && pool <= 16
//   how       packed filters and mma

// tune WIDEST=96,64,128 TEAMS=3,4,2

#include OPERATION

#include "blocks/conv2d_walk.cuh"
#include "blocks/mma.cuh"
#include "blocks/scratch.cuh"

constexpr int THREADS = TEAMS * TEAM;
constexpr int GROUP = 16; // the filters of two mma, for which a lane loads 16 bytes
constexpr int TILES = divide_up(FILTERS, WIDEST);
constexpr int GROUPS = divide_up(divide_up(FILTERS, TILES), GROUP), TILE = GROUPS * GROUP;

// The second operand of one product.
struct Packed {
    uint4 lanes[GROUPS][WARP];
};

// A block for each product of each tile.
__global__ void __launch_bounds__(GROUPS *WARP) pack_filters(Convolution conv, Packed *packed)
{
    const int group = threadIdx.x / WARP, lane = threadIdx.x % WARP;
    const int filter = blockIdx.x / PRODUCTS * TILE + group * GROUP + lane / QUAD;
    const auto weight = [&](int quad, int half) {
        const Tap tap(blockIdx.x % PRODUCTS * 2 + quad, lane % QUAD);
        return round_tf32(tap.weight(conv, filter + half * GROUP / 2));
    };
    packed[blockIdx.x].lanes[group][lane] = {weight(0, 0), weight(1, 0), weight(0, 1),
                                             weight(1, 1)};
}

// Adds COUNT layers, from an even one on, where a product starts.
template <int COUNT>
__device__ __forceinline__ void multiply(float (&sums)[TILE / 2], const Windows &windows,
                                         const Packed *packed, int layer)
{
    packed += layer / 2 * LAYER_QUADS;
#pragma unroll
    for (int product = 0; product < divide_up(COUNT * LAYER_QUADS, 2); product++) {
        float values[4];
        windows.load(values, product, layer);
        const unsigned a[4] = {round_tf32(values[0]), round_tf32(values[1]), round_tf32(values[2]),
                               round_tf32(values[3])};
#pragma unroll
        for (int group = 0; group < GROUPS; group++) {
            const uint4 b = __ldg(&packed[product].lanes[group][threadIdx.x % WARP]);
            mma<float>(sums + 8 * group, a, b.x, b.y);
            mma<float>(sums + 8 * group + 4, a, b.z, b.w);
        }
    }
}

__global__ void __launch_bounds__(THREADS, 1)
    convolve_packed(Convolution conv, const Packed *packed)
{
    constexpr int RUN = 2 * divide_up(8, LAYER_QUADS); // layers that have enough loads to overlap
    const int tile = blockIdx.x % TILES;
    packed += size_t(tile) * PRODUCTS;
    float kept[TILE / 2] = {};
    for (Walk walk(conv.batch, blockIdx.x / TILES, gridDim.x / TILES, TEAMS); !walk.done();
         walk.advance()) {
        const Windows windows(conv, walk);
        float sums[TILE / 2] = {};
#pragma unroll 1
        for (int layer = 0; layer + RUN <= LAYERS; layer += RUN)
            multiply<RUN>(sums, windows, packed, layer);
        if constexpr (LAYERS % RUN != 0)
            multiply<LAYERS % RUN>(sums, windows, packed, LAYERS / RUN * RUN);
        walk.take(conv, sums, kept, tile * TILE);
    }
}

static int convolve(const Convolution &conv, cudaStream_t stream)
{
    if (!can_walk(conv))
        return DECLINED;
    return with_scratch<Packed>(TILES * PRODUCTS, stream, [&](Packed *packed) {
        if (int status =
                Launch{TILES * PRODUCTS, GROUPS * WARP, stream}(pack_filters, conv, packed))
            return status;
        return Launch{count_blocks<Walk>(conv, TILES), THREADS, stream}(convolve_packed, conv,
                                                                        packed);
    });
}
