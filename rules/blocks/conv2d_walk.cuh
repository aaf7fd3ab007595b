#pragma once
#include "blocks/conv2d_window.cuh"
#include "blocks/device.cuh"

#include <type_traits>

// A walk is the order in which a team of four warps visits pixels, 16 for each warp at a step, and
// what becomes of their sums, which lie as wgmma leaves them. All four take the same number of
// steps. `take` may keep values from one step to the next in its second array.
constexpr int TEAM_WARPS = 4, TEAM = TEAM_WARPS * WARP, WARP_PIXELS = 16;

// The shuffle shows the compiler that a warp agrees on this, and so on all that a walk does.
__device__ __forceinline__ int own_warp()
{
    return __shfl_sync(ALL_LANES, threadIdx.x / WARP, 0);
}

// Which of its warp's pixels a lane has.
__device__ __forceinline__ int own_pixel(int half)
{
    return threadIdx.x % WARP / QUAD + half * (WARP_PIXELS / 2);
}

// Where a lane writes: one pixel, in two neighbouring filters of every eight.
struct Outlet {
    float *y;
    int filters_left;

    __device__ Outlet(const Convolution &conv, Pixel pixel, int filter)
        : y(conv.y + (size_t(pixel.image) * FILTERS + filter) * (ROWS * COLS) +
            (pixel.row * COLS + pixel.col)),
          filters_left(pixel.exists ? FILTERS - filter : 0)
    {
    }

    template <int TILE> __device__ void write(int filter, float value) const
    {
        const int exists =
            filters_left > (FILTERS % TILE ? filter : 0); // whole tiles need one test
        asm volatile(IF_OPERAND(0, "st.global.f32 [%1], %2")
                     :
                     : "r"(exists), "l"(y + filter * (ROWS * COLS)), "f"(value));
    }
};

// Finishes and writes a lane's sums. Neighbouring lanes swap those of their second pixel, so that a
// store covers 16 pixels of two filters and not 8 of four, which would touch more sectors.
template <int SUMS>
__device__ __forceinline__ void write_sums(const Convolution &conv, const float (&sums)[SUMS],
                                           int first_filter, Pixel first, Pixel second)
{
    constexpr int TILE = 2 * SUMS;
    const int own_filter = first_filter + threadIdx.x % QUAD * 2;
    const bool odd = threadIdx.x % 2;
    const Outlet own(conv, first, own_filter), other(conv, second, own_filter ^ 2);
    const Outlet early = odd ? other : own, late = odd ? own : other;
    float biases[SUMS / 2];
#pragma unroll
    for (int i = 0; i < SUMS / 2; i++) {
        const int filter = own_filter + i / 2 * 8 + i % 2;
        biases[i] = conv.bias_of(FILTERS % TILE ? min(filter, FILTERS - 1) : filter);
    }
#pragma unroll
    for (int i = 0; i < SUMS / 2; i++) {
        const int filter = i / 2 * 8 + i % 2, at = i / 2 * 4 + i % 2;
        const float kept = activate(sums[at] + biases[i]);
        const float got = __shfl_xor_sync(ALL_LANES, activate(sums[at + 2] + biases[i]), 1);
        early.write<TILE>(filter, odd ? got : kept);
        late.write<TILE>(filter, odd ? kept : got);
    }
}

// Takes the pixels in the order of memory, so none is wasted at the end of a row. A block has one
// run of them, through which its teams leapfrog and so share what is in L1.
struct PlainWalk {
    int step, end, teams, batch;
    int member = own_warp() % TEAM_WARPS;

    static __host__ __device__ long long count(int batch)
    {
        return divide_up(1LL * batch * ROWS * COLS, TEAM_WARPS * WARP_PIXELS);
    }

    __device__ PlainWalk(int batch, int block, int blocks, int teams)
        : step(count(batch) * block / blocks + own_warp() / TEAM_WARPS),
          end(count(batch) * (block + 1) / blocks), teams(teams), batch(batch)
    {
    }

    __device__ bool done() const
    {
        return step >= end;
    }

    __device__ void advance()
    {
        step += teams;
    }

    __device__ Pixel pixel(int half) const
    {
        const unsigned index = (step * TEAM_WARPS + member) * WARP_PIXELS + own_pixel(half);
        const int image = index / (ROWS * COLS), place = index % (ROWS * COLS);
        return {image, place / COLS, place % COLS, !done() && image < batch};
    }

    template <int SUMS>
    __device__ void take(const Convolution &conv, const float (&sums)[SUMS], float (&)[SUMS],
                         int first_filter) const
    {
        write_sums(conv, sums, first_filter, pixel(0), pixel(1));
    }
};

