// A very long row stays in the registers of a team of blocks, up to the whole device, so it is read
// once. Shared memory holds table entries, and the start of the next row, which arrives while the
// team exchanges its summaries.
//
// @recipe
//   format    1
//   operation softmax log_softmax layer_norm rms_norm
//   idea      hold_in_grid
//   rung      3
//   arch      sm_80+
//   type      f32
//   when      MOST_COLS > 32768 && MOST_COLS <= 32768 * units
//   how       a cooperative launch, with a team of blocks for each row

// tune STAGED_KIB=32,48,64,16 SHARED_KIB=224,160,96 THREADS=512,1024
// require (SHARED_KIB + 1) * 1024 <= shared_limit && (SHARED_KIB + 65) * 1024 > shared_limit

#include OPERATION

#include "blocks/async_copy.cuh"
#include "blocks/teams.cuh"

// Floats for each thread: of the row, of the next row, and of the tables.
constexpr int ITEMS = TEAM_SPAN / THREADS;
constexpr int STAGED = STAGED_KIB * 256 / THREADS;
constexpr int CACHED = smaller(Operation::TABLES * ITEMS, SHARED_KIB * 256 / THREADS - STAGED);

// No other thread touches a thread's packs in shared memory, so they need no barrier.
template <int WIDTH> struct Holding {
    using Own = Fragment<WIDTH, ITEMS, THREADS>;
    static constexpr int DIRECT = Own::PACKS - STAGED / WIDTH; // packs that are not staged
    Own own;
    Pack<WIDTH> *shared;

    __device__ Pack<WIDTH> *staged(int i) const
    {
        return shared + (i - DIRECT) * THREADS;
    }

    __device__ static bool is_cached(int i, int table)
    {
        return (i * Operation::TABLES + table) * WIDTH < CACHED;
    }

    __device__ Pack<WIDTH> *cached(int i, int table) const
    {
        return shared + (STAGED / WIDTH + i * Operation::TABLES + table) * THREADS;
    }

    __device__ __forceinline__ void cache_tables(const Operation &operation) const
    {
        own.for_each_pack([&](int i) {
#pragma unroll
            for (int t = 0; t < Operation::TABLES; t++)
                if (is_cached(i, t))
                    copy_async_if(own.has(i), cached(i, t), own.address(operation.tables[t], i));
        });
    }

    __device__ __forceinline__ void stage(const float *next, bool more) const
    {
#pragma unroll
        for (int i = DIRECT; i < Own::PACKS; i++)
            copy_async_if(more && own.has(i), staged(i), own.address(next, i));
    }

    // Each register takes the next row's element as soon as it is free, so that reads and writes
    // overlap.
    __device__ __forceinline__ void write_and_load(const Operation &operation, Map map, float *y,
                                                   const float *next, bool more)
    {
        await_copies();
        own.for_each_pack([&](int i) {
            const auto entries = [&](int t) {
                return is_cached(i, t)
                           ? *cached(i, t)
                           : own.template fetch<Access::CONSTANT>(operation.tables[t], i);
            };
            store_if<Access::ONCE>(own.has(i), own.address(y, i),
                                   map_pack<Operation>(map, own.packs[i], entries));
            own.packs[i] =
                i < DIRECT ? load_if<Access::ONCE, WIDTH>(more && own.has(i), own.address(next, i))
                           : *staged(i);
        });
    }
};

template <int WIDTH>
__global__ void __launch_bounds__(THREADS, 1)
    row_per_team(Operation operation, Rows rows, Team team)
{
    extern __shared__ float4 shared[];
    Holding<WIDTH> holding = {{team.rank() * TEAM_SPAN, rows.cols, int(threadIdx.x)},
                              reinterpret_cast<Pack<WIDTH> *>(shared) + threadIdx.x};
    holding.own.template load<Access::ONCE>(rows.x + team.first_row() * rows.cols);
    holding.cache_tables(operation);

    const int step = team.row_step();
    for (long long row = team.first_row(); row < rows.count; row += step) {
        const float *next = rows.x + (row + step) * rows.cols;
        const bool more = row + step < rows.count;
        holding.stage(next, more);
        team.post<THREADS>(row, summarize(holding.own));
        const Map map = operation.map(team.collect<THREADS>(row, team.peek(row)));
        holding.write_and_load(operation, map, rows.y + row * rows.cols, next, more);
    }
}

template <int WIDTH>
static int process_rows(const Operation &operation, Rows rows, cudaStream_t stream)
{
    constexpr int SHARED_BYTES = (STAGED + CACHED) * THREADS * sizeof(float);
    return process_in_teams<WIDTH>(row_per_team<WIDTH>, THREADS, SHARED_BYTES, operation, rows,
                                   stream);
}
