// Global and shared memory, and the runtime's calls. An allocation ends at an unmapped page, or
// with BACKWARDS starts at one. The rest of its pages hold poison, which must stay as it is.
#include "memory.h"
#include "emulation.h"

#include <link.h>
#include <signal.h>
#include <sys/mman.h>
#include <unistd.h>

namespace emulation
{
constexpr size_t FENCE = 1 << 20, SHARED_MARGIN = 4096;
constexpr char POISON = char(0xff);
const bool backwards = getenv("BACKWARDS");

static struct Allocation {
    char *pages, *data;
    size_t bytes;
    Allocation *next;
} * allocations;

static size_t round_up(size_t bytes, size_t unit)
{
    return (bytes + unit - 1) / unit * unit;
}
static size_t paged(size_t bytes)
{
    return round_up(bytes, getpagesize());
}

char *map_fenced(size_t bytes)
{
    void *all =
        mmap(nullptr, paged(bytes) + 2 * FENCE, PROT_NONE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
    if (all == MAP_FAILED || mprotect((char *)all + FENCE, paged(bytes), PROT_READ | PROT_WRITE))
        fail("no memory");
    return (char *)all + FENCE;
}

[[gnu::constructor]] static void catch_faults()
{
    const stack_t stack = {map_fenced(FENCE), 0, FENCE};
    struct sigaction action = {};
    action.sa_handler = [](int) { fail("an access outside a buffer"); };
    action.sa_flags = SA_ONSTACK;
    sigaltstack(&stack, nullptr);
    sigaction(SIGSEGV, &action, nullptr);
}

static void check_poison(const char *from, const char *to, const char *why)
{
    if (from < to && (*from != POISON || memcmp(from, from + 1, to - from - 1)))
        fail(why);
}

void check_allocations()
{
    for (const Allocation *a = allocations; a; a = a->next) {
        check_poison(a->pages, a->data, "a write before a buffer");
        check_poison(a->data + a->bytes, a->pages + paged(a->bytes), "a write past a buffer");
    }
}

void *dynamic_shared()
{
    static char *memory = map_fenced(MOST_SHARED + SHARED_MARGIN);
    return memory;
}

// The first object is the program, whose thread-local storage is all of static shared memory.
static int poison_program(dl_phdr_info *program, size_t, void *)
{
    for (int i = 0; i < program->dlpi_phnum; i++)
        if (program->dlpi_phdr[i].p_type == PT_TLS)
            memset(program->dlpi_tls_data, POISON, program->dlpi_phdr[i].p_memsz);
    return 1;
}

void poison_shared(size_t dynamic_bytes)
{
    dl_iterate_phdr(poison_program, nullptr);
    memset(dynamic_shared(), POISON, dynamic_bytes + SHARED_MARGIN);
}

void check_shared(size_t dynamic_bytes)
{
    const char *end = (char *)dynamic_shared() + dynamic_bytes;
    check_poison(end, end + SHARED_MARGIN, "a write past dynamic shared memory");
}

double draw()
{
    return 2 * drand48() - 1;
}
} // namespace emulation

using namespace emulation;

cudaError_t cudaMalloc(void **memory, size_t bytes)
{
    char *pages = (char *)memset(map_fenced(bytes), POISON, paged(bytes));
    char *data = backwards ? pages : pages + paged(bytes) - round_up(bytes, 16);
    allocations = new Allocation{pages, data, bytes, allocations};
    *memory = data;
    return cudaSuccess;
}

cudaError_t cudaFree(void *memory)
{
    for (Allocation **link = &allocations; *link; link = &(*link)->next)
        if (Allocation *found = *link; found->data == memory) {
            munmap(found->pages - FENCE, paged(found->bytes) + 2 * FENCE);
            *link = found->next;
            delete found;
            return cudaSuccess;
        }
    return memory ? cudaErrorInvalidValue : cudaSuccess;
}

// The device is small, so that small inputs fill it.
cudaError_t cudaDeviceGetAttribute(int *value, cudaDeviceAttr attribute, int)
{
    *value = attribute == cudaDevAttrMultiProcessorCount            ? 4
             : attribute == cudaDevAttrMaxSharedMemoryPerBlockOptin ? MOST_SHARED
                                                                    : 0;
    return cudaSuccess;
}

#define CALL(name, parameters, work)                                                               \
    cudaError_t name parameters                                                                    \
    {                                                                                              \
        work;                                                                                      \
        return cudaSuccess;                                                                        \
    }
using Bytes = size_t;
CALL(cudaMallocAsync, (void **to, Bytes n, cudaStream_t), cudaMalloc(to, n))
CALL(cudaMallocFromPoolAsync, (void **to, Bytes n, cudaMemPool_t, cudaStream_t), cudaMalloc(to, n))
CALL(cudaFreeAsync, (void *memory, cudaStream_t), cudaFree(memory))
CALL(cudaMemset, (void *to, int byte, Bytes n), memset(to, byte, n))
CALL(cudaMemsetAsync, (void *to, int byte, Bytes n, cudaStream_t), memset(to, byte, n))
CALL(cudaMemcpy, (void *to, const void *from, Bytes n, cudaMemcpyKind), memcpy(to, from, n))
CALL(cudaMemcpyAsync, (void *to, const void *from, Bytes n, cudaMemcpyKind, cudaStream_t),
     memcpy(to, from, n))
CALL(cudaGetDevice, (int *device), *device = 0)
CALL(cudaMemPoolCreate, (cudaMemPool_t * pool, const cudaMemPoolProps *),
     *pool = cudaMemPool_t(pool))
CALL(cudaMemPoolSetAttribute, (cudaMemPool_t, cudaMemPoolAttr, void *), )
CALL(cudaThreadExchangeStreamCaptureMode, (cudaStreamCaptureMode *), )
CALL(cudaFuncSetAttribute, (const void *, cudaFuncAttribute, int), )
CALL(cudaEventCreateWithFlags, (cudaEvent_t *, unsigned), )
CALL(cudaEventRecord, (cudaEvent_t, cudaStream_t), )
CALL(cudaEventDestroy, (cudaEvent_t), )
CALL(cudaStreamWaitEvent, (cudaStream_t, cudaEvent_t, unsigned), )
CALL(cudaDeviceSynchronize, (), )
CALL(cudaStreamSynchronize, (cudaStream_t), )

const char *cudaGetErrorString(cudaError_t error)
{
    return error ? "an error" : "no error";
}
