#pragma once
#include "blocks/shared_address.cuh"

// A barrier in shared memory that counts arrivals and bytes. Needs sm_90.
struct Mbarrier {
    unsigned long long state;

    // The fence shows it to the cluster at its next barrier.
    __device__ void init(int arrivals)
    {
        asm volatile("mbarrier.init.shared::cta.b64 [%0], %1;\n\t"
                     "fence.mbarrier_init.release.cluster;" ::"r"(shared_address(this)),
                     "r"(arrivals)
                     : "memory");
    }

    __device__ void arrive()
    {
        asm volatile("mbarrier.arrive.shared::cta.b64 _, [%0];" ::"r"(shared_address(this))
                     : "memory");
    }

    __device__ void arrive_and_expect(int bytes)
    {
        asm volatile(
            "mbarrier.arrive.expect_tx.shared::cta.b64 _, [%0], %1;" ::"r"(shared_address(this)),
            "r"(bytes)
            : "memory");
    }

    __device__ void wait(int phase)
    {
        for (int done = 0; !done;)
            asm volatile("{\n\t.reg .pred p;\n\t"
                         "mbarrier.try_wait.parity.shared::cta.b64 p, [%1], %2;\n\t"
                         "selp.b32 %0, 1, 0, p;\n\t}"
                         : "=r"(done)
                         : "r"(shared_address(this)), "r"(phase)
                         : "memory");
    }
};
