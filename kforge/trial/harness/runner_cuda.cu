// The runner's `cuda` target: borrowed device memory, a held stream, events and graphs.
#include "driver.cuh"
#include "runner.h"

#include <algorithm>
#include <thread>
#include <vector>

namespace
{

// A call that waits for the device would wait for the hold, so the hold gives way by itself.
constexpr unsigned long long LONGEST_HOLD_NS = 2'000'000;

struct {
    int index;
    // Blocking streams: work on the default stream then falls between our events, and fails a
    // capture.
    cudaStream_t streams[PROTOCOL_SETS];
    cudaEvent_t start, stop;
    volatile int *released; // host memory that the device reads
    void *flush;
    size_t flush_bytes;
    cudaGraphExec_t graph;
    int64_t free_before, kept_bytes;
} gpu;

bool check(reply *reply, cudaError_t status)
{
    if (status == cudaSuccess)
        return true;
    trouble kind = status == cudaErrorIllegalAddress     ? TROUBLE_ADDRESS
                   : status == cudaErrorMemoryAllocation ? TROUBLE_MEMORY
                                                         : TROUBLE_OTHER;
    return runner_complain(reply, kind, cudaGetErrorString(status));
}

int64_t free_bytes()
{
    size_t free = 0, total;
    cudaMemGetInfo(&free, &total);
    return int64_t(free);
}

__device__ unsigned long long nanoseconds()
{
    unsigned long long time;
    asm volatile("mov.u64 %0, %%globaltimer;" : "=l"(time));
    return time;
}

// Keeps a stream waiting until all of a call is queued, so that no launch gap is timed.
__global__ void hold(const volatile int *released)
{
    const unsigned long long start = nanoseconds();
    while (!*released && nanoseconds() - start < LONGEST_HOLD_NS) {}
}

void release_and_wait(reply *reply)
{
    *gpu.released = 1;
    check(reply, cudaDeviceSynchronize());
    check(reply, cudaGetLastError());
}

void call_timed(const call *call, reply *reply)
{
    cudaStream_t stream = gpu.streams[0];
    *gpu.released = 0;
    hold<<<1, 1, 0, stream>>>(gpu.released);
    cudaEventRecord(gpu.start, stream);
    reply->status = call->entry(call->arguments[0], stream);
    cudaEventRecord(gpu.stop, stream);
    release_and_wait(reply);

    float milliseconds = 0;
    check(reply, cudaEventElapsedTime(&milliseconds, gpu.start, gpu.stop));
    reply->seconds = milliseconds / 1e3;
}

void call_together(const call *call, reply *reply)
{
    *gpu.released = 0;
    for (cudaStream_t stream : gpu.streams)
        hold<<<1, 1, 0, stream>>>(gpu.released);
    int other_status = 0;
    std::thread other([&] {
        cudaSetDevice(gpu.index);
        other_status = call->entry(call->arguments[1], gpu.streams[1]);
    });
    int status = call->entry(call->arguments[0], gpu.streams[0]);
    other.join();
    reply->status = status ? status : other_status;
    release_and_wait(reply);
}

std::vector<cudaGraphNode_t> nodes_of(cudaGraph_t graph)
{
    size_t count = 0;
    cudaGraphGetNodes(graph, nullptr, &count);
    std::vector<cudaGraphNode_t> nodes(count);
    if (count)
        cudaGraphGetNodes(graph, nodes.data(), &count);
    return nodes;
}

int device_attribute(cudaDeviceAttr attribute)
{
    int value = 1;
    cudaDeviceGetAttribute(&value, attribute, gpu.index);
    return value;
}

// Describes the launch if it is the largest so far.
void describe_launch(cudaGraphNode_t node, reply *reply)
{
    cudaKernelNodeParams launch;
    cudaFuncAttributes function;
    reply->launches++;
    if (cudaGraphKernelNodeGetParams(node, &launch) ||
        cudaFuncGetAttributes(&function, launch.func))
        return;
    const double blocks = double(launch.gridDim.x) * launch.gridDim.y * launch.gridDim.z;
    const int threads = int(launch.blockDim.x * launch.blockDim.y * launch.blockDim.z);
    if (blocks * threads < double(reply->blocks) * reply->threads)
        return;

    int resident = 0;
    cudaOccupancyMaxActiveBlocksPerMultiprocessor(&resident, launch.func, threads,
                                                  launch.sharedMemBytes);
    const double per_unit = blocks / device_attribute(cudaDevAttrMultiProcessorCount);
    reply->blocks = int(std::min(blocks, double(INT32_MAX)));
    reply->threads = threads;
    reply->shared_bytes = int(function.sharedSizeBytes + launch.sharedMemBytes);
    reply->occupancy = std::min(double(resident), per_unit) * threads /
                       device_attribute(cudaDevAttrMaxThreadsPerMultiProcessor);
}

void describe_graph(cudaGraph_t graph, reply *reply)
{
    int unfreed = 0;
    for (cudaGraphNode_t node : nodes_of(graph)) {
        cudaGraphNodeType type = cudaGraphNodeTypeEmpty;
        cudaGraphNodeGetType(node, &type);
        unfreed += (type == cudaGraphNodeTypeMemAlloc) - (type == cudaGraphNodeTypeMemFree);
        if (type == cudaGraphNodeTypeKernel)
            describe_launch(node, reply);
    }
    cudaGetLastError(); // a library's kernels cannot be described, which is no fault
    if (unfreed)
        runner_complain(reply, TROUBLE_MEMORY, "a call does not free all that it allocates");
}

bool is_about_capture(int status)
{
    return status >= cudaErrorStreamCaptureUnsupported &&
           status <= cudaErrorStreamCaptureWrongThread;
}

// The thread's own default stream is recorded too, since nothing else would show work on it.
void capture(const call *call, reply *reply)
{
    cudaGraph_t graph = nullptr, stray = nullptr;
    check(reply, cudaStreamBeginCapture(cudaStreamPerThread, cudaStreamCaptureModeGlobal));
    check(reply, cudaStreamBeginCapture(gpu.streams[0], cudaStreamCaptureModeGlobal));
    reply->status = call->entry(call->arguments[0], gpu.streams[0]);
    const cudaError_t launched = cudaGetLastError();
    const bool recorded = cudaStreamEndCapture(gpu.streams[0], &graph) == cudaSuccess;
    const bool alone =
        cudaStreamEndCapture(cudaStreamPerThread, &stray) == cudaSuccess && nodes_of(stray).empty();
    // A launch that is wrong in itself spoils a capture too.
    const int fault = launched ? int(launched) : std::max(reply->status, 0);
    if (fault && !is_about_capture(fault)) {
        check(reply, cudaError_t(fault));
    } else if (!recorded || !alone || fault) {
        runner_complain(reply, TROUBLE_STREAM,
                        "it uses a stream other than the caller's, or makes a call that a CUDA "
                        "graph cannot capture");
    } else if (reply->status == 0) {
        describe_graph(graph, reply);
        check(reply, cudaGraphInstantiateWithFlags(&gpu.graph, graph, 0));
    }
}

} // namespace

