/* The `cpu` machine: anonymous files for the buffers, and threads for the work on them. */
#include "trial/target.h"

#include "base/file.h"
#include "base/host.h"

#include <fcntl.h>
#include <pthread.h>
#include <stdlib.h>
#include <sys/mman.h>
#include <unistd.h>

enum { MOST_THREADS = 64, LEAST_SHARE = 256 * COMPARE_TILE, USUAL_CACHE = 1 << 20 };

/* One thread's part of a job over many elements. */
struct share {
    const void *job;
    uint64_t begin, end;
    struct tally tally;
};

struct copy {
    char *to;
    const char *from;
};

/* Runs `work` on whole tiles, and adds up the tallies. */
static struct tally spread(const struct machine *machine, void *(*work)(void *), const void *job,
                           uint64_t count)
{
    uint64_t threads = count / LEAST_SHARE + 1;
    threads = threads < (uint64_t)machine->units ? threads : (uint64_t)machine->units;
    threads = threads < MOST_THREADS ? threads : MOST_THREADS;
    uint64_t each = (count / threads / COMPARE_TILE + 1) * COMPARE_TILE;

    struct share shares[MOST_THREADS];
    pthread_t ids[MOST_THREADS];
    bool started[MOST_THREADS];
    for (uint64_t i = 0; i < threads; i++) {
        uint64_t begin = i * each < count ? i * each : count;
        shares[i] = (struct share){.job = job, .begin = begin, .end = count};
        if (begin + each < count)
            shares[i].end = begin + each;
        started[i] = i > 0 && pthread_create(&ids[i], NULL, work, &shares[i]) == 0;
    }
    struct tally total = {0};
    for (uint64_t i = 0; i < threads; i++) {
        if (started[i])
            pthread_join(ids[i], NULL);
        else
            work(&shares[i]);
        tally_merge(&total, &shares[i].tally);
    }
    return total;
}

static void *fill_share(void *context)
{
    const struct share *share = context;
    const struct fill job = *(const struct fill *)share->job; /* so that no store can alias it */
    for (uint64_t i = share->begin; i < share->end; i++)
        array_store(job.to, i, fill_at(&job, i));
    return NULL;
}

static void *compare_share(void *context)
{
    struct share *share = context;
    const struct comparison *job = share->job;
    struct tally tally = {0};
    for (uint64_t begin = share->begin; begin < share->end; begin += COMPARE_TILE) {
        uint64_t end = compare_tile_end(job, begin);
        double rms = sqrt(compare_energy(job, begin, end, 1) / (double)(end - begin));
        for (uint64_t i = begin; i < end; i++)
            compare_element(job, i, rms, &tally);
    }
    share->tally = tally;
    return NULL;
}

static void *copy_share(void *context)
{
    const struct share *share = context;
    const struct copy *job = share->job;
    memcpy(job->to + share->begin, job->from + share->begin, share->end - share->begin);
    return NULL;
}

static void fill(struct machine *machine, const struct fill *job)
{
    spread(machine, fill_share, job, job->count);
}

static struct tally compare(struct machine *machine, const struct comparison *job)
{
    return spread(machine, compare_share, job, job->count);
}

static void copy(struct machine *machine, void *to, const void *from, size_t bytes)
{
    (void)machine;
    memcpy(to, from, bytes);
}

static double time_copy(struct machine *machine, void *to, const void *from, size_t bytes)
{
    double start = host_now();
    spread(machine, copy_share, &(struct copy){to, from}, bytes);
    return host_now() - start;
}

static size_t free_memory(struct machine *machine)
{
    (void)machine;
    return host_free_memory();
}

/* Sealed, or a runner could shorten it and so crash the judge. */
static int make_file(size_t bytes)
{
    int fd = memfd_create("buffer", MFD_CLOEXEC | MFD_ALLOW_SEALING);
    if (fd >= 0 && (ftruncate(fd, (off_t)bytes) != 0 ||
                    fcntl(fd, F_ADD_SEALS, F_SEAL_SHRINK | F_SEAL_GROW | F_SEAL_SEAL) != 0)) {
        close(fd);
        return -1;
    }
    return fd;
}

static bool allocate(struct machine *machine, size_t bytes, bool to_lend, struct block *block)
{
    (void)machine;
    size_t page = (size_t)sysconf(_SC_PAGESIZE);
    bytes = (bytes / page + 1) * page;
    int fd = to_lend ? make_file(bytes) : -1;
    void *address = MAP_FAILED;
    if (!to_lend || fd >= 0)
        address = mmap(NULL, bytes, PROT_READ | PROT_WRITE,
                       to_lend ? MAP_SHARED : MAP_PRIVATE | MAP_ANONYMOUS, fd, 0);
    if (address == MAP_FAILED) {
        if (fd >= 0)
            close(fd);
        return false;
    }
    /* A child that is about to exec has no use for it. */
    madvise(address, bytes, MADV_DONTFORK);
    *block = (struct block){address, bytes, fd};
    return true;
}

static void release(struct machine *machine, struct block *block)
{
    (void)machine;
    if (block->address)
        munmap(block->address, block->bytes);
    if (block->address && block->fd >= 0)
        close(block->fd);
    *block = (struct block){0};
}

static void close_machine(struct machine *machine)
{
    free(machine);
}

static void read_name(char *name, size_t size)
{
    struct error ignored;
    struct buffer info = {0};
    (void)file_read("/proc/cpuinfo", 16 << 20, &info, &ignored);
    const char *line = strstr(buffer_text(&info), "model name");
    const char *value = line && strchr(line, ':') ? strchr(line, ':') + 1 : "CPU";
    value += strspn(value, " ");
    snprintf(name, size, "%.*s", (int)strcspn(value, "\n"), value);
    buffer_free(&info);
}

struct machine *machine_open_cpu(void)
{
    static const struct machine_ops ops = {
        .allocate = allocate,
        .release = release,
        .free_memory = free_memory,
        .copy = copy,
        .fill = fill,
        .compare = compare,
        .time_copy = time_copy,
        .close = close_machine,
    };
    long cache = sysconf(_SC_LEVEL2_CACHE_SIZE);
    struct machine *machine = must_realloc(NULL, sizeof *machine);
    *machine = (struct machine){.ops = &ops,
                                .identity = "cpu",
                                .units = host_cores(),
                                .cache_bytes = cache > 0 ? (size_t)cache : USUAL_CACHE};
    read_name(machine->name, sizeof machine->name);
    return machine;
}
