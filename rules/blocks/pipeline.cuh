#pragma once
#include "blocks/mbarrier.cuh"

// Where a producer or a consumer is in a ring of stages.
template <int STAGES> struct Turn {
    int stage = 0, phase = 0;

    __device__ void advance()
    {
        if (++stage == STAGES) {
            stage = 0;
            phase ^= 1;
        }
    }
};

// The barriers of a ring that one thread fills through the copy engine. Needs sm_90.
template <int STAGES> struct Pipeline {
    Mbarrier full[STAGES], empty[STAGES];

    // A stage is free again after `consumers` arrivals on its `empty`.
    __device__ void init(int consumers)
    {
        for (int stage = 0; stage < STAGES; stage++) {
            full[stage].init(1);
            empty[stage].init(consumers);
        }
    }

    // Waits until the stage is free, and gives the barrier on which to count its bytes.
    __device__ Mbarrier *acquire(Turn<STAGES> turn, int bytes)
    {
        empty[turn.stage].wait(turn.phase ^ 1);
        full[turn.stage].arrive_and_expect(bytes);
        return &full[turn.stage];
    }

    __device__ void await(Turn<STAGES> turn)
    {
        full[turn.stage].wait(turn.phase);
    }
};

// A barrier for some of a block's warps. Number 0 belongs to __syncthreads.
template <int THREADS> __device__ __forceinline__ void sync_on(int number)
{
    asm volatile("bar.sync %0, %1;" ::"r"(number), "n"(THREADS) : "memory");
}

template <int THREADS> __device__ __forceinline__ void arrive_on(int number)
{
    asm volatile("bar.arrive %0, %1;" ::"r"(number), "n"(THREADS) : "memory");
}
