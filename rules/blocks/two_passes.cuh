#pragma once
#include "blocks/fragment.cuh"
#include "blocks/summaries.cuh"

// A block's two passes over the columns from `start` to `end`, in tiles of BLOCK * COUNT.
template <int WIDTH, int COUNT, int BLOCK> struct TwoPasses {
    using Tile = Fragment<WIDTH, COUNT, BLOCK>;
    long long start, end;

    __device__ __forceinline__ Summary read(const element_t *x) const
    {
        __shared__ Summary slots[BLOCK / WARP];
        Summary own = empty_summary();
        for (long long col = start; col < end; col += Tile::SPAN) {
            Tile tile(col, end, threadIdx.x);
            tile.load(x);
            own = merge(own, summarize(tile));
        }
        return merge_block(own, slots);
    }

    // Goes backwards, since what was read last is the likeliest to be in the L2 cache still.
    __device__ __forceinline__ void write(const Operation &operation, Summary row,
                                          const element_t *x, element_t *y) const
    {
        const Map map = operation.map(row);
        const long long last = start + (end - start - 1) / Tile::SPAN * Tile::SPAN;
        for (long long col = last; col >= start; col -= Tile::SPAN) {
            Tile tile(col, end, threadIdx.x);
            tile.template load<Access::ONCE>(x);
            tile.template write<Access::ONCE>(operation, map, y);
        }
    }
};
