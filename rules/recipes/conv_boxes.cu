// For large filters over few channels. A block stays on its multiprocessor with a tile of the
// filters in shared memory. Each warp goes down a strip of an image, two rows at a time, and has
// the copy engine fetch the box of input under them, padding included. The two rows overlap, so
// most of what a lane reads from the box feeds two products.
//
// @recipe
//   format    1
//   operation conv2d
//   idea      stream_boxes
//   rung      3
//   arch      sm_90
//   type      f32
//   when      allows_tf32 && varied_sizes == varies_batch && width % 4 == 0 && pool <= 16
//   how       resident filters, and boxes from the copy engine

// tune BURST=4,6,8
// require channels * cdiv(wide, 4) < cdiv(channels, 4) * wide && stride * cdiv(wide, 4) % 2 == 0
// require tall + stride <= 32 && 15 * stride + wide <= 128
// require (tall+stride) * (15*stride+wide+8) + 8 * channels * (tall*cdiv(wide,4)+1) < 3500

#include OPERATION

#include "blocks/conv2d_weights.cuh"
#include "blocks/pipeline.cuh"
#include "blocks/tensor_copy.cuh"

constexpr int TEAMS = 2, WARPS = TEAMS * TEAM_WARPS, THREADS = TEAMS * TEAM, STAGES = 2;
constexpr int HEAD_START = 1; // a named barrier
static_assert(ALONG_ROW, "a layer is one channel, so a box is flat");

// A box starts at a multiple of 16 bytes, up to three columns before its first window.
constexpr int BOX_ROWS = TALL + STRIDE;
constexpr int BOX_COLS = divide_up((StripWalk::PIXELS - 1) * STRIDE + WIDE + 3, 4) * 4;

// A layer takes whole products, and the lower row's first one starts LOWER quads into the box.
constexpr int PITCH = divide_up(LAYER_QUADS, 2) * 2, LOWER = STRIDE * ROW_QUADS;
static_assert(LOWER % 2 == 0, "both rows pair the same quads");

struct alignas(128) Box {
    float values[BOX_ROWS * BOX_COLS];
};

// The last `require` leaves room for the narrowest tile. A pool takes a third set of registers.
constexpr int ROOM = (225 << 10) - sizeof(Box[WARPS][STAGES]);
using Weights = ResidentWeights<PITCH, ROOM, (POOL > 1 ? 96 : 128)>;
constexpr int TILES = Weights::TILES, TILE = Weights::TILE;

struct Shared {
    Weights weights;
    Box boxes[WARPS][STAGES];
    Mbarrier arrived[WARPS][STAGES];
};

// A step starts at the walk's row, and takes the next as well if that lies just below it.
struct Step {
    StripWalk upper, lower;

    __device__ explicit Step(const StripWalk &walk) : upper(walk), lower(walk)
    {
        lower.advance();
    }

    __device__ bool has_lower() const
    {
        return !lower.done() && lower.first_pixel().row == upper.first_pixel().row + 1;
    }

    __device__ Step next() const
    {
        return Step(has_lower() ? Step(lower).lower : lower);
    }

    __device__ int left() const
    {
        return upper.first_pixel().col * STRIDE - PAD;
    }
};

// A warp's ring of boxes, one for each channel of each step, which it keeps full by itself.
struct Ring {
    Box *boxes;
    Mbarrier *arrived;
    const CUtensorMap &input;
    Step wanted;
    int channel = 0;
    Turn<STAGES> turn = {};

    __device__ void start()
    {
        if (threadIdx.x % WARP == 0)
            for (int stage = 0; stage < STAGES; stage++)
                arrived[stage].init(1);
        publish_shared();
        for (int stage = 0; stage < STAGES; stage++)
            fetch(stage);
    }

    __device__ void fetch(int stage)
    {
        __syncwarp(); // every lane has read what was there
        const Pixel first = wanted.upper.first_pixel();
        if (threadIdx.x % WARP == 0 && !wanted.upper.done()) {
            arrived[stage].arrive_and_expect(sizeof boxes->values);
            load_box(&boxes[stage], input,
                     {wanted.left() & ~3, first.row * STRIDE - PAD, channel, first.image},
                     &arrived[stage]);
        }
        if (++channel == CHANNELS) {
            channel = 0;
            wanted = wanted.next();
        }
    }

    __device__ const float *await()
    {
        arrived[turn.stage].wait(turn.phase);
        return boxes[turn.stage].values;
    }

    __device__ void release()
    {
        fetch(turn.stage);
        turn.advance();
    }
};

