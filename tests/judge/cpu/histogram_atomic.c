// Threads add to the counts atomically.
#include <string.h>

int kf_histogram_cpu(const int *keys, int *counts, int n, int bins)
{
    memset(counts, 0, bins * sizeof *counts);
#pragma omp parallel for
    for (int i = 0; i < n; i++) {
#pragma omp atomic
        counts[keys[i]]++;
    }
    return 0;
}
