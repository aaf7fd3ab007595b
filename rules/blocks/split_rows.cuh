#pragma once
#include "blocks/device.cuh"
#include "blocks/scratch.cuh"
#include "blocks/two_passes.cuh"

// Blocks that run together have the same part of different rows, and so share the tables' entries
// in the L2 cache.
struct Split {
    long long part_cols;
    int parts;

    template <typename Passes> __device__ Passes passes(int part, long long cols) const
    {
        return {part * part_cols, smaller((part + 1) * part_cols, cols)};
    }
};

template <int WIDTH, int COUNT, int BLOCK>
__global__ void __launch_bounds__(BLOCK) summarize_parts(Rows rows, Split split, Summary *summaries)
{
    const long long row = blockIdx.x % unsigned(rows.count);
    const int part = blockIdx.x / unsigned(rows.count);
    const Summary summary = split.passes<TwoPasses<WIDTH, COUNT, BLOCK>>(part, rows.cols)
                                .read(rows.x + row * rows.cols);
    if (threadIdx.x == 0)
        summaries[row * split.parts + part] = summary;
}

// Takes the parts in the opposite order, to find the last ones in the L2 cache.
template <int WIDTH, int COUNT, int BLOCK>
__global__ void __launch_bounds__(BLOCK)
    write_parts(Operation operation, Rows rows, Split split, const Summary *summaries)
{
    __shared__ Summary slots[BLOCK / WARP];
    const unsigned block = gridDim.x - 1 - blockIdx.x;
    const long long row = block % unsigned(rows.count);
    Summary own = empty_summary();
    for (int part = threadIdx.x; part < split.parts; part += BLOCK)
        own = merge(own, summaries[row * split.parts + part]);

    split.passes<TwoPasses<WIDTH, COUNT, BLOCK>>(block / unsigned(rows.count), rows.cols)
        .write(operation, merge_block(own, slots), rows.x + row * rows.cols,
               rows.y + row * rows.cols);
}

// Cuts the rows so that each multiprocessor gets about `blocks_each` blocks.
template <int WIDTH, int COUNT, int BLOCK>
static int process_split_rows(const Operation &operation, Rows rows, int blocks_each,
                              cudaStream_t stream)
{
    const long long blocks = device_attribute(cudaDevAttrMultiProcessorCount) * blocks_each;
    const long long tiles = divide_up(rows.cols, BLOCK * COUNT);
    const long long tiles_each = divide_up(tiles, blocks > rows.count ? blocks / rows.count : 1);
    const Split split = {tiles_each * BLOCK * COUNT, int(divide_up(tiles, tiles_each))};

    Launch launch = {rows.count * split.parts, BLOCK, stream};
    return with_scratch<Summary>(launch.blocks, stream, [&](Summary *summaries) {
        if (int status = launch(summarize_parts<WIDTH, COUNT, BLOCK>, rows, split, summaries))
            return status;
        return launch(write_parts<WIDTH, COUNT, BLOCK>, operation, rows, split, summaries);
    });
}
