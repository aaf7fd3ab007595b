/* What the dispatchers share: guards, the trace, and finding the architecture. C and CUDA C++. */
#ifndef KFORGE_DISPATCH_H
#define KFORGE_DISPATCH_H

#include <limits.h>
#include <stdbool.h>
#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#define KFORGE_HELPER static inline __attribute__((unused))

enum {
    KFORGE_ALIGNMENT = 16, /* bytes */
    KFORGE_DECLINED = -1,  /* from a winner that has done nothing, and passes the call on */
    KFORGE_MOST_REASONS = 8,
    KFORGE_MOST_DEVICES = 64
};

/* The caches below hold 0 until they are filled. Threads that race store the same value. */
#define KFORGE_LOAD(cache) __atomic_load_n(&(cache), __ATOMIC_RELAXED)
#define KFORGE_STORE(cache, value) __atomic_store_n(&(cache), (value), __ATOMIC_RELAXED)

/* ---- One call, and its line under KFORGE_TRACE=1 ---- */

struct kforge_call {
    const char *name;
    int status;
    int reason_count;
    const char *reasons[KFORGE_MOST_REASONS]; /* why winners were passed over */
};

KFORGE_HELPER bool kforge_tracing(void)
{
    enum { OFF = 1, ON };
    static int cache;
    int state = KFORGE_LOAD(cache);
    if (!state) {
        const char *value = getenv("KFORGE_TRACE");
        state = value && *value && strcmp(value, "0") != 0 ? ON : OFF;
        KFORGE_STORE(cache, state);
    }
    return state == ON;
}

KFORGE_HELPER void kforge_note(struct kforge_call *call, const char *reason)
{
    if (call->reason_count < KFORGE_MOST_REASONS)
        call->reasons[call->reason_count++] = reason;
}

KFORGE_HELPER bool kforge_holds(struct kforge_call *call, bool condition, const char *otherwise)
{
    if (!condition)
        kforge_note(call, otherwise);
    return condition;
}

KFORGE_HELPER bool kforge_admits(struct kforge_call *call, const char *objection)
{
    return kforge_holds(call, !objection, objection);
}

KFORGE_HELPER bool kforge_compiled(struct kforge_call *call, int present)
{
    return kforge_holds(call, present,
                        "the winner was left out, since the compiler's flags do not suit it");
}

KFORGE_HELPER bool kforge_served(struct kforge_call *call, int status, const char *winner)
{
    call->status = status;
    if (status != KFORGE_DECLINED && kforge_tracing())
        fprintf(stderr, "kforge: %s: winner: tuned for %s\n", call->name, winner);
    return kforge_holds(call, status != KFORGE_DECLINED, "the tuned code declined the call");
}

KFORGE_HELPER void kforge_fall_back(const struct kforge_call *call)
{
    if (!kforge_tracing())
        return;
    /* One write, so that the lines of several threads do not mix. */
    char line[1024] = "";
    size_t used = 0;
    for (int i = 0; i < call->reason_count && used < sizeof line; i++)
        used += (size_t)snprintf(line + used, sizeof line - used, "%s%s", i ? "; " : "",
                                 call->reasons[i]);
    fprintf(stderr, "kforge: %s: reference: %s\n", call->name,
            used ? line : "the setting `arch` lists no such processor");
}

/* ---- Scalars. Where C would overflow or divide by zero, these clear `*sound` ---- */

/* By bits, which tells -0 from 0 and holds under -ffast-math. */
KFORGE_HELPER bool kforge_same(double a, double b)
{
    uint64_t bits[2];
    memcpy(&bits[0], &a, sizeof a);
    memcpy(&bits[1], &b, sizeof b);
    return bits[0] == bits[1];
}

KFORGE_HELPER long long kforge_unsound(bool *sound)
{
    *sound = false;
    return 0;
}

KFORGE_HELPER long long kforge_add(bool *sound, long long a, long long b)
{
    return __builtin_add_overflow(a, b, &a) ? kforge_unsound(sound) : a;
}

KFORGE_HELPER long long kforge_sub(bool *sound, long long a, long long b)
{
    return __builtin_sub_overflow(a, b, &a) ? kforge_unsound(sound) : a;
}

KFORGE_HELPER long long kforge_mul(bool *sound, long long a, long long b)
{
    return __builtin_mul_overflow(a, b, &a) ? kforge_unsound(sound) : a;
}

KFORGE_HELPER long long kforge_div(bool *sound, long long a, long long b)
{
    return b == 0 || (a == LLONG_MIN && b == -1) ? kforge_unsound(sound) : a / b;
}

KFORGE_HELPER long long kforge_mod(bool *sound, long long a, long long b)
{
    return a - kforge_div(sound, a, b) * b;
}

KFORGE_HELPER long long kforge_cdiv(bool *sound, long long a, long long b)
{
    return kforge_div(sound, a, b) + (kforge_mod(sound, a, b) != 0 && (a < 0) == (b < 0));
}

KFORGE_HELPER long long kforge_shl(bool *sound, long long a, long long b)
{
    return b < 0 || b > 63 || __builtin_mul_overflow(a, 1ULL << b, &a) ? kforge_unsound(sound) : a;
}

KFORGE_HELPER long long kforge_shr(bool *sound, long long a, long long b)
{
    return b < 0 || b > 63 ? kforge_unsound(sound) : a >> b;
}

KFORGE_HELPER long long kforge_min(long long a, long long b)
{
    return a < b ? a : b;
}

KFORGE_HELPER long long kforge_max(long long a, long long b)
{
    return a > b ? a : b;
}

