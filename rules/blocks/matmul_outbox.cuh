#pragma once
#include "blocks/matmul_operands.cuh"
#include "blocks/matmul_strip.cuh"
#include "blocks/matrices.cuh"
#include "blocks/tensor_copy.cuh"

// Where a warp lays a piece of its strip out, so that it leaves in whole lines.
struct alignas(PANEL_ALIGNMENT) Tray {
    unsigned char bytes[STRIP_ROWS * LINE_BYTES];
};

// A warp's strip of 16-bit results. It waits in registers and leaves a piece at a time, while the
// tensor cores work on the next tile. Needs sm_90.
template <int COLS> struct Outbox {
    static constexpr int PIECES = COLS / LINE, TRAYS = 2;

    const Product &product;
    const CUtensorMap *map; // of c; null if the copy engine cannot address it
    Tray *trays;
    int left = 0, next_tray = 0;
    Place corner = {};
    unsigned pairs[COLS / 16][4]; // each 16 columns as four matrices

    __device__ void fill(const float (&results)[COLS / 2], Place strip)
    {
        send_rest();
#pragma unroll
        for (int i = 0; i < COLS / 2; i += 2)
            pairs[i / 8][i / 2 % 4] = round_pair<part_t>(results[i], results[i + 1]);
        corner = strip;
        left = PIECES;
    }

    __device__ void send_next()
    {
        if (!left)
            return;
        const int lane = threadIdx.x % WARP;
        Tray &tray = trays[next_tray];
        if (lane == 0)
            await_stores<TRAYS - 1>(); // the last one from this tray
        __syncwarp();
        lay_out(tray);
        publish_shared();
        __syncwarp();
        if (!map)
            store_elements(tray);
        else if (lane == 0)
            store_box(*map, {corner.col, corner.row, corner.batch}, &tray);
        corner.col += LINE;
        next_tray = (next_tray + 1) % TRAYS;
        left--;
    }

    __device__ void send_rest()
    {
#pragma unroll 1
        while (left)
            send_next();
    }

    __device__ void lay_out(Tray &tray) const
    {
        constexpr int SQUARES = LINE / 16;
        const int lane = threadIdx.x % WARP;
#pragma unroll
        for (int i = 0; i < PIECES * SQUARES; i++) // registers take only constant indices
            if (i / SQUARES == PIECES - left)
                store_matrices(tray.bytes + swizzled(lane % 16, i % SQUARES * 2 + lane / 16),
                               pairs[i]);
    }

    __device__ void store_elements(const Tray &tray) const
    {
        const int rows = min(int(STRIP_ROWS), product.m - corner.row);
#pragma unroll 1
        for (int col = threadIdx.x % WARP; col < min(LINE, product.n - corner.col); col += WARP) {
            element_t *to = product.at(corner.moved(0, col));
#pragma unroll 4
            for (int row = 0; row < rows; row++, to += product.n)
                *to = reinterpret_cast<const element_t *>(tray.bytes +
                                                          swizzled(row, col / CHUNK))[col % CHUNK];
        }
    }
};
