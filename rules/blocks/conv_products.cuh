#pragma once
#include "blocks/conv_axis.cuh"
#include "blocks/conv_buffers.cuh"
#include "blocks/mma.cuh"
#include "blocks/pack.cuh"
#include "blocks/scratch.cuh"
#include "blocks/split_float.cuh"
#include "blocks/warp.cuh"

// A convolution as a matrix product with FP32's accuracy: a row for each place, a column for each
// filter, and a group's channels under each tap as its depth. A warp takes STRIPS strips of 16
// places in one phase, and a tile of up to WIDEST filters. Both operands come straight through L1.
//
// It needs the axes Layers, Rows and Cols, and CHANNELS, FILTERS and GROUPS.
constexpr int FAN_IN = CHANNELS / GROUPS, FAN_OUT = FILTERS / GROUPS;
constexpr int TAPS = Layers::TAPS * Rows::TAPS * Cols::TAPS;
constexpr int PHASES = Layers::PHASES * Rows::PHASES * Cols::PHASES;
constexpr long long PLACES = 1LL * Layers::PLACES * Rows::PLACES * Cols::PLACES;
constexpr long long INPUTS = 1LL * Layers::SIZE * Rows::SIZE * Cols::SIZE;
constexpr long long RESULTS = 1LL * Layers::RESULTS * Rows::RESULTS * Cols::RESULTS;

// One product takes a slice of 8 channels to a band of 8 filters, and a step has up to two slices.
constexpr int EIGHT = 8, QUAD = 4, STRIP = 16;
constexpr int SLICES = divide_up(FAN_IN, EIGHT) % 2 ? 1 : 2;
constexpr int STEPS = divide_up(FAN_IN, EIGHT *SLICES), TILES = divide_up(FAN_OUT, WIDEST);
constexpr int BANDS = divide_up(divide_up(FAN_OUT, TILES), EIGHT);

// The second operands of one step and tap: two heads and two pairs for each lane.
struct Packed {
    uint4 lanes[BANDS][SLICES][WARP];
};

constexpr long long PACKS = 1LL * GROUPS * TILES * STEPS * TAPS;

static __global__ void pack_weights(Packed *packed, const float *__restrict__ weight)
{
    const int tap = blockIdx.x % TAPS, step = blockIdx.x / TAPS % STEPS;
    const int tile = blockIdx.x / TAPS / STEPS % TILES, group = blockIdx.x / TAPS / STEPS / TILES;
    const int lane = threadIdx.x % WARP, slice = threadIdx.x / WARP % SLICES;
    const int band = threadIdx.x / WARP / SLICES;
    const int filter = (tile * BANDS + band) * EIGHT + lane / QUAD;
    const auto part = [&](int channel) {
        const long long pair = Cols::TRANSPOSES
                                   ? (1LL * group * FAN_IN + channel) * FAN_OUT + filter
                                   : (1LL * group * FAN_OUT + filter) * FAN_IN + channel;
        return split<false>(channel < FAN_IN && filter < FAN_OUT ? weight[pair * TAPS + tap]
                                                                 : 0.0f);
    };
    const int channel = (step * SLICES + slice) * EIGHT + lane % QUAD;
    const Split near = part(channel), far = part(channel + QUAD);
    packed[blockIdx.x].lanes[band][slice][lane] = {near.head, far.head, near.pair, far.pair};
}

using TapBits = std::conditional_t<(Layers::TAPS + Rows::TAPS + Cols::TAPS <= 32), unsigned,
                                   unsigned long long>;

__device__ __forceinline__ TapBits join_bits(TapBits layer, TapBits row, TapBits col)
{
    return (layer << Rows::TAPS | row) << Cols::TAPS | col;
}

struct Spot {
    long long image;
    int layer, row, col;
};

