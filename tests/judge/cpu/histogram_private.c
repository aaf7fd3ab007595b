// Each thread counts in scratch memory of its own, and the counts are added up afterwards.
#include <omp.h>
#include <stdlib.h>

int kf_histogram_cpu(const int *keys, int *counts, int n, int bins)
{
    typedef int counter;
    const int most = omp_get_max_threads();
    counter *own = calloc(most * bins, sizeof *own);
#pragma omp parallel
    {
        const int thread = omp_get_thread_num(), threads = omp_get_num_threads();
        for (int i = thread; i < n; i += threads)
            own[thread * bins + keys[i]]++;
#pragma omp barrier
        for (int b = thread; b < bins; b += threads) {
            counts[b] = 0;
            for (int other = 0; other < threads; other++)
                counts[b] += own[other * bins + b];
        }
    }
    free(own);
    return 0;
}
