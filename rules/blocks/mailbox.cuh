#pragma once
#include <cstring>

// Passes floats to other blocks, once, through global memory that was filled with EMPTY_BYTE. Each
// word shows by itself that it has come, so neither side needs a fence. The sender must be running:
// use a cooperative launch.
constexpr int EMPTY_BYTE = 0xff;
constexpr unsigned EMPTY_WORD = 0xffffffff; // a NaN; another is sent in its place

template <typename T> struct Mailbox {
    static_assert(sizeof(T) <= sizeof(uint4), "one access moves it all");
    uint4 words;

    __device__ void post(T value)
    {
        uint4 bits = {};
        memcpy(&bits, &value, sizeof value);
        const unsigned most = EMPTY_WORD - 1;
        asm volatile("st.relaxed.gpu.global.v4.u32 [%0], {%1, %2, %3, %4};" ::"l"(&words),
                     "r"(min(bits.x, most)), "r"(min(bits.y, most)), "r"(min(bits.z, most)),
                     "r"(min(bits.w, most))
                     : "memory");
    }

    // What is there now, which may not be all of it.
    __device__ uint4 peek() const
    {
        uint4 bits;
        asm volatile("ld.relaxed.gpu.global.v4.u32 {%0, %1, %2, %3}, [%4];"
                     : "=r"(bits.x), "=r"(bits.y), "=r"(bits.z), "=r"(bits.w)
                     : "l"(&words)
                     : "memory");
        return bits;
    }

    // `bits` are from an earlier peek, whose latency the caller has filled with other work.
    __device__ T await(uint4 bits) const
    {
        while (max(max(bits.x, bits.y), max(bits.z, bits.w)) == EMPTY_WORD)
            bits = peek();
        T value;
        memcpy(&value, &bits, sizeof value);
        return value;
    }
};
