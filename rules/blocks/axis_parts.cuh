#pragma once
#include "blocks/scratch.cuh"
#include "blocks/split.cuh"
#include "blocks/warp.cuh"

// Where there are too few results to fill the device, several blocks share the axis of each.
struct Parts {
    Split split;
    Summary *summaries; // for each result and part, unless there is one part

    __device__ void deliver(const Operation &operation, Summary own, long long result,
                            int part) const
    {
        if (split.parts == 1)
            operation.finish(own, result);
        else
            summaries[result * split.parts + part] = own;
    }
};

constexpr int MERGERS = 128; // threads in a block

template <int LANES>
__global__ void __launch_bounds__(MERGERS)
    merge_parts(Operation operation, Parts parts, long long results)
{
    const long long result = (1LL * blockIdx.x * MERGERS + threadIdx.x) / LANES;
    const int count = result < results ? parts.split.parts : 0, lane = threadIdx.x % LANES;
    Summary own = empty_summary();
#pragma unroll 8
    for (int part = lane; part < count; part += LANES)
        own = merge(own, parts.summaries[result * count + part]);
    own = merge_lanes<LANES>(own);
    if (count && lane == 0)
        operation.finish(own, result);
}

// `launch` has the blocks for uncut axes. The kernel gets that many for each part, part by part,
// and goes along the axis in steps of `tile`.
static int reduce_in_parts(void (*kernel)(Operation, Axis, Parts), Launch launch, int tile,
                           int blocks_each, const Operation &operation, Axis axis)
{
    const Split split = split_rows(axis.length, tile, launch.blocks, blocks_each);
    if (split.parts == 1)
        return launch(kernel, operation, axis, Parts{split, nullptr});

    const long long results = axis.outer * axis.inner;
    const int lanes = split.parts > 8 ? WARP : 1;
    launch.blocks *= split.parts;
    return with_scratch<Summary>(results * split.parts, launch.stream, [&](Summary *summaries) {
        const Parts parts = {split, summaries};
        if (int status = launch(kernel, operation, axis, parts))
            return status;
        Launch merging = {divide_up(results * lanes, MERGERS), MERGERS, launch.stream};
        return merging(lanes == 1 ? merge_parts<1> : merge_parts<WARP>, operation, parts, results);
    });
}
