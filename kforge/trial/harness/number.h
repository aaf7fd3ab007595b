/* number.h: the numbers in a buffer, as bits and as doubles. For the host and the device. */
#ifndef KFORGE_NUMBER_H
#define KFORGE_NUMBER_H

#include <math.h>
#include <stdbool.h>
#include <stdint.h>
#include <string.h>

#ifdef __CUDACC__
#define ANYWHERE static __forceinline__ __host__ __device__
#else
#define ANYWHERE static inline __attribute__((always_inline))
#endif

enum encoding { ENCODING_IEEE, ENCODING_BRAIN, ENCODING_SIGNED, ENCODING_UNSIGNED };

struct format {
    enum encoding encoding;
    int size; /* bytes */
};

struct array {
    void *data;
    struct format format;
};

ANYWHERE bool format_is_floating(struct format format)
{
    return format.encoding == ENCODING_IEEE || format.encoding == ENCODING_BRAIN;
}

/* The stored bits of a floating format's fraction. */
ANYWHERE int format_fraction(struct format format)
{
    return format.encoding == ENCODING_BRAIN ? 7
           : format.size == 2                ? 10
           : format.size == 4                ? 23
                                             : 52;
}

ANYWHERE uint64_t format_mask(struct format format)
{
    return UINT64_MAX >> (64 - 8 * format.size);
}

ANYWHERE uint64_t array_load(struct array array, uint64_t index)
{
    switch (array.format.size) {
    case 4:
        return ((const uint32_t *)array.data)[index];
    case 8:
        return ((const uint64_t *)array.data)[index];
    case 2:
        return ((const uint16_t *)array.data)[index];
    default:
        return ((const uint8_t *)array.data)[index];
    }
}

ANYWHERE void array_store(struct array array, uint64_t index, uint64_t bits)
{
    switch (array.format.size) {
    case 4:
        ((uint32_t *)array.data)[index] = (uint32_t)bits;
        break;
    case 8:
        ((uint64_t *)array.data)[index] = bits;
        break;
    case 2:
        ((uint16_t *)array.data)[index] = (uint16_t)bits;
        break;
    default:
        ((uint8_t *)array.data)[index] = (uint8_t)bits;
    }
}

ANYWHERE float float_from_bits(uint32_t bits)
{
    float value;
    memcpy(&value, &bits, sizeof value);
    return value;
}

ANYWHERE uint32_t float_to_bits(float value)
{
    uint32_t bits;
    memcpy(&bits, &value, sizeof bits);
    return bits;
}

/* A half is a float with a shorter fraction, and an exponent that is 112 less. */
ANYWHERE float half_from_bits(uint32_t bits)
{
    uint32_t sign = (bits & 0x8000) << 16, rest = (bits & 0x7fff) << 13;
    if ((bits & 0x7c00) == 0x7c00)
        return float_from_bits(sign | 0x7f800000 | rest);
    return float_from_bits(sign | rest) * 0x1p112F;
}

ANYWHERE uint32_t round_off_bits(uint32_t bits, int dropped)
{
    return (bits + (1U << (dropped - 1)) - 1 + ((bits >> dropped) & 1)) >> dropped;
}

ANYWHERE uint32_t half_to_bits(float value)
{
    uint32_t sign = (float_to_bits(value) >> 16) & 0x8000;
    if (isnan(value))
        return 0x7fff;
    return sign | round_off_bits(float_to_bits(fminf(fabsf(value), 65536.0F) * 0x1p-112F), 13);
}

ANYWHERE long long integer_decode(struct format format, uint64_t bits)
{
    int unused = 64 - 8 * format.size;
    return (long long)(bits << unused) >> unused;
}

ANYWHERE double number_decode(struct format format, uint64_t bits)
{
    if (format.encoding == ENCODING_IEEE && format.size == 4)
        return float_from_bits((uint32_t)bits);
    if (format.encoding == ENCODING_BRAIN)
        return float_from_bits((uint32_t)bits << 16);
    if (format.encoding == ENCODING_SIGNED)
        return (double)integer_decode(format, bits);
    if (format.encoding == ENCODING_UNSIGNED)
        return (double)bits;
    if (format.size == 2)
        return half_from_bits((uint32_t)bits);
    double value;
    memcpy(&value, &bits, sizeof value);
    return value;
}

/* For floating formats. */
ANYWHERE uint64_t number_encode(struct format format, double value)
{
    if (format.size == 4)
        return float_to_bits((float)value);
    if (format.encoding == ENCODING_BRAIN)
        return isnan(value) ? 0x7fff : round_off_bits(float_to_bits((float)value), 16);
    if (format.size == 2)
        return half_to_bits((float)value);
    uint64_t bits;
    memcpy(&bits, &value, sizeof bits);
    return bits;
}

/* Element `index` of the random sequence `seed` (SplitMix64), so that any thread can make any. */
ANYWHERE uint64_t random_at(uint64_t seed, uint64_t index)
{
    uint64_t bits = seed + (index + 1) * 0x9e3779b97f4a7c15ULL;
    bits = (bits ^ (bits >> 30)) * 0xbf58476d1ce4e5b9ULL;
    bits = (bits ^ (bits >> 27)) * 0x94d049bb133111ebULL;
    return bits ^ (bits >> 31);
}

/* In [0, 1). */
ANYWHERE double random_uniform(uint64_t bits)
{
    return (double)(long long)(bits >> 11) * 0x1p-53;
}

/* A bell with mean 0 and deviation 1, within 3. The factor is no power of two, so that all the
 * digits of a double are in use. */
ANYWHERE double random_bell(uint64_t bits)
{
    const int top = (1 << 21) - 1;
    int sum = (int)(bits & top) + (int)((bits >> 21) & top) + (int)((bits >> 42) & top);
    return (sum - 1.5 * top) * (2.0 / top);
}

/* What an output holds before a call. */
struct poison {
    uint64_t seed;
    bool finite; /* large numbers, for code that would swallow a NaN */
};

/* Arithmetic never gives a signalling NaN, so one that survives a call was left alone. */
ANYWHERE uint64_t poison_at(struct poison poison, struct format format, uint64_t index)
{
    uint64_t bits = random_at(poison.seed, index);
    if (!format_is_floating(format))
        return bits & format_mask(format);
    if (poison.finite)
        return number_encode(format, 9000 * random_bell(bits));
    uint64_t quiet = 1ULL << (format_fraction(format) - 1);
    uint64_t exponent = (format_mask(format) >> 1) & ~(2 * quiet - 1);
    return exponent | (bits & (quiet - 1)) | 1;
}

#endif
