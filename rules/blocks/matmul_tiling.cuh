#pragma once
#include "blocks/matmul.cuh"

// Numbers the tiles of c down the columns of bands of BAND_HEIGHT tiles. Those that run at the same
// time then cover a squarish area, whose operands stay in the L2 cache.
template <int ROWS, int COLS, int BAND_HEIGHT = 8> struct Tiling {
    int down, across;
    long long count;

    __host__ __device__ explicit Tiling(const Product &product)
        : down(divide_up(product.m, ROWS)), across(divide_up(product.n, COLS)),
          count((long long)product.batches * down * across)
    {
    }

    __device__ Place corner(unsigned index) const
    {
        const int batch = index / (down * across), in_batch = index % (down * across);
        const int top = in_batch / across / BAND_HEIGHT * BAND_HEIGHT,
                  in_band = in_batch - top * across;
        const int height = min(BAND_HEIGHT, down - top);
        return {batch, (top + in_band % height) * ROWS, in_band / height * COLS};
    }
};
