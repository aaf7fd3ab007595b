// Runs a grid. With BACKWARDS in the environment, blocks and threads take their turns last first.
#include "emulation.h"
#include "memory.h"

#include <ucontext.h>

uint3 threadIdx, blockIdx;
dim3 blockDim, gridDim;

namespace emulation
{
constexpr int MOST_THREADS = 1024, STACK_BYTES = 128 << 10;
enum State { READY, AT_BLOCK, AT_WARP, ENDED };

// swapcontext makes a system call, so it only starts a fibre, which then serves block after block.
using Place = void *[5];
struct Fibre {
    Place place;
    bool started;
    State state;
    unsigned mask;
    uint64_t offer;
    uint3 index;
};

static Fibre fibres[MOST_THREADS];
static Offers offers[MOST_THREADS / warpSize];
static Tally tally;
static Place scheduler;
static int current, count;
static void (*body)(void *), *body_context;
static cudaError_t last_error;

void fail(const char *why)
{
    fprintf(stderr, "emulation: %s; last in thread (%u, %u, %u) of block (%u, %u, %u)\n", why,
            threadIdx.x, threadIdx.y, threadIdx.z, blockIdx.x, blockIdx.y, blockIdx.z);
    _Exit(1);
}

[[gnu::noinline]] static void jump(Place to)
{
    __builtin_longjmp(to, 1);
}

[[gnu::noinline]] static void pause(State state)
{
    fibres[current].state = state;
    if (!__builtin_setjmp(fibres[current].place))
        jump(scheduler);
}

static void serve()
{
    for (;; pause(ENDED))
        body(body_context);
}

[[gnu::noinline]] static void start()
{
    static ucontext_t context;
    getcontext(&context);
    context.uc_stack.ss_sp = map_fenced(STACK_BYTES);
    context.uc_stack.ss_size = STACK_BYTES;
    makecontext(&context, serve, 0);
    fibres[current].started = true;
    setcontext(&context);
}

[[gnu::noinline]] static void resume(int thread)
{
    current = thread;
    threadIdx = fibres[thread].index;
    if (!__builtin_setjmp(scheduler))
        fibres[current].started ? jump(fibres[current].place) : start();
}

int lane()
{
    return current % warpSize;
}

Tally meet_block(bool vote)
{
    fibres[current].offer = vote;
    pause(AT_BLOCK);
    return tally;
}

const Offers &meet_warp(unsigned mask, uint64_t offer)
{
    if (!(mask >> lane() & 1))
        fail("a lane is not in its own mask");
    fibres[current].mask = mask;
    fibres[current].offer = offer;
    pause(AT_WARP);
    return offers[current / warpSize];
}

// Lets the lanes of one mask go on, if all that have not ended wait with it.
static bool release_lanes(int warp, unsigned mask)
{
    Fibre *lanes = fibres + warp * warpSize;
    Offers met = {};
    for (int i = 0; i < min(warpSize, count - warp * warpSize); i++) {
        if (!(mask >> i & 1) || lanes[i].state == ENDED)
            continue;
        if (lanes[i].state != AT_WARP || lanes[i].mask != mask)
            return false;
        met.lanes |= 1U << i;
        met.from[i] = lanes[i].offer;
    }
    for (int i = 0; i < warpSize; i++)
        if (met.lanes >> i & 1)
            lanes[i].state = READY;
    offers[warp] = met;
    return true;
}

static size_t in_turn(size_t i, size_t all)
{
    return backwards ? all - 1 - i : i;
}

// A warp gets as far ahead of the others as it can, which is what shows a missing barrier.
static void run_warp(int warp)
{
    const int first = warp * warpSize, lanes = min(warpSize, count - first);
    for (bool released = true; released;) {
        for (int i = 0; i < lanes; i++)
            if (const int thread = first + in_turn(i, lanes); fibres[thread].state == READY)
                resume(thread);
        released = false;
        for (int i = first; i < first + lanes && !released; i++)
            released = fibres[i].state == AT_WARP && release_lanes(warp, fibres[i].mask);
    }
}

static void run_block()
{
    const int warps = (count + warpSize - 1) / warpSize;
    for (int i = 0; i < count; i++)
        fibres[i].state = READY;
    do {
        for (int i = 0; i < warps; i++)
            run_warp(in_turn(i, warps));
        tally = {};
        for (Fibre *fibre = fibres; fibre < fibres + count; fibre++) {
            if (fibre->state == AT_WARP)
                fail("a deadlock: lanes wait for one that is elsewhere");
            if (fibre->state == AT_BLOCK) {
                tally = {tally.threads + 1, tally.yes + int(fibre->offer)};
                fibre->state = READY;
            }
        }
    } while (tally.threads);
}

static size_t volume(dim3 size)
{
    return size_t(size.x) * size.y * size.z;
}

static uint3 index_in(dim3 size, size_t i)
{
    return make_uint3(i % size.x, i / size.x % size.y, i / size.x / size.y);
}

cudaError_t Grid::run(void (*thread)(void *), void *context) const
{
    if (!volume(blocks) || blocks.x > INT_MAX || max(blocks.y, blocks.z) > 65535 ||
        !volume(threads) || volume(threads) > MOST_THREADS || threads.z > 64 ||
        shared_bytes > MOST_SHARED)
        return last_error = cudaErrorInvalidConfiguration;

    gridDim = blocks, blockDim = threads, count = volume(threads);
    body = thread, body_context = context;
    for (int i = 0; i < count; i++)
        fibres[i].index = index_in(threads, i);
    for (size_t i = 0; i < volume(blocks); i++) {
        blockIdx = index_in(blocks, in_turn(i, volume(blocks)));
        poison_shared(shared_bytes);
        run_block();
        check_shared(shared_bytes);
    }
    check_allocations();
    return cudaSuccess;
}
} // namespace emulation

cudaError_t cudaPeekAtLastError()
{
    return emulation::last_error;
}
cudaError_t cudaGetLastError()
{
    return emulation::exchange(&emulation::last_error, cudaSuccess);
}