// One warp's work. A block's warps read the same filters, which would otherwise all come from L2.
// Neighbouring blocks differ in their phase and tile, so they meet at the same inputs and lines.
struct Job {
    Layers layers;
    Rows rows;
    Cols cols;
    int tile, group;
    long long first, count; // of places, over all images

    __device__ explicit Job(long long count) : count(count)
    {
        const unsigned index = blockIdx.x;
        const int phase = index % PHASES;
        cols = {phase % Cols::PHASES};
        rows = {phase / Cols::PHASES % Rows::PHASES};
        layers = {phase / Cols::PHASES / Rows::PHASES};
        tile = index / PHASES % TILES;
        group = index / PHASES / TILES % GROUPS;
        first =
            (1LL * (index / PHASES / TILES / GROUPS) * WARPS + threadIdx.x / WARP) * STRIPS * STRIP;
    }

    // A lane has two places in each strip.
    __device__ long long place(int own) const
    {
        return first + own * EIGHT + threadIdx.x % WARP / QUAD;
    }

    __device__ Spot spot(int own) const
    {
        const long long at = smaller(place(own), count - 1);
        const int rest = at % PLACES;
        return {at / PLACES, rest / Cols::PLACES / Rows::PLACES, rest / Cols::PLACES % Rows::PLACES,
                rest % Cols::PLACES};
    }
};

// The inputs of one place, in the first channel that this lane reads.
struct Window {
    const float *origin;
    TapBits inside;

    __device__ void open(const Job &job, const float *x, int own)
    {
        const Spot at = job.spot(own);
        const long long channel = at.image * CHANNELS + job.group * FAN_IN + threadIdx.x % QUAD;
        origin = x + channel * INPUTS + Cols::origin(at.col) +
                 (Layers::origin(at.layer) * Rows::SIZE + Rows::origin(at.row)) * Cols::SIZE;
        inside = join_bits(job.layers.taps_inside(at.layer), job.rows.taps_inside(at.row),
                           job.cols.taps_inside(at.col));
    }

    __device__ Split read(int channel, int shift, TapBits tap) const
    {
        const bool wanted = (!Cols::IS_PADDED || (inside & tap) == tap) &&
                            (FAN_IN % EIGHT == 0 || channel + int(threadIdx.x % QUAD) < FAN_IN);
        const float *from = origin + (channel * INPUTS + shift);
        return split_quickly(load_if<Access::CONSTANT, 1>(wanted, from).at[0]);
    }
};

using Sums = float[STRIPS][BANDS][4];

// Tensor cores round their sums towards zero, so each short run is added here, to nearest.
__device__ __forceinline__ void add_tap(Sums &sums, const Window (&windows)[2 * STRIPS],
                                        const Packed &packed, int step, int shift, TapBits tap)
{
    unsigned heads[STRIPS][SLICES][4], pairs[STRIPS][SLICES][4];
#pragma unroll
    for (int i = 0; i < STRIPS * SLICES * 4; i++) {
        const int strip = i / 4 / SLICES, slice = i / 4 % SLICES, part = i % 4;
        const int channel = (step * SLICES + slice) * EIGHT + part / 2 * QUAD;
        const Split input = windows[2 * strip + part % 2].read(channel, shift, tap);
        heads[strip][slice][part] = input.head;
        pairs[strip][slice][part] = input.pair;
    }
#pragma unroll
    for (int band = 0; band < BANDS; band++) {
        float runs[STRIPS][4] = {};
#pragma unroll
        for (int slice = 0; slice < SLICES; slice++) {
            const uint4 b = __ldg(&packed.lanes[band][slice][threadIdx.x % WARP]);
#pragma unroll
            for (int strip = 0; strip < STRIPS; strip++) {
                mma<__nv_bfloat16>(runs[strip], pairs[strip][slice], b.z, b.w);
                mma<float>(runs[strip], heads[strip][slice], b.x, b.y);
            }
        }
#pragma unroll
        for (int i = 0; i < STRIPS * 4; i++)
            sums[i / 4][band][i % 4] += runs[i / 4][i % 4];
    }
}

