#pragma once
#include "blocks/conv2d_walk.cuh"
#include "blocks/publish.cuh"
#include "blocks/swizzle.cuh"
#include "blocks/wgmma.cuh"

// Keeps the compiler from working a first operand out between the products of a batch.
__device__ __forceinline__ void pin(unsigned &operand)
{
    asm volatile("" : "+r"(operand));
}

// A tile of filters as wgmma's second operand, with a line for each filter. A layer starts every
// PITCH quads. There are as few tiles as ROOM bytes and the registers allow, as narrow as will do.
template <int PITCH, int ROOM, int MOST_TILE> struct ResidentWeights {
    static constexpr int LINE_QUADS = LINE_BYTES / CHUNK_BYTES, STEP = 32;
    static constexpr int PANELS = divide_up(LAYERS * PITCH, LINE_QUADS);
    static constexpr int WIDEST = smaller(ROOM / (PANELS * LINE_BYTES), MOST_TILE) / STEP * STEP;
    static constexpr int TILES = divide_up(FILTERS, WIDEST);
    static constexpr int TILE = divide_up(divide_up(FILTERS, TILES), STEP) * STEP;

    unsigned char panels[PANELS][TILE * LINE_BYTES];

    // By the whole block, and ends with a barrier.
    template <int WARPS> __device__ void fill(const Convolution &conv, int first_filter)
    {
        constexpr int IN_FLIGHT = 64; // loads for each thread, roughly
        constexpr int LINES = divide_up(TILE, WARPS);
        constexpr int AT_ONCE = divide_up(PANELS, divide_up(PANELS * LINES, IN_FLIGHT));
        const int chunk = threadIdx.x % WARP / QUAD, place = threadIdx.x % QUAD;
#pragma unroll 1
        for (int first = 0; first < PANELS; first += AT_ONCE) {
            float values[AT_ONCE][LINES];
#pragma unroll
            for (int i = 0; i < AT_ONCE; i++) {
                const int quad = (first + i) * LINE_QUADS + chunk;
                const int layer = quad % PITCH < LAYER_QUADS ? quad / PITCH : LAYERS;
                const Tap tap(layer * LAYER_QUADS + quad % PITCH, place);
#pragma unroll
                for (int j = 0; j < LINES; j++)
                    values[i][j] = tap.weight(conv, first_filter + j * WARPS + threadIdx.x / WARP);
            }
#pragma unroll
            for (int i = 0; i < AT_ONCE * LINES; i++) {
                const int panel = first + i / LINES, line = i % LINES * WARPS + threadIdx.x / WARP;
                if (panel < PANELS && line < TILE)
                    reinterpret_cast<unsigned *>(panels[panel] + swizzled(line, chunk))[place] =
                        round_tf32(values[i / LINES][i % LINES]);
            }
        }
        publish_shared();
        __syncthreads();
    }

    // For the product that starts at this quad.
    __device__ Descriptor operand(int quad) const
    {
        return describe_panel(panels) +
               (quad / LINE_QUADS * int(sizeof panels[0]) + quad % LINE_QUADS * CHUNK_BYTES);
    }
};
