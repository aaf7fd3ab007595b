#pragma once
#include "blocks/predicate.cuh"

// What one instruction moves: 4 floats where the address allows, and otherwise 1.
template <int WIDTH> struct alignas(WIDTH * sizeof(float)) Pack {
    float at[WIDTH];
};

enum class Access {
    PLAIN,
    ONCE,     // will not be needed again, so the caches may drop it first
    CONSTANT, // nothing writes it while the kernel runs
};

#define LOAD_IF(hint, wanted, from, v)                                                             \
    if constexpr (WIDTH == 1)                                                                      \
        asm volatile(IF_OPERAND(1, "ld.global" hint ".f32 %0, [%2]")                               \
                     : "+f"(v[0])                                                                  \
                     : "r"(int(wanted)), "l"(from));                                               \
    else                                                                                           \
        asm volatile(IF_OPERAND(4, "ld.global" hint ".v4.f32 {%0, %1, %2, %3}, [%5]")              \
                     : "+f"(v[0]), "+f"(v[1]), "+f"(v[2]), "+f"(v[3])                              \
                     : "r"(int(wanted)), "l"(from))

#define STORE_IF(hint, wanted, to, v)                                                              \
    if constexpr (WIDTH == 1)                                                                      \
        asm volatile(IF_OPERAND(0, "st.global" hint ".f32 [%1], %2")::"r"(int(wanted)), "l"(to),   \
                     "f"(v[0]));                                                                   \
    else                                                                                           \
        asm volatile(                                                                              \
            IF_OPERAND(0, "st.global" hint ".v4.f32 [%1], {%2, %3, %4, %5}")::"r"(int(wanted)),    \
            "l"(to), "f"(v[0]), "f"(v[1]), "f"(v[2]), "f"(v[3]))

// Zeros unless it is wanted.
template <Access ACCESS, int WIDTH>
__device__ __forceinline__ Pack<WIDTH> load_if(bool wanted, const float *from)
{
    Pack<WIDTH> pack = {};
    if constexpr (ACCESS == Access::ONCE) {
        LOAD_IF(".cs", wanted, from, pack.at);
    } else if constexpr (ACCESS == Access::CONSTANT) {
        LOAD_IF(".nc", wanted, from, pack.at);
    } else {
        LOAD_IF("", wanted, from, pack.at);
    }
    return pack;
}

template <Access ACCESS, int WIDTH>
__device__ __forceinline__ void store_if(bool wanted, float *to, Pack<WIDTH> pack)
{
    if constexpr (ACCESS == Access::ONCE) {
        STORE_IF(".cs", wanted, to, pack.at);
    } else {
        STORE_IF("", wanted, to, pack.at);
    }
}

// Hides where a pointer came from. The compiler then adds constants to it within each access,
// instead of keeping an address for each in registers.
template <typename T> __device__ __forceinline__ T *opaque(T *pointer)
{
    asm("" : "+l"(pointer));
    return pointer;
}
