// Attention with specialised warps. One thread feeds rings of keys and values through the copy
// engine. Warpgroups take turns at the tensor cores, so one works out its softmax while another's
// products run. Blocks stay for the whole call, and start each job while the one before ends.
//
// @recipe
//   format    1
//   operation attention
//   idea      overlap_softmax
//   rung      2
//   arch      sm_90
//   type      f16 bf16
//   how       wgmma by warpgroups that take turns, fed by the copy engine

// tune BLOCKS=2,1 GROUPS=2,3 TURNS=1,0
// require GROUPS == 2 || width <= 64

#include OPERATION

#include "blocks/cluster.cuh"
#include "blocks/device.cuh"
#include "blocks/pipeline.cuh"
#include "blocks/tensor_copy.cuh"
#include "blocks/wgmma.cuh"

constexpr int CONSUMER_WARPS = GROUPS * WARPGROUP / WARP, THREADS = (GROUPS + 1) * WARPGROUP;
constexpr int QUERIES = CONSUMER_WARPS * WARP_ROWS; // for a block
constexpr int JOB_QUERIES = BLOCKS * QUERIES;       // for a cluster, which shares keys and values
constexpr int RING = 3;                             // tiles of keys, and as many of values

// A third group leaves each thread fewer registers, so a tile has fewer keys.
constexpr int KEYS = GROUPS == 2 ? 128 : 96;
constexpr int PRODUCER_REGISTERS = GROUPS == 2 ? 24 : 32;
constexpr int CONSUMER_REGISTERS = GROUPS == 2 ? 240 : 160;

struct Maps {
    CUtensorMap q, k, v;
};

struct Shared {
    Tile<QUERIES> queries; // once they are in registers, the last job's results pass through here
    Tile<KEYS> keys[RING], values[RING];
    Pipeline<1> query_ring;
    Pipeline<RING> key_ring, value_ring;
};

// Steps through this cluster's jobs. Under a causal mask a head's long and short jobs alternate,
// and a cluster takes two at a time, which evens the work out.
struct Jobs {
    static constexpr int RUN = CAUSAL ? 2 : 1;
    int index = blockIdx.x / BLOCKS * RUN;
    int head, first_query, tiles; // first_query is this block's

    __host__ __device__ static int per_head(const Attention &call)
    {
        return (call.queries + JOB_QUERIES - 1) / JOB_QUERIES;
    }

    // Returns false after the last.
    __device__ bool next(const Attention &call)
    {
        const int count = per_head(call), place = index % count;
        const int part = !CAUSAL ? place : place % 2 ? place / 2 : count - 1 - place / 2;
        head = index / count;
        first_query = part * JOB_QUERIES + blockIdx.x % BLOCKS * QUERIES;
        tiles = (call.keys_seen_by((part + 1) * JOB_QUERIES - 1) + KEYS - 1) / KEYS;
        if (++index % RUN == 0)
            index += (gridDim.x / BLOCKS - 1) * RUN;
        return head < call.batches * call.heads;
    }
};

// Each of SHARERS blocks fetches its part of the rows for all of them.
template <int SHARERS, int ROWS>
__device__ __forceinline__ void fetch(Tile<ROWS> &tile, const Attention &call,
                                      const CUtensorMap &map, int head, int first_row,
                                      Mbarrier *barrier)
{
    const int row = blockIdx.x % SHARERS * (ROWS / SHARERS);
#pragma unroll
    for (int panel = 0; panel < PANELS; panel++) {
        void *to = tile.panels[panel] + row * LINE_BYTES;
        const int at[] = {panel * LINE, call.place_of(head), first_row + row, call.batch_of(head)};
        if constexpr (SHARERS == 1)
            load_box(to, map, at, barrier);
        else
            broadcast_box(to, map, at, barrier, (1 << SHARERS) - 1);
    }
}

