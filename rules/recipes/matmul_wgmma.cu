// One thread of each block has the copy engine fill a ring of stages, and warpgroups multiply
// straight from those. Blocks stay for tile after tile, so the ring is full again when a tile ends.
// The blocks of a cluster take tiles above one another, and each fetches a share of b for all.
//
// @recipe
//   format    1
//   operation matmul
//   idea      specialize_warps
//   rung      3
//   arch      sm_90
//   type      f16 bf16 f32
//   how       wgmma on tiles that the copy engine brings

// tune TILE_N=256,192,128,64 TILE_M=128,64 CLUSTER=1,2 BAND=16,8
// require TILE_N * element_bytes <= 512 && TILE_N % (64 * CLUSTER) == 0
// require MOST_M > TILE_M * CLUSTER / 2 || TILE_M * CLUSTER == 64

#include OPERATION

#include "blocks/cluster.cuh"
#include "blocks/device.cuh"
#include "blocks/matmul_outbox.cuh"
#include "blocks/matmul_tiling.cuh"
#include "blocks/pipeline.cuh"
#include "blocks/wgmma.cuh"

using TileStage = Stage<TILE_M, TILE_N>;
using ClusterTiling = Tiling<CLUSTER * TILE_M, TILE_N, BAND>;
using Sums = float[TILE_N / 2];

constexpr int CONSUMER_WARPS = TILE_M / STRIP_ROWS;
constexpr int THREADS = WARPGROUP + CONSUMER_WARPS * WARP;
constexpr int STAGES = smaller(8, (192 << 10) / sizeof(TileStage));
constexpr int RUN = 16; // steps between calls of add_run

struct Shared {
    TileStage stages[STAGES];
    Tray trays[CONSUMER_WARPS][Outbox<TILE_N>::TRAYS];
    Pipeline<STAGES> pipeline;
};

struct Job {
    CUtensorMap a, b, c;
    Product product;
    ClusterTiling tiling;
    int steps;
    bool c_is_mapped;
};

template <typename F> __device__ __forceinline__ void for_each_tile(const Job &job, F work)
{
    for (unsigned tile = blockIdx.x / CLUSTER; tile < job.tiling.count; tile += gridDim.x / CLUSTER)
        work(job.tiling.corner(tile).moved(blockIdx.x % CLUSTER * TILE_M, 0));
}

// Each of SHARERS blocks fetches some of the panels for all of them.
template <bool ALONG_K, int SHARERS, int COUNT>
__device__ __forceinline__ void load_panels(Panel (&panels)[COUNT], const CUtensorMap &map,
                                            int first, int depth, int plane, Mbarrier *full)
{
#pragma unroll
    for (int i = 0; i < COUNT / SHARERS; i++) {
        const int panel = i * SHARERS + blockIdx.x % SHARERS, across = first + panel * LINE;
        const int at[] = {ALONG_K ? depth : across, ALONG_K ? across : depth, plane};
        if constexpr (SHARERS > 1)
            broadcast_box(&panels[panel], map, at, full, (1 << SHARERS) - 1);
        else
            load_box(&panels[panel], map, at, full);
    }
}

__device__ __forceinline__ void produce(const Job &job, Shared &shared)
{
    Turn<STAGES> turn;
    for_each_tile(job, [&](Place tile) {
        for (int depth = 0; depth < job.steps * LINE; depth += LINE, turn.advance()) {
            TileStage &stage = shared.stages[turn.stage];
            Mbarrier *full = shared.pipeline.acquire(turn, sizeof stage);
            load_panels<A_ALONG_K, 1>(stage.a, job.a, tile.row, depth, tile.batch, full);
            load_panels<B_ALONG_K, CLUSTER>(stage.b, job.b, tile.col, depth, tile.batch, full);
        }
    });

    // The block must outlast its peers' arrivals at its barriers.
    for (int i = 0; CLUSTER > 1 && i < STAGES; i++, turn.advance())
        shared.pipeline.empty[turn.stage].wait(turn.phase ^ 1);
}

template <bool ALONG_K>
__device__ __forceinline__ Descriptor describe_slice(const Panel *panels, int slice)
{
    return describe_panel(panels, sizeof(Panel)) +
           slice * SLICE * (ALONG_K ? int(sizeof(part_t)) : LINE_BYTES);
}

// A thread of a warpgroup that computes 64 rows of each tile.
struct Consumer {
    Shared &shared;
    int warp;
    Outbox<TILE_N> outbox;
    Turn<STAGES> turn;

    // Products of different shapes are not ordered, so a split float's two have a sum each.
    __device__ void start_step(Sums &heads, Sums &parts, bool accumulate)
    {
        constexpr Major A = A_ALONG_K ? Major::K : Major::MN, B = B_ALONG_K ? Major::K : Major::MN;
        const TileStage &stage = shared.stages[turn.stage];
        shared.pipeline.await(turn);
        wgmma_fence();
#pragma unroll
        for (int slice = 0; slice < SLICES; slice++) {
            const Descriptor a = describe_slice<A_ALONG_K>(&stage.a[warp / 4], slice);
            const Descriptor b = describe_slice<B_ALONG_K>(stage.b, slice);
            if (slice < HEAD_SLICES)
                wgmma<float>(heads, a, b, accumulate || slice > 0);
            else
                wgmma<part_t, A, B>(parts, a, b, SPLIT || accumulate || slice > 0);
        }
        wgmma_commit();
        turn.advance();
    }

