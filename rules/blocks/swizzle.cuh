#pragma once
#include "blocks/shared_address.cuh"

// A panel is a run of 128-byte lines in shared memory, whose 16-byte chunks are permuted so that a
// column of eight touches every bank. The copy engine and wgmma know this layout.
enum { CHUNK_BYTES = 16, LINE_BYTES = 128, PANEL_ALIGNMENT = 8 * LINE_BYTES };

// The offset in bytes of a chunk in its panel.
__device__ __forceinline__ int swizzled(int line, int chunk)
{
    return line * LINE_BYTES + (chunk ^ (line & 7)) * CHUNK_BYTES;
}

// The block's dynamic shared memory, of which a launch asks for sizeof(T) + PANEL_ALIGNMENT.
template <typename T> __device__ __forceinline__ T &aligned_shared()
{
    extern __shared__ unsigned char dynamic_shared[];
    return *reinterpret_cast<T *>(dynamic_shared +
                                  (0 - shared_address(dynamic_shared)) % PANEL_ALIGNMENT);
}