void target_open(int index, size_t cache_bytes, reply *reply)
{
    gpu.index = index;
    gpu.flush_bytes = 2 * cache_bytes;
    check(reply, cudaSetDevice(index));
    for (cudaStream_t &stream : gpu.streams)
        check(reply, cudaStreamCreate(&stream));
    check(reply, cudaEventCreate(&gpu.start));
    check(reply, cudaEventCreate(&gpu.stop));
    check(reply, cudaMalloc(&gpu.flush, gpu.flush_bytes));
    check(reply, cudaMallocHost((void **)&gpu.released, sizeof *gpu.released));
}

char *target_map(int fd, size_t bytes, bool writable)
{
    CUmemGenericAllocationHandle memory;
    CUdeviceptr moat;
    if (DRIVER(cuMemImportFromShareableHandle)(&memory, reinterpret_cast<void *>(intptr_t(fd)),
                                               CU_MEM_HANDLE_TYPE_POSIX_FILE_DESCRIPTOR) ||
        DRIVER(cuMemAddressReserve)(&moat, bytes + 2 * RUNNER_MOAT, 0, 0, 0) ||
        !driver_map(moat + RUNNER_MOAT, bytes, memory, gpu.index, writable))
        return nullptr;
    return reinterpret_cast<char *>(moat + RUNNER_MOAT);
}

void target_unmap(char *address, size_t bytes)
{
    const auto block = reinterpret_cast<CUdeviceptr>(address);
    DRIVER(cuMemUnmap)(block, bytes);
    DRIVER(cuMemAddressFree)(block - RUNNER_MOAT, bytes + 2 * RUNNER_MOAT);
}

void target_prepare(int, reply *reply)
{
    gpu.free_before = free_bytes();
    cudaCtxResetPersistingL2Cache();
    cudaGetLastError(); // older devices have no persisting lines
    check(reply, cudaMemsetAsync(gpu.flush, 1, gpu.flush_bytes, gpu.streams[0]));
    check(reply, cudaDeviceSynchronize());
}

void target_call(verb verb, const call *call, reply *reply)
{
    if (verb == VERB_CALL)
        call_timed(call, reply);
    else if (verb == VERB_TOGETHER)
        call_together(call, reply);
    else if (verb == VERB_CAPTURE)
        capture(call, reply);
    else if (check(reply, cudaGraphLaunch(gpu.graph, gpu.streams[0])))
        release_and_wait(reply);
    if (reply->status > 0)
        check(reply, cudaError_t(reply->status));
}

// Only what changes during calls is counted, because the judge allocates between them.
int64_t target_kept_bytes()
{
    gpu.kept_bytes += gpu.free_before - free_bytes();
    return gpu.kept_bytes;
}
