#pragma once

// PTX takes addresses in shared memory as 32-bit offsets.
__device__ __forceinline__ unsigned shared_address(const void *pointer)
{
    return unsigned(__cvta_generic_to_shared(pointer));
}
