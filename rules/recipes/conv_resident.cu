// A block stays on its multiprocessor with a tile of the filters in shared memory, and its
// warpgroups run through the pixels. They share no barrier, so while one gathers or writes, another
// keeps the tensor cores busy.
//
// @recipe
//   format    1
//   operation conv2d
//   idea      resident_operand
//   rung      3
//   arch      sm_90
//   type      f32
//   when      allows_tf32 && varied_sizes == varies_batch && tall + wide < 64 && pool <= 16
//   how       resident filters and wgmma

// tune TEAMS=3,2,4 BURST=10,5,13
// require TEAMS * (BURST + (pool > 1 ? 8 : 0)) < 44
// require tall * min(channels * cdiv(wide, 4), cdiv(channels, 4) * wide) <= 448

#include OPERATION

#include "blocks/conv2d_weights.cuh"

using Weights = ResidentWeights<LAYER_QUADS, 224 << 10, 128>;
constexpr int TILES = Weights::TILES, TILE = Weights::TILE;
constexpr int THREADS = TEAMS * TEAM, BURSTS = divide_up(PRODUCTS, BURST);

// The input for BURST products, which is on its way while those before them run.
struct Burst {
    float values[BURST][4];

    __device__ void load(const Windows &windows, int burst)
    {
#pragma unroll
        for (int i = 0; i < BURST; i++)
            windows.load(values[i], burst * BURST + i);
    }

    __device__ void multiply(float (&sums)[TILE / 2], const Weights &weights, int burst) const
    {
        unsigned rounded[BURST][4];
        wgmma_wait(); // the last burst has read these registers
#pragma unroll
        for (int i = 0; i < BURST * 4; i++) {
            rounded[i / 4][i % 4] = round_tf32(values[i / 4][i % 4]);
            pin(rounded[i / 4][i % 4]);
        }
        wgmma_fence();
#pragma unroll
        for (int i = 0; i < BURST; i++)
            if (const int product = burst * BURST + i; product < PRODUCTS)
                wgmma<float>(sums, rounded[i], weights.operand(2 * product), product > 0);
        wgmma_commit();
    }
};

__global__ void __launch_bounds__(THREADS, 1) convolve_resident(Convolution conv)
{
    const int first_filter = blockIdx.x % TILES * TILE;
    Walk walk(conv.batch, blockIdx.x / TILES, gridDim.x / TILES, TEAMS);
    Windows windows(conv, walk);
    Burst input;
    input.load(windows, 0);
    Weights &weights = aligned_shared<Weights>();
    weights.fill<THREADS / WARP>(conv, first_filter);

    float sums[TILE / 2] = {}, kept[TILE / 2] = {};
    while (!walk.done()) {
        const Walk current = walk;
        pin(sums);
#pragma unroll
        for (int burst = 0; burst < BURSTS; burst++) {
            input.multiply(sums, weights, burst);
            if (burst == BURSTS - 1) {
                walk.advance();
                windows = Windows(conv, walk);
            }
            input.load(windows, (burst + 1) % BURSTS);
        }
        wgmma_wait();
        pin(sums);
        current.take(conv, sums, kept, first_filter);
    }
}

static int convolve(const Convolution &conv, cudaStream_t stream)
{
    if (!can_walk(conv))
        return DECLINED;
    constexpr int SHARED = sizeof(Weights) + PANEL_ALIGNMENT;
    return Launch{count_blocks<Walk>(conv, TILES), THREADS, stream, SHARED}(convolve_resident,
                                                                            conv);
}
