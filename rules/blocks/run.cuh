#pragma once
#include <cstring>
#include <cuda_runtime.h>
#include <type_traits>

// Neighbouring elements as they lie in memory, which one instruction moves. They travel as CUDA's
// own vector types and are stored by an intrinsic, since the compiler takes plain structs apart.
template <int WIDTH> struct Run {
    static constexpr int BYTES = WIDTH * sizeof(element_t);
    using Bits =
        std::conditional_t<WIDTH == 1, element_t, std::conditional_t<BYTES == 16, uint4, uint2>>;
    static_assert(sizeof(Bits) == BYTES, "one element, or 8 or 16 bytes");
    element_t at[WIDTH];

    // Zeros unless it is wanted.
    __device__ void load_if(bool wanted, const element_t *from)
    {
        Bits bits = {};
        if (wanted)
            bits = *reinterpret_cast<const Bits *>(from);
        memcpy((void *)at, &bits, BYTES);
    }

    __device__ void store_if(bool wanted, element_t *to) const
    {
        Bits bits;
        memcpy((void *)&bits, at, BYTES);
        if (wanted)
            __stcg(reinterpret_cast<Bits *>(to), bits);
    }
};