// A place past the filter's last column gives 0 and not the image's value, which could be infinite.
__device__ __forceinline__ unsigned read_tap(const float *box, int half, int quad)
{
    const int pixel = min(own_pixel(half), StripWalk::PIXELS - 1), place = threadIdx.x % QUAD;
    const int row = quad / ROW_QUADS, col = quad % ROW_QUADS * QUAD + place;
    return round_tf32(row < BOX_ROWS && col < WIDE ? box[row * BOX_COLS + pixel * STRIDE + col]
                                                   : 0.0f);
}

// Two quads of a box. Where the upper row's layer ends after the first, it takes them `cut`, with
// zeros for the second. The box itself ends there for the lower row.
struct Operand {
    unsigned whole[4], cut[4];

    __device__ void read(const float *box, int quad)
    {
#pragma unroll
        for (int i = 0; i < 4; i++) {
            whole[i] = read_tap(box, i % 2, quad + i / 2);
            cut[i] = i < 2 ? whole[i] : 0;
            pin(whole[i]);
            if (quad == LAYER_QUADS - 1)
                pin(cut[i]);
        }
    }
};

// Starts the products of one channel for both rows, and leaves the last burst running.
__device__ __forceinline__ void multiply(float (&upper)[TILE / 2], float (&lower)[TILE / 2],
                                         const float *box, const Weights &weights, int channel)
{
#pragma unroll
    for (int first = 0; first < LOWER + PITCH; first += 2 * BURST) {
        Operand operands[BURST];
#pragma unroll
        for (int i = 0; i < BURST; i++)
            operands[i].read(box, first + 2 * i);
        wgmma_fence();
#pragma unroll
        for (int i = 0; i < BURST; i++) {
            const int quad = first + 2 * i, below = quad - LOWER;
            if (quad < PITCH)
                wgmma<float>(upper, quad == LAYER_QUADS - 1 ? operands[i].cut : operands[i].whole,
                             weights.operand(channel * PITCH + quad), channel || quad);
            if (below >= 0 && below < PITCH)
                wgmma<float>(lower, operands[i].whole, weights.operand(channel * PITCH + below),
                             channel || below);
        }
        wgmma_commit();
        wgmma_wait<1>();
    }
}

__global__ void __launch_bounds__(THREADS, 1)
    convolve_boxes(Convolution conv, const __grid_constant__ CUtensorMap input)
{
    Shared &shared = aligned_shared<Shared>();
    const int first_filter = blockIdx.x % TILES * TILE, warp = own_warp();
    Step step(StripWalk(conv.batch, blockIdx.x / TILES, gridDim.x / TILES, TEAMS));
    Ring ring = {shared.boxes[warp], shared.arrived[warp], input, step};
    ring.start();
    shared.weights.fill<WARPS>(conv, first_filter);

    // The first team gets a head start, so that one multiplies while the other writes.
    bool leading = warp < TEAM_WARPS;
    if (!leading)
        sync_on<THREADS>(HEAD_START);

    float upper[TILE / 2] = {}, lower[TILE / 2] = {}, kept[TILE / 2] = {};
    for (; !step.upper.done(); step = step.next()) {
        pin(upper);
        pin(lower);
#pragma unroll
        for (int channel = 0; channel < CHANNELS; channel++) {
            multiply(upper, lower, ring.await() + (step.left() & 3), shared.weights, channel);
            ring.release();
            if (channel == CHANNELS / 2 && leading)
                arrive_on<THREADS>(HEAD_START);
        }
        leading = false;
        wgmma_wait();
        pin(upper);
        pin(lower);
        step.upper.take(conv, upper, kept, first_filter);
        if (step.has_lower())
            step.lower.take(conv, lower, kept, first_filter);
    }
    if (leading) // it had no work
        arrive_on<THREADS>(HEAD_START);
}

static int convolve(const Convolution &conv, cudaStream_t stream)
{
    const TensorAxis axes[] = {{WIDTH, 1, BOX_COLS},
                               {HEIGHT, WIDTH, BOX_ROWS},
                               {CHANNELS, HEIGHT * WIDTH, 1},
                               {conv.batch, CHANNELS * HEIGHT * WIDTH, 1}};
    CUtensorMap input;
    if (!can_walk(conv) || !map_tensor(&input, conv.x, axes, CU_TENSOR_MAP_SWIZZLE_NONE))
        return DECLINED;
    constexpr int SHARED = sizeof(Shared) + PANEL_ALIGNMENT;
    return Launch{count_blocks<StripWalk>(conv, TILES), THREADS, stream, SHARED}(convolve_boxes,
                                                                                 conv, input);
}
