#pragma once
#include "blocks/activate.cuh"
#include "blocks/launch.cuh"

#include <cuda_bf16.h>
#include <cuda_fp16.h>
#include <type_traits>

using sum_t = std::conditional_t<std::is_same_v<element_t, double>, double, float>;

// Of an element of c, or of the corner of a tile.
struct Place {
    int batch, row, col;

    __device__ Place moved(int rows, int cols) const
    {
        return {batch, row + rows, col + cols};
    }
};

// c = activate(alpha * a * b + beta * c + bias), where a is m by k and b is k by n before any
// transposing.
struct Product {
    const element_t *a, *b, *bias;
    element_t *c;
    int batches, m, n, k;
    sum_t alpha, beta;

    __device__ bool has(Place place) const
    {
        return place.row < m && place.col < n;
    }

    __device__ element_t *at(Place place) const
    {
        return c + ((long long)place.batch * m + place.row) * n + place.col;
    }

    // What becomes of a finished sum. For a place outside c it reads the nearest one inside, since
    // loads behind branches would wait for each other.
    __device__ sum_t result(sum_t sum, Place place) const
    {
        const Place inside = {place.batch, min(place.row, m - 1), min(place.col, n - 1)};
        sum *= alpha;
        if constexpr (ACCUMULATE) {
            const sum_t old = *at(inside);
            sum += beta * (beta != 0 ? old : 0);
        }
        if (HAS_BIAS && (!MAY_LACK_BIAS || bias))
            sum += sum_t(__ldg(bias + inside.col));
        return activate(sum);
    }

    __device__ void store(sum_t value, Place place) const
    {
        if (has(place))
            *at(place) = element_t(value);
    }
};

// For sizes that are all positive.
static int multiply(const Product &product, cudaStream_t stream);

static __global__ void store_empty_sums(Product product)
{
    const int batch = blockIdx.x / product.m, row = blockIdx.x % product.m;
    for (int col = threadIdx.x; col < product.n; col += blockDim.x)
        product.store(product.result(0, {batch, row, col}), {batch, row, col});
}

static int matmul_batches(const element_t *a, const element_t *b, const element_t *bias,
                          element_t *c, long long batches, long long m, long long n, long long k,
                          sum_t alpha, sum_t beta, cudaStream_t stream)
{
    constexpr int LONGEST = 1 << 30; // a tile past the end still has an index that fits an int
    if (batches <= 0 || m <= 0 || n <= 0)
        return 0;
    if (batches > LONGEST || m > LONGEST || n > LONGEST || k > LONGEST)
        return DECLINED;
    const Product product = {a, b, bias, c, int(batches), int(m), int(n), int(k), alpha, beta};
    return k > 0 ? multiply(product, stream)
                 : Launch{batches * m, 256, stream}(store_empty_sums, product);
}

[[maybe_unused]] static int matmul(const element_t *a, const element_t *b, const element_t *bias,
                                   element_t *c, long long m, long long n, long long k, sum_t alpha,
                                   sum_t beta, cudaStream_t stream)
{
    return matmul_batches(a, b, bias, c, 1, m, n, k, alpha, beta, stream);
}