__device__ __forceinline__ void produce(const Attention &call, const Maps &maps, Shared &shared)
{
    Turn<1> query_turn;
    Turn<RING> turn;
    for (Jobs job; job.next(call); query_turn.advance()) {
        fetch<1>(shared.queries, call, maps.q, job.head, job.first_query,
                 shared.query_ring.acquire(query_turn, sizeof shared.queries));
#pragma unroll 1
        for (int tile = 0; tile < job.tiles; tile++, turn.advance()) {
            fetch<BLOCKS>(shared.keys[turn.stage], call, maps.k, job.head, tile * KEYS,
                          shared.key_ring.acquire(turn, sizeof(Tile<KEYS>)));
            fetch<BLOCKS>(shared.values[turn.stage], call, maps.v, job.head, tile * KEYS,
                          shared.value_ring.acquire(turn, sizeof(Tile<KEYS>)));
        }
    }
}

// A warp of a group that multiplies. It scores one tile of keys while it adds the values of the
// tile before.
struct Consumer {
    const Attention &call;
    Shared &shared;
    const int warp; // among the consumers

    Turn<1> query_turn;
    Turn<RING> key_turn, value_turn;
    Jobs job;
    Strip strip;
    Operand<WIDTH> queries;
    Operand<KEYS> weights;
    float scores[KEYS / 2], sums[WIDTH / 2];

    __device__ __forceinline__ int group() const
    {
        return warp / (WARPGROUP / WARP);
    }

    // Barrier 1 + g lets group g start its products, once the group before has started its own.
    __device__ __forceinline__ void await_tensor_cores()
    {
        if (TURNS)
            sync_on<2 * WARPGROUP>(1 + group());
    }

    __device__ __forceinline__ void pass_tensor_cores()
    {
        if (TURNS)
            arrive_on<2 * WARPGROUP>(1 + (group() + 1) % GROUPS);
    }

    // Every block of the cluster writes to the stage, so each must learn that it is free.
    __device__ __forceinline__ void release(Pipeline<RING> &ring, Turn<RING> &turn)
    {
        const int lane = threadIdx.x % WARP;
        if (BLOCKS == 1 && lane == 0)
            ring.empty[turn.stage].arrive();
        if (BLOCKS > 1 && lane < BLOCKS)
            arrive_at_peer(lane, &ring.empty[turn.stage]);
        turn.advance();
    }

    __device__ __forceinline__ void take_queries()
    {
        shared.query_ring.await(query_turn);
        query_turn.advance();
        queries.load(shared.queries, warp * WARP_ROWS);
        strip = {job.head, job.first_query + warp * WARP_ROWS};
    }

    __device__ __forceinline__ void release_queries()
    {
        __syncwarp();
        if (threadIdx.x % WARP == 0)
            shared.query_ring.empty[0].arrive();
    }

    __device__ __forceinline__ void start_scores()
    {
        constexpr int PANEL_STEPS = LINE / DEPTH;
        const Descriptor keys = describe_panel(&shared.keys[key_turn.stage]);
        shared.key_ring.await(key_turn);
        await_tensor_cores();
        wgmma_fence();
#pragma unroll
        for (int step = 0; step < WIDTH / DEPTH; step++) {
            const int bytes = step / PANEL_STEPS * KEYS * LINE_BYTES +
                              step % PANEL_STEPS * DEPTH * sizeof(element_t);
            wgmma<element_t>(scores, queries.steps[step], keys + bytes, step > 0);
        }
        wgmma_commit();
    }

    __device__ __forceinline__ void start_values(bool accumulate)
    {
        const Descriptor values =
            describe_panel(&shared.values[value_turn.stage], KEYS * LINE_BYTES);
        shared.value_ring.await(value_turn);
        pin(sums);
        wgmma_fence();
#pragma unroll
        for (int step = 0; step < KEYS / DEPTH; step++)
            wgmma<element_t, Major::MN>(sums, weights.steps[step],
                                        values + step * DEPTH * LINE_BYTES, accumulate || step > 0);
        wgmma_commit();
    }

    template <int PENDING> __device__ __forceinline__ void finish_scores(int tile)
    {
        wgmma_wait<PENDING>();
        pin(scores);
        release(shared.key_ring, key_turn);
        strip.weigh(call, scores, tile * KEYS);
        pin(scores);
    }

