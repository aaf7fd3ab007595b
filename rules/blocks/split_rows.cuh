#pragma once
#include "blocks/scratch.cuh"
#include "blocks/split.cuh"
#include "blocks/two_passes.cuh"

// Blocks that run together have the same part of different rows, and so share the tables' entries
// in the L2 cache.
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

template <int WIDTH, int COUNT, int BLOCK>
static int process_split_rows(const Operation &operation, Rows rows, int blocks_each,
                              cudaStream_t stream)
{
    const Split split = split_rows(rows.cols, BLOCK * COUNT, rows.count, blocks_each);
    Launch launch = {rows.count * split.parts, BLOCK, stream};
    return with_scratch<Summary>(launch.blocks, stream, [&](Summary *summaries) {
        if (int status = launch(summarize_parts<WIDTH, COUNT, BLOCK>, rows, split, summaries))
            return status;
        return launch(write_parts<WIDTH, COUNT, BLOCK>, operation, rows, split, summaries);
    });
}
