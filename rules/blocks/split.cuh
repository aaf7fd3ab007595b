#pragma once
#include "blocks/device.cuh"
#include "blocks/launch.cuh"

struct Span {
    long long start, end;
};

// How rows are cut into parts for different blocks.
struct Split {
    long long part_cols;
    int parts;

    template <typename Passes = Span> __device__ Passes passes(int part, long long cols) const
    {
        return {part * part_cols, smaller((part + 1) * part_cols, cols)};
    }
};

// Into whole tiles, so that each multiprocessor gets about `blocks_each` blocks where uncut rows
// would make `uncut` in all. Even an empty row has a part.
static inline Split split_rows(long long cols, int tile, long long uncut, int blocks_each)
{
    const long long blocks = device_attribute(cudaDevAttrMultiProcessorCount) * blocks_each;
    const long long tiles = cols > 0 ? divide_up(cols, tile) : 1;
    const long long tiles_each = divide_up(tiles, blocks > uncut ? blocks / uncut : 1);
    return {tiles_each * tile, int(divide_up(tiles, tiles_each))};
}
