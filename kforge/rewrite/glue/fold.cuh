// Joins the threads' shares of a reduction, always in the same order.
enum kf_fold_way {
    kf_fold_sum,
    kf_fold_product,
    kf_fold_and,
    kf_fold_or,
    kf_fold_xor,
    kf_fold_all,
    kf_fold_any,
    kf_fold_min,
    kf_fold_max
};

constexpr int KF_FOLD_THREADS = 256;

template <kf_fold_way WAY, typename T> __device__ T kf_fold_join(T a, T b)
{
    if constexpr (WAY == kf_fold_and)
        return a & b;
    else if constexpr (WAY == kf_fold_or)
        return a | b;
    else if constexpr (WAY == kf_fold_xor)
        return a ^ b;
    else if constexpr (WAY == kf_fold_all || WAY == kf_fold_any)
        return WAY == kf_fold_all ? a && b : a || b;
    else if constexpr (WAY == kf_fold_min || WAY == kf_fold_max)
        return (WAY == kf_fold_min ? b < a : b > a) || a != a ? b : a;
    else
        return WAY == kf_fold_sum ? a + b : a * b;
}

// Each block leaves one result, or joins it onto the one that is there.
template <kf_fold_way WAY, typename T>
__global__ void kf_fold_blocks(const T *shares, int count, T *results, bool onto)
{
    __shared__ T values[KF_FOLD_THREADS];
    const int own = threadIdx.x, first = blockIdx.x * KF_FOLD_THREADS + own;
    if (first < count) {
        const int stride = gridDim.x * KF_FOLD_THREADS;
        T value = shares[first];
        for (int at = first + stride; at < count; at += stride)
            value = kf_fold_join<WAY>(value, shares[at]);
        values[own] = value;
    }
    for (int apart = KF_FOLD_THREADS / 2; apart; apart /= 2) {
        __syncthreads();
        if (own < apart && first + apart < count)
            values[own] = kf_fold_join<WAY>(values[own], values[own + apart]);
    }
    if (own == 0)
        results[blockIdx.x] = onto ? kf_fold_join<WAY>(results[blockIdx.x], values[0]) : values[0];
}

// `shares` has room for KF_FOLD_THREADS more than `count`.
template <kf_fold_way WAY, typename T>
static void kf_fold(T *shares, int count, T *result, cudaStream_t stream)
{
    if (count > 32 * KF_FOLD_THREADS) {
        const int wanted = count / (4 * KF_FOLD_THREADS);
        const int blocks = wanted < KF_FOLD_THREADS ? wanted : KF_FOLD_THREADS;
        kf_fold_blocks<WAY>
            <<<blocks, KF_FOLD_THREADS, 0, stream>>>(shares, count, shares + count, false);
        shares += count;
        count = blocks;
    }
    kf_fold_blocks<WAY><<<1, KF_FOLD_THREADS, 0, stream>>>(shares, count, result, true);
}
