// The `cuda` machine: owns the buffers, fills the inputs and compares the outputs on the device.
#include "driver.cuh"
#include "machine.h"

#include <cstdio>
#include <unistd.h>
#include <vector>

namespace
{

constexpr int WARP = 32, THREADS = 256, BLOCKS = 1024, WARPS = BLOCKS * THREADS / WARP;

struct cuda_machine : machine {
    int gpu;
    tally *tallies; // on the device, one for each warp
    cudaEvent_t start, stop;
};

cuda_machine *self(machine *machine)
{
    return static_cast<cuda_machine *>(machine);
}

bool check(machine *machine, cudaError_t status)
{
    if (status != cudaSuccess && !machine->fault[0])
        snprintf(machine->fault, sizeof machine->fault, "%s", cudaGetErrorString(status));
    return status == cudaSuccess;
}

void finish(machine *machine)
{
    check(machine, cudaGetLastError());
    check(machine, cudaDeviceSynchronize());
}

bool allocate_to_lend(int gpu, size_t bytes, block *block)
{
    CUmemAllocationProp kind = {};
    kind.type = CU_MEM_ALLOCATION_TYPE_PINNED;
    kind.requestedHandleTypes = CU_MEM_HANDLE_TYPE_POSIX_FILE_DESCRIPTOR;
    kind.location.type = CU_MEM_LOCATION_TYPE_DEVICE;
    kind.location.id = gpu;
    size_t page = 0;
    if (DRIVER(cuMemGetAllocationGranularity)(&page, &kind, CU_MEM_ALLOC_GRANULARITY_MINIMUM))
        return false;
    bytes = (bytes + page - 1) / page * page;

    CUmemGenericAllocationHandle memory;
    CUdeviceptr address = 0;
    int fd = -1;
    if (DRIVER(cuMemCreate)(&memory, bytes, &kind, 0))
        return false;
    if (DRIVER(cuMemExportToShareableHandle)(&fd, memory, kind.requestedHandleTypes, 0) ||
        DRIVER(cuMemAddressReserve)(&address, bytes, 0, 0, 0)) {
        DRIVER(cuMemRelease)(memory);
    } else if (driver_map(address, bytes, memory, gpu, true)) {
        *block = {reinterpret_cast<char *>(address), bytes, fd};
        return true;
    }
    close(fd);
    return false;
}

bool allocate(machine *machine, size_t bytes, bool to_lend, block *block)
{
    if (to_lend)
        return allocate_to_lend(self(machine)->gpu, bytes, block);
    char *address;
    if (cudaMalloc(&address, bytes ? bytes : 1) != cudaSuccess) {
        cudaGetLastError(); // no room is an answer, not a fault
        return false;
    }
    *block = {address, bytes, -1};
    return true;
}

void release(machine *, block *block)
{
    if (block->address && block->fd < 0) {
        cudaFree(block->address);
    } else if (block->address) {
        auto address = reinterpret_cast<CUdeviceptr>(block->address);
        DRIVER(cuMemUnmap)(address, block->bytes);
        DRIVER(cuMemAddressFree)(address, block->bytes);
        close(block->fd);
    }
    *block = {};
}

size_t free_memory(machine *machine)
{
    size_t free = 0, total;
    check(machine, cudaMemGetInfo(&free, &total));
    return free;
}

void copy(machine *machine, void *to, const void *from, size_t bytes)
{
    check(machine, cudaMemcpy(to, from, bytes, cudaMemcpyDefault));
    finish(machine);
}

__global__ void fill_kernel(const __grid_constant__ fill job)
{
    for (uint64_t i = blockIdx.x * THREADS + threadIdx.x; i < job.count; i += BLOCKS * THREADS)
        array_store(job.to, i, fill_at(&job, i));
}

void fill_array(machine *machine, const fill *job)
{
    fill_kernel<<<BLOCKS, THREADS>>>(*job);
    finish(machine);
}

// A warp takes one tile at a time.
__global__ void compare_kernel(const __grid_constant__ comparison job, tally *tallies)
{
    __shared__ tally lanes[THREADS];
    const int lane = threadIdx.x % WARP, warp = (blockIdx.x * THREADS + threadIdx.x) / WARP;

    tally mine = {};
    for (uint64_t begin = warp * COMPARE_TILE; begin < job.count; begin += WARPS * COMPARE_TILE) {
        const uint64_t end = compare_tile_end(&job, begin);
        double energy = compare_energy(&job, begin + lane, end, WARP);
        for (int distance = WARP / 2; distance; distance /= 2)
            energy += __shfl_xor_sync(~0U, energy, distance);
        const double rms = sqrt(energy / double(end - begin));
        for (uint64_t i = begin + lane; i < end; i += WARP)
            compare_element(&job, i, rms, &mine);
    }

    lanes[threadIdx.x] = mine;
    __syncwarp(); // lane 0 reads every lane's slot
    if (lane == 0) {
        for (int other = 1; other < WARP; other++)
            tally_merge(&mine, &lanes[threadIdx.x + other]);
        tallies[warp] = mine;
    }
}

tally compare(machine *machine, const comparison *job)
{
    std::vector<tally> tallies(WARPS);
    compare_kernel<<<BLOCKS, THREADS>>>(*job, self(machine)->tallies);
    copy(machine, tallies.data(), self(machine)->tallies, WARPS * sizeof(tally));
    tally total = {};
    for (const tally &part : tallies)
        tally_merge(&total, &part);
    return total;
}

double time_copy(machine *machine, void *to, const void *from, size_t bytes)
{
    float milliseconds = 0;
    check(machine, cudaEventRecord(self(machine)->start));
    check(machine, cudaMemcpyAsync(to, from, bytes, cudaMemcpyDeviceToDevice));
    check(machine, cudaEventRecord(self(machine)->stop));
    finish(machine);
    check(machine, cudaEventElapsedTime(&milliseconds, self(machine)->start, self(machine)->stop));
    return milliseconds / 1e3;
}

void close_machine(machine *machine)
{
    if (self(machine)->tallies) {
        cudaFree(self(machine)->tallies);
        cudaEventDestroy(self(machine)->start);
        cudaEventDestroy(self(machine)->stop);
    }
    delete self(machine);
}

constexpr machine_ops OPS = {allocate,   release, free_memory, copy,
                             fill_array, compare, time_copy,   close_machine};

} // namespace

extern "C" machine *machine_open_cuda(int gpu)
{
    auto *machine = new cuda_machine();
    machine->ops = &OPS;
    machine->gpu = gpu;
    cudaDeviceProp device;
    if (!check(machine, cudaSetDevice(gpu)) ||
        !check(machine, cudaGetDeviceProperties(&device, gpu)))
        return machine;

    snprintf(machine->name, sizeof machine->name, "%s", device.name);
    for (size_t i = 0; i < sizeof device.uuid.bytes; i++)
        snprintf(machine->identity + 2 * i, 3, "%02x", device.uuid.bytes[i] & 0xff);
    machine->units = device.multiProcessorCount;
    machine->cache_bytes = device.l2CacheSize;
    machine->shared_bytes = device.sharedMemPerBlockOptin;
    check(machine, cudaEventCreate(&machine->start));
    check(machine, cudaEventCreate(&machine->stop));
    check(machine, cudaMalloc(&machine->tallies, WARPS * sizeof(tally)));
    return machine;
}
