#pragma once
#include "blocks/pack.cuh"
#include "blocks/shared_address.cuh"

// Starts a copy from global to shared memory. Needs sm_80.
template <Access ACCESS = Access::PLAIN, int WIDTH>
__device__ __forceinline__ void copy_async_if(bool wanted, Pack<WIDTH> *to, const float *from)
{
    const int run = wanted, address = shared_address(to);
    if constexpr (WIDTH == 1) {
        asm volatile(IF_OPERAND(0, "cp.async.ca.shared.global [%1], [%2], 4")
                     :
                     : "r"(run), "r"(address), "l"(from)
                     : "memory");
    } else if constexpr (ACCESS == Access::ONCE) {
        unsigned long long policy;
        asm("createpolicy.fractional.L2::evict_first.b64 %0, 1.0;" : "=l"(policy));
        asm volatile(IF_OPERAND(0, "cp.async.cg.shared.global.L2::cache_hint [%1], [%2], 16, %3")
                     :
                     : "r"(run), "r"(address), "l"(from), "l"(policy)
                     : "memory");
    } else {
        asm volatile(IF_OPERAND(0, "cp.async.cg.shared.global [%1], [%2], 16")
                     :
                     : "r"(run), "r"(address), "l"(from)
                     : "memory");
    }
}

// Starts a copy of 16 aligned bytes, or if they are not `inside` writes zeros and reads nothing.
__device__ __forceinline__ void copy_async_or_zero(bool inside, void *to, const void *from)
{
    asm volatile("cp.async.cg.shared.global [%0], [%1], 16, %2;" ::"r"(shared_address(to)),
                 "l"(from), "r"(inside ? 16 : 0)
                 : "memory");
}

// Makes a group of this thread's new copies, and waits for all its groups but the last PENDING.
template <int PENDING = 0> __device__ __forceinline__ void await_copies()
{
    asm volatile("cp.async.commit_group; cp.async.wait_group %0;" ::"n"(PENDING) : "memory");
}
