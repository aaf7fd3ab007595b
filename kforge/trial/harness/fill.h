/* fill.h: test data as a function of a seed and an index. For the host and the device. */
#ifndef KFORGE_FILL_H
#define KFORGE_FILL_H

#include "number.h"

enum { FILL_MOST_LITERALS = 24 };

enum pattern {
    /* Floating. */
    PATTERN_BELL,     /* centre + spread * bell */
    PATTERN_UNIFORM,  /* between the bounds */
    PATTERN_ROWS,     /* a bell whose scale, up to `spread`, and centre change from row to row */
    PATTERN_STEPS,    /* a bell times `spread`, over it and plain, by turns in each `span` rows */
    PATTERN_OUTLIERS, /* a bell in which a few values are `spread` times as large */
    PATTERN_SPARSE,   /* zeros, but for a few values from a bell */
    PATTERN_WHOLE,    /* a few small whole numbers: ties and zeros */
    PATTERN_LITERALS, /* at and around `literals` */
    PATTERN_MASKED,   /* a bell with minus infinity in it, though never a whole row */

    /* Integer, from `first` to `first + span`. */
    PATTERN_EVEN,
    PATTERN_SKEWED,
    PATTERN_SAME,
    PATTERN_ENDS,

    /* Either. */
    PATTERN_POISON,
    PATTERN_COPY, /* `from`, with floating values off by a random share of up to `spread` */
};

struct fill {
    struct array to, from;
    uint64_t count, row; /* elements in all, and in a row: as a rule, the innermost extent */
    enum pattern pattern;
    uint64_t seed;
    double centre, spread;
    double low, high; /* floating values are clamped to these */
    uint64_t first, span;
    struct poison poison;
    double literals[FILL_MOST_LITERALS];
    uint32_t literal_count;
};

ANYWHERE double fill_by_rows(const struct fill *fill, uint64_t index, double bell)
{
    uint64_t row = random_at(~fill->seed, index / fill->row);
    double scale = fill->spread / (double)(1 << (row >> 8) % 20);
    return scale * (bell + ((int)(row % 3) - 1) * 4);
}

ANYWHERE double fill_by_steps(const struct fill *fill, uint64_t index, double bell)
{
    uint64_t step = index / fill->row % fill->span % 3;
    return step == 0 ? bell * fill->spread : step == 1 ? bell / fill->spread : bell;
}

ANYWHERE double fill_near_literal(const struct fill *fill, uint64_t choice, double bell)
{
    double literal = fill->literals[(uint32_t)(choice >> 32) % fill->literal_count];
    literal = choice & 1 ? -literal : literal;
    switch ((choice >> 1) % 4) {
    case 0:
        return literal;
    case 1:
        return literal * (1 + bell / 4096);
    case 2:
        return literal * (1 + bell / 3);
    default:
        return bell;
    }
}

/* Masks single elements and, as a causal mask would, the start or the end of a row. Rows take
 * turns, so that even a single one is sure to start with a mask. */
ANYWHERE bool fill_is_masked(const struct fill *fill, uint64_t index, uint64_t choice)
{
    uint64_t row = index / fill->row, column = index % fill->row;
    uint64_t kept = (random_at(~fill->seed, row) >> 8) % fill->row;
    kept += kept == 0 && row == 0 && fill->row > 1;
    return column != kept &&
           (choice % 8 == 0 || (row % 3 == 0 && column < kept) || (row % 3 == 1 && column > kept));
}

ANYWHERE double fill_real(const struct fill *fill, uint64_t index, uint64_t bits)
{
    double bell = random_bell(bits);
    if (fill->pattern == PATTERN_BELL)
        return fill->centre + fill->spread * bell;

    uint64_t choice = random_at(bits, 0);
    switch (fill->pattern) {
    case PATTERN_UNIFORM:
        return fill->low * (1 - random_uniform(bits)) + fill->high * random_uniform(bits);
    case PATTERN_ROWS:
        return fill_by_rows(fill, index, bell);
    case PATTERN_STEPS:
        return fill_by_steps(fill, index, bell);
    case PATTERN_OUTLIERS:
        return choice % 64 == 0 ? bell * fill->spread : bell;
    case PATTERN_SPARSE:
        return choice % 64 == 0 ? bell * fill->spread : 0;
    case PATTERN_WHOLE:
        return rint(fill->centre + bell);
    case PATTERN_LITERALS:
        return fill_near_literal(fill, choice, bell);
    default:
        return fill_is_masked(fill, index, choice) ? -(double)INFINITY : bell;
    }
}

ANYWHERE uint64_t fill_integer(const struct fill *fill, uint64_t bits)
{
    if (fill->pattern == PATTERN_ENDS)
        return fill->first + (bits & 1 ? fill->span : 0);
    if (fill->pattern == PATTERN_SAME)
        bits = fill->seed;
    uint64_t offset = fill->span == UINT64_MAX ? bits : bits % (fill->span + 1);
    if (fill->pattern == PATTERN_SKEWED)
        offset >>= random_at(bits, 0) % (8 * fill->to.format.size);
    return fill->first + offset;
}

ANYWHERE uint64_t fill_copy(const struct fill *fill, uint64_t index, uint64_t bits)
{
    uint64_t source = array_load(fill->from, index);
    if (!format_is_floating(fill->from.format))
        return source;
    double factor = 1 + fill->spread * (2 * random_uniform(bits) - 1);
    return number_encode(fill->to.format, number_decode(fill->from.format, source) * factor);
}

ANYWHERE uint64_t fill_at(const struct fill *fill, uint64_t index)
{
    if (fill->pattern == PATTERN_POISON)
        return poison_at(fill->poison, fill->to.format, index);
    uint64_t bits = random_at(fill->seed, index);
    if (fill->pattern == PATTERN_COPY)
        return fill_copy(fill, index, bits);
    if (!format_is_floating(fill->to.format))
        return fill_integer(fill, bits);
    double value = fill_real(fill, index, bits);
    value = value < fill->low ? fill->low : value;
    return number_encode(fill->to.format, value > fill->high ? fill->high : value);
}

#endif
