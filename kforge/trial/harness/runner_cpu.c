/* The runner's `cpu` target: shared pages, OpenMP threads and the monotonic clock. */
#include "runner.h"

#include <malloc.h>
#include <omp.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <time.h>

static struct {
    int threads;
    size_t flush_bytes; /* for each thread */
    char *flush;
} cpu;

void target_open(int gpu, size_t cache_bytes, struct reply *reply)
{
    (void)gpu;
    cpu.threads = omp_get_max_threads();
    cpu.flush_bytes = 2 * cache_bytes;
    cpu.flush = malloc(cpu.flush_bytes * cpu.threads);
    if (!cpu.flush)
        runner_complain(reply, TROUBLE_MEMORY, "out of memory");
}

char *target_map(int fd, size_t bytes, bool writable)
{
    char *moat = mmap(NULL, bytes + 2 * RUNNER_MOAT, PROT_NONE,
                      MAP_PRIVATE | MAP_ANONYMOUS | MAP_NORESERVE, -1, 0);
    if (moat == MAP_FAILED)
        return NULL;
    char *block = mmap(moat + RUNNER_MOAT, bytes, PROT_READ | (writable ? PROT_WRITE : 0),
                       MAP_SHARED | MAP_FIXED | MAP_POPULATE, fd, 0);
    return block == MAP_FAILED ? NULL : block;
}

void target_unmap(char *address, size_t bytes)
{
    munmap(address - RUNNER_MOAT, bytes + 2 * RUNNER_MOAT);
}

/* This also wakes the threads, as a program's earlier work would have. */
void target_prepare(int threads, struct reply *reply)
{
    (void)reply;
#pragma omp parallel num_threads(cpu.threads)
    memset(cpu.flush + cpu.flush_bytes * omp_get_thread_num(), 1, cpu.flush_bytes);
    omp_set_num_threads(threads ? threads : cpu.threads);
}

static double now(void)
{
    struct timespec time;
    clock_gettime(CLOCK_MONOTONIC, &time);
    return (double)time.tv_sec + (double)time.tv_nsec / 1e9;
}

/* From inside a parallel region, where a kernel gets fewer threads than it is told there are. */
static int call_together(const struct call *call)
{
    int statuses[PROTOCOL_SETS] = {0};
#pragma omp parallel num_threads(PROTOCOL_SETS)
    {
#pragma omp barrier
#pragma omp for schedule(static, 1)
        for (int set = 0; set < PROTOCOL_SETS; set++)
            statuses[set] = call->entry(call->arguments[set], call->last);
    }
    return statuses[0] ? statuses[0] : statuses[1];
}

void target_call(enum verb verb, const struct call *call, struct reply *reply)
{
    double start = now();
    reply->status =
        verb == VERB_TOGETHER ? call_together(call) : call->entry(call->arguments[0], call->last);
    reply->seconds = now() - start;
}

int64_t target_kept_bytes(void)
{
#if __GLIBC_PREREQ(2, 33)
    struct mallinfo2 heap = mallinfo2();
#else
    struct mallinfo heap = mallinfo();
#endif
    return (int64_t)heap.uordblks + (int64_t)heap.hblkhd - (int64_t)cpu.flush_bytes * cpu.threads;
}