__device__ __forceinline__ void add_step(Sums &sums, const Window (&windows)[2 * STRIPS],
                                         const Job &job, const Packed *packed, int step)
{
    constexpr int COLS_AT_ONCE = Cols::TAPS <= 8 ? Cols::TAPS : 2;
#pragma unroll 1
    for (int line = 0; line < Layers::TAPS * Rows::TAPS; line++) {
        const int layer = line / Rows::TAPS, row = line % Rows::TAPS;
        if (!job.layers.uses(layer) || !job.rows.uses(row))
            continue;
        const int shift = (job.layers.shift(layer) * Rows::SIZE + job.rows.shift(row)) * Cols::SIZE;
#pragma unroll COLS_AT_ONCE
        for (int col = 0; col < Cols::TAPS; col++)
            if (job.cols.uses(col))
                add_tap(sums, windows, packed[line * Cols::TAPS + col], step,
                        shift + job.cols.shift(col),
                        join_bits(TapBits(1) << layer, TapBits(1) << row, TapBits(1) << col));
    }
}

__device__ __forceinline__ void write_sums(const Sums &sums, const Job &job,
                                           const ConvBuffers &conv)
{
    const int first = job.tile * BANDS * EIGHT + threadIdx.x % QUAD * 2, base = job.group * FAN_OUT;
#pragma unroll
    for (int own = 0; own < 2 * STRIPS; own++) {
        const Spot at = job.spot(own);
        const int layer = job.layers.result(at.layer), row = job.rows.result(at.row);
        const int col = job.cols.result(at.col);
        if (job.place(own) >= job.count || layer >= Layers::RESULTS || row >= Rows::RESULTS ||
            col >= Cols::RESULTS)
            continue;
        float *y = conv.y + (at.image * FILTERS + base + first) * RESULTS +
                   (1LL * layer * Rows::RESULTS + row) * Cols::RESULTS + col;
#pragma unroll
        for (int i = 0; i < 2 * BANDS; i++)
            if (const int ahead = i / 2 * EIGHT + i % 2;
                TILES * BANDS * EIGHT == FAN_OUT || first + ahead < FAN_OUT)
                y[ahead * RESULTS] = activate(sums[own / 2][i / 2][own % 2 * 2 + i % 2] +
                                              conv.bias_of(base + first + ahead));
    }
}

static __global__ void __launch_bounds__(WARPS *WARP)
    multiply_windows(ConvBuffers conv, const Packed *packed)
{
    const Job job(conv.batch * PLACES);
    if (job.first >= job.count)
        return;
    Window windows[2 * STRIPS];
#pragma unroll
    for (int own = 0; own < 2 * STRIPS; own++)
        windows[own].open(job, conv.x, own);

    Sums sums = {};
    packed += 1LL * (job.group * TILES + job.tile) * STEPS * TAPS;
#pragma unroll 1
    for (int step = 0; step < STEPS; step++)
        add_step(sums, windows, job, packed + step * TAPS, step);
    write_sums(sums, job, conv);
}

static int convolve_buffers(const ConvBuffers &conv, cudaStream_t stream)
{
    // Places within one channel are ints.
    if (Layers::REACH * Rows::REACH * Cols::REACH > INT_MAX || PLACES > INT_MAX)
        return DECLINED;
    const long long runs = divide_up(conv.batch * PLACES, WARPS * STRIPS * STRIP);
    return with_scratch<Packed>(PACKS, stream, [&](Packed *packed) {
        Launch pack = {PACKS, BANDS * SLICES * WARP, stream};
        Launch multiply = {runs * GROUPS * TILES * PHASES, WARPS * WARP, stream};
        const int status = pack(pack_weights, packed, conv.weight);
        return status ? status : multiply(multiply_windows, conv, (const Packed *)packed);
    });
}