// Each warp goes down a strip of an image, so the maximum over a pool's rows stays in its registers
// and that over its columns takes only shuffles. A team has four strips, and a run of their pools.
// Without a pool, each pixel counts as one.
struct StripWalk {
    static_assert(POOL <= WARP_PIXELS, "a pool lies within one warp");
    static constexpr int STRIPS = divide_up(COLS, (WARP_PIXELS - POOL) / HOP + 1);
    static constexpr int STRIP_POOLS = divide_up(COLS, STRIPS),
                         PIXELS = (STRIP_POOLS - 1) * HOP + POOL;
    static constexpr bool SHARES_ROW = POOL == HOP + 1; // a pool's last row is the next one's first

    int pools, end, batch; // `pools` counts rows of pools, down one set of strips after another
    int row = 0;           // within them
    int member = own_warp() % TEAM_WARPS;

    static __host__ __device__ long long count(int batch)
    {
        return divide_up(1LL * batch * STRIPS, TEAM_WARPS) * ROWS;
    }

    __device__ StripWalk(int batch, int block, int blocks, int teams) : batch(batch)
    {
        const int team = block * teams + own_warp() / TEAM_WARPS;
        pools = count(batch) * team / (blocks * teams);
        end = count(batch) * (team + 1) / (blocks * teams);
    }

    __device__ bool done() const
    {
        return pools >= end;
    }

    __device__ void advance()
    {
        if (++row < POOL)
            return;
        pools++;
        row = SHARES_ROW && pools % ROWS != 0;
    }

    // The strip's first pool in this row of pools.
    __device__ Pixel first_pool() const
    {
        const unsigned strip = unsigned(pools) / ROWS * TEAM_WARPS + member;
        const int image = strip / STRIPS, col = strip % STRIPS * STRIP_POOLS;
        return {image, int(unsigned(pools) % ROWS), col, !done() && image < batch};
    }

    __device__ Pixel first_pixel() const
    {
        const Pixel pool = first_pool();
        return {pool.image, pool.row * HOP + row, pool.col * HOP, pool.exists};
    }

    __device__ Pixel pixel(int half) const
    {
        const Pixel first = first_pixel();
        return {first.image, first.row, first.col + own_pixel(half), first.exists};
    }

    // The pool that starts at one of the lane's pixels, if any does.
    __device__ Pixel own_pool(int half) const
    {
        const Pixel first = first_pool();
        const int pool = own_pixel(half) / HOP, col = first.col + pool;
        return {first.image, first.row, col,
                first.exists && own_pixel(half) % HOP == 0 && pool < STRIP_POOLS && col < COLS};
    }

    // Leaves each pixel with the maximum of the POOL pixels that start there.
    static __device__ void pool_columns(float &first, float &second)
    {
        const float low = first, high = second;
#pragma unroll
        for (int distance = 1; distance < POOL; distance++) {
            const int from = threadIdx.x + distance * QUAD;
            const float next_low = __shfl_sync(ALL_LANES, low, from);
            const float next_high = __shfl_sync(ALL_LANES, high, from);
            first = fmaxf(first, own_pixel(0) + distance < WARP_PIXELS / 2 ? next_low : next_high);
            second = fmaxf(second, next_high);
        }
    }

    template <int SUMS>
    __device__ void take(const Convolution &conv, const float (&sums)[SUMS], float (&best)[SUMS],
                         int first_filter) const
    {
#pragma unroll
        for (int i = 0; i < SUMS; i++)
            best[i] = row ? fmaxf(best[i], sums[i]) : sums[i];
        if (row < POOL - 1)
            return;

#pragma unroll
        for (int i = 0; i < SUMS / 2; i++)
            pool_columns(best[i / 2 * 4 + i % 2], best[i / 2 * 4 + i % 2 + 2]);
        write_sums(conv, best, first_filter, own_pool(0), own_pool(1));
#pragma unroll
        for (int i = 0; i < SUMS; i++)
            best[i] = sums[i];
    }
};

using Walk = std::conditional_t<(POOL > 1), StripWalk, PlainWalk>;

// Whether the walks' ints are enough, with room for the steps past the end.
static bool can_walk(const Convolution &conv)
{
    return is_compiled_for(conv.geometry) && 1LL * conv.batch * ROWS * COLS < INT_MAX / 2;
}

// One for each multiprocessor, and equally many for each tile of filters.
template <typename Order> static long long count_blocks(const Convolution &conv, int tiles)
{
    const int units = device_attribute(cudaDevAttrMultiProcessorCount);
    return smaller(units > tiles ? units / tiles : 1, Order::count(conv.batch)) * tiles;
}
