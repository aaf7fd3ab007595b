#pragma once
#include "blocks/matmul_operands.cuh"
#include "blocks/matmul_strip.cuh"
#include "blocks/matrices.cuh"
#include "blocks/tensor_copy.cuh"

// Where a warp lays a piece of its strip out for the copy engine.
struct alignas(PANEL_ALIGNMENT) Tray {
    unsigned char bytes[STRIP_ROWS * LINE_BYTES];
};

// A warp's finished strip of 16-bit results. It waits in registers and leaves a piece at a time,
// while the tensor cores work on the next tile. Needs sm_90.
template <int COLS> struct Outbox {
    static constexpr int PIECES = COLS / LINE, TRAYS = PIECES > 1 ? 2 : 1;

    const CUtensorMap &map;
    Tray *trays;
    int sent = PIECES;
    Place corner;
    unsigned pairs[COLS / 16][4]; // each 16 columns as four matrices

    __device__ Outbox(const CUtensorMap &map, Tray *trays) : map(map), trays(trays)
    {
    }

    __device__ void fill(const Product &product, const float (&sums)[COLS / 2], Place strip)
    {
        send_rest();
#pragma unroll
        for (int i = 0; i < COLS / 2; i += 2)
            pairs[i / 8][i / 2 % 4] =
                round_pair<part_t>(product.result(sums[i], place_in_strip(strip, i)),
                                   product.result(sums[i + 1], place_in_strip(strip, i + 1)));
        corner = strip;
        sent = 0;
    }

    __device__ void send_next()
    {
        if (sent == PIECES)
            return;
#pragma unroll
        for (int piece = 0; piece < PIECES; piece++) // registers take only constant indices
            if (piece == sent)
                send(piece);
        sent++;
    }

    __device__ void send_rest()
    {
        while (sent < PIECES)
            send_next();
    }

    __device__ void send(int piece)
    {
        const int lane = threadIdx.x % WARP;
        unsigned char *tray = trays[piece % TRAYS].bytes;
        if (lane == 0)
            await_stores<PIECES % TRAYS ? 0 : TRAYS - 1>(); // the last one from this tray
        __syncwarp();
#pragma unroll
        for (int i = 0; i < LINE / 16; i++)
            store_matrices(tray + swizzled(lane % 16, 2 * i + lane / 16),
                           pairs[piece * LINE / 16 + i]);
        publish_shared();
        __syncwarp();
        if (lane == 0)
            store_box(map, {corner.col + piece * LINE, corner.row, corner.batch}, tray);
    }
};
