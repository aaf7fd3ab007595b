#pragma once
#include "blocks/launch.cuh"
#include "blocks/narrow_pack.cuh"

// `look_up(t)` gives the pack's entries in the operation's table t.
template <typename Operation, int WIDTH, typename Map, typename LookUp>
__device__ __forceinline__ Pack<WIDTH> map_pack(Map map, Pack<WIDTH> pack, LookUp look_up)
{
    float entries[WIDTH][Operation::TABLES + 1];
#pragma unroll
    for (int t = 0; t < Operation::TABLES; t++) {
        const Pack<WIDTH> table = look_up(t);
#pragma unroll
        for (int j = 0; j < WIDTH; j++)
            entries[j][t] = table.at[j];
    }
#pragma unroll
    for (int j = 0; j < WIDTH; j++)
        pack.at[j] = map(pack.at[j], entries[j]);
    return pack;
}

// One thread's COUNT elements, as floats in registers, of a span of columns that TEAM threads
// share. Neighbouring threads hold neighbouring packs, so that their accesses coalesce.
template <int WIDTH, int COUNT, int TEAM> struct Fragment {
    static constexpr int PACKS = COUNT / WIDTH, STEP = TEAM * WIDTH, SPAN = TEAM * COUNT;

    long long first; // the column of the first pack
    int left;        // columns from there to the end of the span or the row
    Pack<WIDTH> packs[PACKS];

    __device__ Fragment(long long start, long long end, int member)
        : first(start + member * WIDTH), left(end < first ? 0 : smaller(end - first, SPAN))
    {
    }

    __device__ bool has(int i) const
    {
        return i * STEP < left;
    }

    template <typename T> __device__ T *address(T *row, int i) const
    {
        return opaque(row + first) + i * STEP;
    }

    __device__ int count() const
    {
        return (left + STEP - 1) / STEP * WIDTH;
    }

    template <typename Visit> __device__ __forceinline__ void for_each_pack(Visit visit) const
    {
#pragma unroll
        for (int i = 0; i < PACKS; i++)
            visit(i);
    }

    template <typename Visit> __device__ __forceinline__ void for_each(Visit visit) const
    {
        for_each_pack([&](int i) {
#pragma unroll
            for (int j = 0; j < WIDTH; j++)
                if (has(i))
                    visit(packs[i].at[j]);
        });
    }

    template <Access ACCESS> __device__ Pack<WIDTH> fetch(const element_t *row, int i) const
    {
        return load_if<ACCESS, WIDTH>(has(i), address(row, i));
    }

    template <Access ACCESS = Access::PLAIN>
    __device__ __forceinline__ void load(const element_t *row)
    {
        for_each_pack([&](int i) { packs[i] = fetch<ACCESS>(row, i); });
    }

    template <Access ACCESS = Access::PLAIN, typename Operation, typename Map>
    __device__ __forceinline__ void write(const Operation &operation, Map map, element_t *row) const
    {
        for_each_pack([&](int i) {
            const auto entries = [&](int t) {
                return fetch<Access::CONSTANT>(operation.tables[t], i);
            };
            store_if<ACCESS>(has(i), address(row, i), map_pack<Operation>(map, packs[i], entries));
        });
    }
};
