#pragma once
#include "blocks/mailbox.cuh"
#include "blocks/split_rows.cuh"

// The blocks of a cooperative launch form teams that take turns at the rows. Each member keeps the
// same TEAM_SPAN columns from row to row, and posts its summary of them to the others.
constexpr int TEAM_SPAN = 32768; // half of a multiprocessor's registers

struct Team {
    int members;
    Mailbox<Summary> *boxes; // for each row and member

    __device__ int rank() const
    {
        return blockIdx.x % members;
    }

    __device__ int first_row() const
    {
        return blockIdx.x / members;
    }

    __device__ int row_step() const
    {
        return gridDim.x / members;
    }

    // The whole block calls post and collect in turn, so each one's barrier frees the other's
    // slots.
    template <int BLOCK> __device__ __forceinline__ void post(long long row, Summary own) const
    {
        __shared__ Summary slots[BLOCK / WARP];
        own = merge_block(own, slots);
        if (threadIdx.x == 0)
            boxes[row * members + rank()].post(own);
    }

    __device__ uint4 peek(long long row) const
    {
        return int(threadIdx.x) < members ? boxes[row * members + threadIdx.x].peek() : uint4{};
    }

    template <int BLOCK>
    __device__ __forceinline__ Summary collect(long long row, uint4 peeked) const
    {
        __shared__ Summary slots[BLOCK / WARP];
        const bool reads = int(threadIdx.x) < members;
        return merge_block(
            reads ? boxes[row * members + threadIdx.x].await(peeked) : empty_summary(), slots);
    }
};

using TeamKernel = void (*)(Operation, Rows, Team);

// How many blocks this device can run at once: 0 if it cannot run them so.
static inline int count_resident(TeamKernel kernel, int threads, int shared_bytes)
{
    const int all_bytes = shared_bytes + 2 * threads / WARP * sizeof(Summary);
    int each = 0;
    if (device_attribute(cudaDevAttrCooperativeLaunch) &&
        device_attribute(cudaDevAttrMaxSharedMemoryPerBlockOptin) >= all_bytes &&
        !cudaFuncSetAttribute(kernel, cudaFuncAttributeMaxDynamicSharedMemorySize, shared_bytes))
        cudaOccupancyMaxActiveBlocksPerMultiprocessor(&each, kernel, threads, shared_bytes);
    return each * device_attribute(cudaDevAttrMultiProcessorCount);
}

// With no kernel, or on a card that is too small to hold a row, it reads the rows twice instead.
template <int WIDTH>
static int process_in_teams(TeamKernel kernel, int threads, int shared_bytes,
                            const Operation &operation, Rows rows, cudaStream_t stream)
{
    const int members = divide_up(rows.cols, TEAM_SPAN);
    const int resident = kernel ? count_resident(kernel, threads, shared_bytes) : 0;
    if (members > resident || members > threads)
        return process_split_rows<WIDTH, 8, 256>(operation, rows, 32, stream);

    Launch launch = {smaller(resident / members, rows.count) * members, threads, stream,
                     shared_bytes};
    launch.attribute.id = cudaLaunchAttributeCooperative;
    launch.attribute.val.cooperative = 1;
    const long long count = rows.count * members;
    return with_scratch<Mailbox<Summary>>(count, stream, [&](Mailbox<Summary> *boxes) -> int {
        if (cudaError_t status = cudaMemsetAsync(boxes, EMPTY_BYTE, count * sizeof *boxes, stream))
            return status;
        return launch(kernel, operation, rows, Team{members, boxes});
    });
}
