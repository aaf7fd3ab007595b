#include <omp.h>

/* A loop takes every core only if its caller has left them free: it is not in a parallel region,
 * and no other thread is in one of these loops. */
static int kf_loops_under_way;

static inline int kf_claim_threads(void)
{
    const int others = __atomic_fetch_add(&kf_loops_under_way, 1, __ATOMIC_RELAXED);
    return others || omp_in_parallel() ? 1 : omp_get_max_threads();
}

static inline void kf_release_threads(void)
{
    __atomic_fetch_sub(&kf_loops_under_way, 1, __ATOMIC_RELAXED);
}
