// A long row stays in the registers of a cluster of blocks, so it is read once. Each warp sends its
// summary straight into the shared memory of every block of the cluster.
//
// @recipe
//   format    1
//   operation softmax log_softmax layer_norm rms_norm
//   idea      hold_in_cluster
//   rung      3
//   arch      sm_90+
//   type      f32 f16 bf16
//   how       a cluster for each row

// tune BLOCKS=4,8,2 ITEMS=32,16,64
// require MOST_COLS >= 128 * BLOCKS * ITEMS && MOST_COLS <= BLOCKS * min(1024 * ITEMS, 32768)

#include OPERATION

#include "blocks/cluster.cuh"
#include "blocks/fragment.cuh"
#include "blocks/summaries.cuh"

constexpr int BLOCK_COLS = divide_up(MOST_COLS, BLOCKS);
constexpr int THREADS = WARP * divide_up(divide_up(BLOCK_COLS, ITEMS), WARP);
constexpr int WARPS = THREADS / WARP;

template <int WIDTH>
__global__ void __launch_bounds__(THREADS) row_per_cluster(Operation operation, Rows rows)
{
    __shared__ Summary summaries[BLOCKS * WARPS];
    __shared__ Mbarrier received;
    if (threadIdx.x == 0) {
        received.init(1);
        received.arrive_and_expect(sizeof summaries);
    }
    cluster_arrive();

    const int rank = blockIdx.x % BLOCKS, lane = threadIdx.x % WARP;
    const long long offset = blockIdx.x / BLOCKS * rows.cols;
    Fragment<WIDTH, ITEMS, THREADS> own(rank * THREADS * ITEMS, rows.cols, threadIdx.x);
    own.load(rows.x + offset);
    const Summary summary = merge_lanes<WARP>(summarize(own));

    cluster_wait(); // every block has started and set its barrier up
    if (lane < BLOCKS)
        send_to_peer(lane, &summaries[rank * WARPS + threadIdx.x / WARP], summary, &received);
    received.wait(0); // so no block ends while something is on its way to it

    const Map map = operation.map(merge_list<BLOCKS * WARPS>(summaries));
    own.write(operation, map, rows.y + offset);
}

template <int WIDTH>
static int process_rows(const Operation &operation, Rows rows, cudaStream_t stream)
{
    Launch launch = {rows.count * BLOCKS, THREADS, stream, 0, cluster_of(BLOCKS)};
    return launch(row_per_cluster<WIDTH>, operation, rows);
}
