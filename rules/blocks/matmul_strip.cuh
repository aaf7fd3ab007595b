#pragma once
#include "blocks/matmul.cuh"
#include "blocks/warp.cuh"

// Tensor cores leave a warp with the sums of a strip of 16 rows, in pairs of neighbours.
enum { STRIP_ROWS = 16 };

// Of sums[index] in this lane.
__device__ __forceinline__ Place place_in_strip(Place corner, int index)
{
    const int lane = threadIdx.x % WARP;
    return corner.moved(lane / 4 + index / 2 % 2 * 8, index / 4 * 8 + lane % 4 * 2 + index % 2);
}

// Turns sums into results. It comes before any store, which the loads could not be moved past.
template <int COUNT>
__device__ __forceinline__ void finish_strip(const Product &product, float (&sums)[COUNT],
                                             Place corner)
{
#pragma unroll
    for (int i = 0; i < COUNT; i++)
        sums[i] = product.result(sums[i], place_in_strip(corner, i));
}

template <int COUNT>
__device__ __forceinline__ void store_strip(const Product &product, const float (&results)[COUNT],
                                            Place corner)
{
    struct alignas(2 * sizeof(element_t)) Pair {
        element_t first, second;
    };
    if (product.n % 2) {
#pragma unroll
        for (int i = 0; i < COUNT; i++)
            product.store(results[i], place_in_strip(corner, i));
        return;
    }
#pragma unroll
    for (int i = 0; i < COUNT; i += 2) {
        const Place place = place_in_strip(corner, i);
        if (product.has(place))
            *reinterpret_cast<Pair *>(product.at(place)) = {element_t(results[i]),
                                                            element_t(results[i + 1])};
    }
}

// Tensor cores round their sums towards zero, which over thousands of terms costs more than FP32
// allows. So they sum short runs, and those are added here, rounding to nearest.
template <int COUNT>
__device__ __forceinline__ void add_run(float (&sums)[COUNT], const float (&run)[COUNT])
{
#pragma unroll
    for (int i = 0; i < COUNT; i++)
        sums[i] += run[i];
}