KFORGE_HELPER long long kforge_extend(bool *sound, long long bytes, long long extent)
{
    return extent < 0 ? kforge_unsound(sound) : kforge_mul(sound, bytes, extent);
}

/* ---- Buffers ---- */

struct kforge_buffer {
    uintptr_t start;
    long long bytes;
    bool written, optional;
    const char *if_null, *if_misaligned, *if_overlapping;
};

#define KFORGE_BUFFER(pointer, bytes, written)                                                     \
    {                                                                                              \
        (uintptr_t)(pointer), (bytes), (written), false, #pointer " is null",                      \
            #pointer " is not aligned to 16 bytes", #pointer " overlaps another buffer"            \
    }
#define KFORGE_READ(pointer, bytes) KFORGE_BUFFER(pointer, bytes, false)
#define KFORGE_WRITTEN(pointer, bytes) KFORGE_BUFFER(pointer, bytes, true)

KFORGE_HELPER void kforge_allow_null(struct kforge_buffer *buffer)
{
    buffer->optional = true;
    if (!buffer->start)
        buffer->bytes = 0;
}

/* An input that is the result, byte for byte, overlaps no more than the result does. */
KFORGE_HELPER void kforge_allow_alias(const struct kforge_buffer *result,
                                      struct kforge_buffer *input)
{
    if (input->start == result->start && input->bytes == result->bytes)
        input->bytes = 0;
}

/* By distance, since an end address could wrap. */
KFORGE_HELPER bool kforge_overlap(const struct kforge_buffer *a, const struct kforge_buffer *b)
{
    const struct kforge_buffer *low = a->start < b->start ? a : b, *high = low == a ? b : a;
    return high->bytes > 0 && high->start - low->start < (uintptr_t)low->bytes;
}

KFORGE_HELPER const char *kforge_check_buffers(const struct kforge_buffer *buffers, int count)
{
    for (const struct kforge_buffer *a = buffers; a < buffers + count; a++) {
        if (!a->start && !a->optional)
            return a->if_null;
        if (a->start % KFORGE_ALIGNMENT)
            return a->if_misaligned;
        for (const struct kforge_buffer *b = buffers; b < a; b++)
            if ((a->written || b->written) && kforge_overlap(a, b))
                return a->written ? a->if_overlapping : b->if_overlapping;
    }
    return NULL;
}

/* ---- The architecture ---- */

#if defined(__CUDACC__)

/* The current device's: 90 for sm_90. Gives 0, and sets the call's status, if there is none. */
KFORGE_HELPER int kforge_gpu_level(struct kforge_call *call)
{
    static int cache[KFORGE_MOST_DEVICES];
    int device = 0, major = 0, minor = 0;
    cudaError_t status = cudaGetDevice(&device);
    bool cached = !status && device < KFORGE_MOST_DEVICES;
    int level = cached ? KFORGE_LOAD(cache[device]) : 0;
    if (level)
        return level;

    if (!status)
        status = cudaDeviceGetAttribute(&major, cudaDevAttrComputeCapabilityMajor, device);
    if (!status)
        status = cudaDeviceGetAttribute(&minor, cudaDevAttrComputeCapabilityMinor, device);
    call->status = status;
    if (status && kforge_tracing())
        fprintf(stderr, "kforge: %s: no GPU: %s\n", call->name, cudaGetErrorString(status));
    level = status ? 0 : 10 * major + minor;
    if (cached)
        KFORGE_STORE(cache[device], level);
    return level;
}

#elif defined(__x86_64__)

#include <cpuid.h>

KFORGE_HELPER bool kforge_has_all(unsigned features, unsigned wanted)
{
    return (features & wanted) == wanted;
}

/* The levels of the x86-64 psABI. Wide registers count only if the system saves them. */
KFORGE_HELPER int kforge_find_x86_level(void)
{
    const unsigned ymm_state = 0x06, zmm_state = 0xe6;
    unsigned unused, basic = 0, extended = 0, later = 0, saved = 0;
    __get_cpuid(1, &unused, &unused, &basic, &unused);
    __get_cpuid(0x80000001, &unused, &unused, &extended, &unused);
    __get_cpuid_count(7, 0, &unused, &later, &unused, &unused);
    if (basic & bit_OSXSAVE)
        __asm__ volatile("xgetbv" : "=a"(saved), "=d"(unused) : "c"(0));

    if (!kforge_has_all(basic, bit_SSE3 | bit_SSSE3 | bit_SSE4_1 | bit_SSE4_2 | bit_POPCNT |
                                   bit_CMPXCHG16B) ||
        !(extended & bit_LAHF_LM))
        return 1;
    if (!kforge_has_all(basic, bit_AVX | bit_FMA | bit_F16C | bit_MOVBE) ||
        !kforge_has_all(later, bit_AVX2 | bit_BMI | bit_BMI2) || !(extended & bit_LZCNT) ||
        !kforge_has_all(saved, ymm_state))
        return 2;
    if (!kforge_has_all(later,
                        bit_AVX512F | bit_AVX512BW | bit_AVX512CD | bit_AVX512DQ | bit_AVX512VL) ||
        !kforge_has_all(saved, zmm_state))
        return 3;
    return 4;
}

/* 3 for x86-64-v3. */
KFORGE_HELPER int kforge_x86_level(void)
{
    static int cache;
    int level = KFORGE_LOAD(cache);
    if (!level) {
        level = kforge_find_x86_level();
        KFORGE_STORE(cache, level);
    }
    return level;
}

#endif

#endif
