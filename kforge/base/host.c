#include "base/host.h"

#include "base/file.h"

#include <math.h>
#include <sched.h>
#include <stdlib.h>
#include <string.h>
#include <time.h>
#include <unistd.h>

double host_now(void)
{
    struct timespec now;
    clock_gettime(CLOCK_MONOTONIC, &now);
    return (double)now.tv_sec + (double)now.tv_nsec * 1e-9;
}

/* The number after the first `label` in a small system file; 0 if there is none. */
static double number_after(const char *path, const char *label)
{
    struct buffer contents = {0};
    struct error ignored;
    const char *at = file_read(path, 1 << 16, &contents, &ignored)
                         ? strstr(buffer_text(&contents), label)
                         : NULL;
    double number = at ? strtod(at + strlen(label), NULL) : 0;
    buffer_free(&contents);
    return number;
}

int host_cores(void)
{
    cpu_set_t allowed;
    double cores = sched_getaffinity(0, sizeof allowed, &allowed) == 0
                       ? CPU_COUNT(&allowed)
                       : (double)sysconf(_SC_NPROCESSORS_ONLN);
    double quota = number_after("/sys/fs/cgroup/cpu.max", "");
    double period = number_after("/sys/fs/cgroup/cpu.max", " ");
    if (quota > 0 && period > 0)
        cores = fmin(cores, ceil(quota / period));
    return (int)fmax(cores, 1);
}

size_t host_free_memory(void)
{
    double available = 1024 * number_after("/proc/meminfo", "MemAvailable:");
    if (available <= 0)
        available = (double)sysconf(_SC_PHYS_PAGES) * (double)sysconf(_SC_PAGESIZE);
    double limit = number_after("/sys/fs/cgroup/memory.max", "");
    return (size_t)(limit > 0 ? fmin(available, limit) : available);
}
