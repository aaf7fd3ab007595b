// Very long rows stream through rings in the shared memory of a team of blocks, and are read once.
// A ring is longer than a block's part of a row, so reading and writing go on at a steady rate
// while the team exchanges its summaries. Registers hold most of the table entries.
//
// @recipe
//   format    1
//   operation softmax log_softmax layer_norm rms_norm
//   idea      overlap_exchange
//   rung      4
//   arch      sm_80+
//   type      f32
//   when      MOST_COLS > 32768 && MOST_COLS <= 32768 * units && cols % 4 == 0
//   how       a ring in shared memory for each block

// tune THREADS=512,256 FLIGHT_KIB=24,32,48,16 PEEK_KIB=24,8 RING_KIB=224,160
// require (RING_KIB + 1) * 1024 <= shared_limit && (RING_KIB + 65) * 1024 > shared_limit
// require RING_KIB - FLIGHT_KIB >= 128

#include OPERATION

#include "blocks/async_copy.cuh"
#include "blocks/teams.cuh"

// In a step each thread writes one pack, and starts to copy the one that comes RING packs later
// into its slot. FLIGHT steps on, that has landed and is summed up, which is LAG steps before it is
// written. No other thread touches a thread's slots, so they need no barrier.
using Own = Fragment<4, TEAM_SPAN / THREADS, THREADS>;
constexpr int PACKS = Own::PACKS; // steps for a row
constexpr int RING = RING_KIB * 64 / THREADS, FLIGHT = FLIGHT_KIB * 64 / THREADS;
constexpr int LAG = RING - FLIGHT, GROUP = 1024 / THREADS;
static_assert(RING % GROUP == 0, "a group does not wrap around the ring");
static_assert(LAG >= PACKS && LAG < 2 * PACKS, "each turn posts the next turn's row");

// How many steps early it asks for table entries, and for the team's summaries.
constexpr int EARLY = 1536 / THREADS, PEEK = PEEK_KIB * 64 / THREADS;

// The packs of table entries that registers have room for. The others stay in the L2 cache only if
// the rows give way to them.
constexpr int HELD = THREADS == 256 ? 42 : 12;
constexpr Access STREAM = Operation::TABLES ? Access::ONCE : Access::PLAIN;

// Packs are summed up GROUP at a time, from pack `first` of the row on.
__device__ __forceinline__ Summary summarize_group(const Own &own, int first, const Pack<4> *slots)
{
    Fragment<4, 4 * GROUP, THREADS> group(first * Own::STEP, own.left, 0);
    group.for_each_pack([&](int i) { group.packs[i] = slots[i * THREADS]; });
    return summarize(group);
}

// The entries that are not held are spread evenly, and are fetched again for each row.
struct Tables {
    Pack<4> entries[PACKS][Operation::TABLES + 1];

    __device__ __forceinline__ void fetch(const Operation &operation, const Own &own, int i,
                                          bool held, bool wanted)
    {
        constexpr int ALL = PACKS * (Operation::TABLES ? Operation::TABLES : 1);
#pragma unroll
        for (int t = 0; t < Operation::TABLES; t++)
            if (((i * Operation::TABLES + t) * HELD % ALL < HELD) == held)
                entries[i][t] = load_if<Access::CONSTANT, 4>(wanted && own.has(i),
                                                             own.address(operation.tables[t], i));
    }
};

// The rows that a block writes, counted from the one of the present turn.
struct Turn {
    long long row, count;
    int step;

    __device__ long long at(int later) const
    {
        return row + later * step;
    }

    __device__ bool has(int later) const
    {
        return at(later) >= 0 && at(later) < count;
    }
};

__global__ void __launch_bounds__(THREADS, 1)
    rows_through_ring(Operation operation, Rows rows, Team team)
{
    extern __shared__ float4 shared[];
    Pack<4> *ring = reinterpret_cast<Pack<4> *>(shared) + threadIdx.x;
    const Own own(team.rank() * TEAM_SPAN, rows.cols, threadIdx.x);
    Tables tables = {};
    own.for_each_pack([&](int i) { tables.fetch(operation, own, i, true, true); });

    Summary summary = empty_summary();
    Map map = {};
    uint4 peeked = {};
    int slot = 0, landed = LAG / GROUP * GROUP;

    // The first two turns write nothing, and only fill the ring.
    Turn turn = {team.first_row() - 2 * team.row_step(), rows.count, team.row_step()};
    for (; turn.row < rows.count; turn.row = turn.at(1)) {
        if (turn.has(0))
            map = operation.map(team.collect<THREADS>(turn.row, peeked));

        own.for_each_pack([&](int i) {
            const int soon = i + EARLY, copied = i + RING, summed = i + LAG;
            tables.fetch(operation, own, soon % PACKS, false, turn.has(soon / PACKS));

            const auto entries = [&](int t) { return tables.entries[i][t]; };
            store_if<STREAM>(turn.has(0) && own.has(i),
                             own.address(rows.y + turn.row * rows.cols, i),
                             map_pack<Operation>(map, ring[slot * THREADS], entries));
            const float *x = rows.x + turn.at(copied / PACKS) * rows.cols;
            copy_async_if<STREAM>(turn.has(copied / PACKS) && own.has(copied % PACKS),
                                  &ring[slot * THREADS], own.address(x, copied % PACKS));

            await_copies<FLIGHT>();
            if (summed % GROUP == GROUP - 1) {
                const int first = summed % PACKS / GROUP * GROUP;
                summary = merge(summary, summarize_group(own, first, &ring[landed * THREADS]));
                landed = landed + GROUP == RING ? 0 : landed + GROUP;
            }
            if (summed % PACKS == PACKS - 1) {
                if (turn.has(1))
                    team.post<THREADS>(turn.at(1), summary);
                summary = empty_summary();
            }
            if (i + PEEK == PACKS && turn.has(1))
                peeked = team.peek(turn.at(1));

            slot = slot + 1 == RING ? 0 : slot + 1;
        });
    }
}

template <int WIDTH>
static int process_rows(const Operation &operation, Rows rows, cudaStream_t stream)
{
    return process_in_teams<WIDTH>(WIDTH == 4 ? rows_through_ring : nullptr, THREADS,
                                   RING_KIB * 1024, operation, rows, stream);
}