    __device__ __forceinline__ void finish_values()
    {
        wgmma_wait<0>();
        pin(sums);
        pin(scores);
        release(shared.value_ring, value_turn);
    }

    __device__ __forceinline__ void overlap(int tile, bool accumulate)
    {
        start_scores();
        start_values(accumulate);
        pass_tensor_cores();
        finish_scores<1>(tile);
        finish_values();
        weights.round(scores);
    }

    __device__ __forceinline__ void write(const Strip &done)
    {
        done.stage(sums, shared.queries, warp * WARP_ROWS);
        publish_shared(); // before the copy engine writes there; later it would wait for the stores
        done.store(call, shared.queries, warp * WARP_ROWS);
    }

    __device__ __forceinline__ void run()
    {
        if (group() == GROUPS - 1)
            pass_tensor_cores();
        job.next(call); // the grid is no larger than the work
        take_queries();
        release_queries();
        start_scores();
        pass_tensor_cores();
        finish_scores<0>(0);
        weights.round(scores);

        bool accumulate; // whether the job's last values are added to earlier ones
        for (;;) {
            accumulate = job.tiles > 1;
            for (int tile = 1; tile < job.tiles; tile++) {
                overlap(tile, tile > 1);
                strip.softmax.rescale(sums);
            }
            if (!job.next(call))
                break;
            const Strip last = strip;
            take_queries();
            overlap(0, accumulate);
            write(last);
            release_queries();
        }

        if (group() == 0)
            await_tensor_cores(); // leaves no arrival unanswered
        start_values(accumulate);
        finish_values();
        write(strip);
    }
};

__global__ void __launch_bounds__(THREADS, 1)
    attend_in_turns(const __grid_constant__ Attention call, const __grid_constant__ Maps maps)
{
    Shared &shared = aligned_shared<Shared>();
    if (threadIdx.x == 0) {
        shared.query_ring.init(CONSUMER_WARPS);
        shared.key_ring.init(BLOCKS * CONSUMER_WARPS);
        shared.value_ring.init(BLOCKS * CONSUMER_WARPS);
    }
    __syncthreads();
    cluster_arrive();
    cluster_wait(); // every block's barriers are set up

    // The shuffle shows the compiler that all lanes have the same number.
    const int warp = __shfl_sync(ALL_LANES, threadIdx.x / WARP, 0);
    if (warp >= CONSUMER_WARPS) {
        keep_registers<PRODUCER_REGISTERS>();
        if (threadIdx.x == CONSUMER_WARPS * WARP)
            produce(call, maps, shared);
    } else {
        claim_registers<CONSUMER_REGISTERS>();
        Consumer{call, shared, warp}.run();
    }
    cluster_arrive();
    cluster_wait(); // no block ends while another may still signal to it
}

static bool map_rows(CUtensorMap *map, const Attention &call, const element_t *array, int length,
                     int box_rows)
{
    return map_tensor(map, array,
                      {{MOST_WIDTH, 1, LINE},
                       {call.heads, MOST_WIDTH, 1},
                       {length, call.row_stride(), box_rows},
                       {call.batches, length * call.row_stride(), 1}});
}

static int attend(const Attention &call, cudaStream_t stream)
{
    Maps maps;
    if (!map_rows(&maps.q, call, call.q, call.queries, QUERIES) ||
        !map_rows(&maps.k, call, call.k, call.keys, KEYS / BLOCKS) ||
        !map_rows(&maps.v, call, call.v, call.keys, KEYS / BLOCKS))
        return DECLINED;

    const int runs = divide_up(call.batches * call.heads * Jobs::per_head(call), Jobs::RUN);
    const int clusters = smaller(runs, device_attribute(cudaDevAttrMultiProcessorCount) / BLOCKS);
    Launch launch = {clusters * BLOCKS, THREADS, stream, sizeof(Shared) + PANEL_ALIGNMENT,
                     cluster_of(BLOCKS)};
    return launch(attend_in_turns, call, maps);
}
