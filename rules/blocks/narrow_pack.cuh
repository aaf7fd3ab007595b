#pragma once
#include "blocks/pack.cuh"

#include <cstring>

// Packs whose floats have 16 bits in memory. They are 8 or 1 wide.
template <Access ACCESS, int WIDTH, typename Narrow>
__device__ __forceinline__ Pack<WIDTH> load_if(bool wanted, const Narrow *from)
{
    static_assert(sizeof(Narrow) == 2 && (WIDTH == 1 || WIDTH == 8), "2 or 16 bytes");
    Narrow values[WIDTH];
    if constexpr (WIDTH == 1) {
        unsigned short bits = 0;
        asm volatile(IF_OPERAND(1, "ld.global.b16 %0, [%2]")
                     : "+h"(bits)
                     : "r"(int(wanted)), "l"(from));
        memcpy((void *)values, &bits, sizeof bits);
    } else {
        const Pack<4> bits = load_if<ACCESS, 4>(wanted, reinterpret_cast<const float *>(from));
        memcpy((void *)values, &bits, sizeof bits);
    }
    Pack<WIDTH> pack;
#pragma unroll
    for (int j = 0; j < WIDTH; j++)
        pack.at[j] = float(values[j]);
    return pack;
}

template <Access ACCESS, int WIDTH, typename Narrow>
__device__ __forceinline__ void store_if(bool wanted, Narrow *to, Pack<WIDTH> pack)
{
    static_assert(sizeof(Narrow) == 2 && (WIDTH == 1 || WIDTH == 8), "2 or 16 bytes");
    Narrow values[WIDTH];
#pragma unroll
    for (int j = 0; j < WIDTH; j++)
        values[j] = Narrow(pack.at[j]);
    if constexpr (WIDTH == 1) {
        unsigned short bits;
        memcpy(&bits, values, sizeof bits);
        asm volatile(IF_OPERAND(0, "st.global.b16 [%1], %2")::"r"(int(wanted)), "l"(to), "h"(bits));
    } else {
        Pack<4> bits;
        memcpy(&bits, values, sizeof bits);
        store_if<ACCESS>(wanted, reinterpret_cast<float *>(to), bits);
    }
}