    // Every block of the cluster writes to the stage, so each must hear that it is free.
    __device__ void release(int stage)
    {
        const int lane = threadIdx.x % WARP;
        if (CLUSTER == 1 && lane == 0)
            shared.pipeline.empty[stage].arrive();
        if (CLUSTER > 1 && lane < CLUSTER)
            arrive_at_peer(lane, &shared.pipeline.empty[stage]);
    }

    // One step is always queued behind the one that runs.
    __device__ void sum_steps(Sums &heads, Sums &parts, int steps)
    {
        int running = turn.stage;
        start_step(heads, parts, false);
        for (int step = 1; step < steps; step++) {
            const int queued = turn.stage;
            start_step(heads, parts, true);
            wgmma_wait<1>();
            release(running);
            running = queued;
            if constexpr (!SPLIT)
                outbox.send_next();
        }
        wgmma_wait();
        pin(parts);
        release(running);
    }

    __device__ void compute(const Job &job, Place strip)
    {
        Sums sums = {}, run = {};
        if constexpr (SPLIT) {
            Sums corrections = {};
            pin(corrections);
            for (int left = job.steps; left > 0; left -= RUN) {
                sum_steps(run, corrections, min(left, RUN));
                pin(run);
                add_run(sums, run);
            }
            add_run(sums, corrections);
        } else {
            sum_steps(run, sums, job.steps);
        }
        finish_strip(job.product, sums, strip);
        if constexpr (SPLIT)
            store_strip(job.product, sums, strip);
        else
            outbox.fill(sums, strip);
    }
};

__device__ __forceinline__ void consume(const Job &job, Shared &shared, int warp)
{
    Consumer consumer = {
        shared, warp, {job.product, job.c_is_mapped ? &job.c : nullptr, shared.trays[warp]}};
    for_each_tile(job,
                  [&](Place tile) { consumer.compute(job, tile.moved(warp * STRIP_ROWS, 0)); });
    consumer.outbox.send_rest();
    await_stores();
}

__global__ void __launch_bounds__(THREADS, 1) multiply_tiles(const __grid_constant__ Job job)
{
    Shared &shared = aligned_shared<Shared>();
    if (threadIdx.x == 0) {
        prefetch_map(job.a);
        prefetch_map(job.b);
        shared.pipeline.init(CLUSTER * CONSUMER_WARPS);
    }
    __syncthreads();
    if constexpr (CLUSTER > 1) {
        cluster_arrive();
        cluster_wait(); // every block has set its barriers up
    }

    // The shuffle tells the compiler that all lanes agree, so descriptors get uniform registers.
    const int warp = __shfl_sync(ALL_LANES, threadIdx.x / WARP, 0);
    constexpr bool SHORT_OF_REGISTERS = THREADS > 256;
    if (warp >= CONSUMER_WARPS) {
        if constexpr (SHORT_OF_REGISTERS)
            keep_registers<40>();
        if (threadIdx.x == CONSUMER_WARPS * WARP)
            produce(job, shared);
    } else {
        if constexpr (SHORT_OF_REGISTERS)
            claim_registers<232>();
        consume(job, shared, warp);
    }
}

static bool map_planes(CUtensorMap *map, Operand operand, int planes, int box_lines)
{
    return map_tensor(map, operand.start,
                      {{operand.pitch, 1, LINE},
                       {operand.lines, operand.pitch, box_lines},
                       {planes, (long long)operand.lines * operand.pitch, 1}});
}

static int multiply(const Product &product, cudaStream_t stream)
{
    Job job = {{}, {}, {}, product, ClusterTiling(product), steps_for(product.k)};
    const Operand c = {reinterpret_cast<part_t *>(product.c), product.m, product.n};
    job.c_is_mapped =
        !SPLIT && product.n % CHUNK == 0 && map_planes(&job.c, c, product.batches, STRIP_ROWS);
    if (job.tiling.count > INT_MAX)
        return DECLINED;

    const int room = divide_up(device_attribute(cudaDevAttrMultiProcessorCount), CLUSTER);
    Launch launch = {smaller(job.tiling.count, room) * CLUSTER, THREADS, stream,
                     sizeof(Shared) + PANEL_ALIGNMENT};
    if (CLUSTER > 1)
        launch.attribute = cluster_of(CLUSTER);
    return with_operands(product, stream, [&](Operand a, Operand b) {
        const int planes = product.batches;
        const bool mapped =
            map_planes(&job.a, a, planes, LINE) && map_planes(&job.b, b, planes, LINE);
        return mapped ? launch(multiply_tiles, job) : DECLINED;
    });
}
