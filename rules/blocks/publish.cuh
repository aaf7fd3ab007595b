#pragma once

// Each thread that wrote shared memory calls this, before the barrier after which the copy engine
// or wgmma reads it.
__device__ __forceinline__ void publish_shared()
{
    asm volatile("fence.proxy.async.shared::cta;" ::: "memory");
}
