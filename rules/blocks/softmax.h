#pragma once
#include "blocks/rows.h"
#include "blocks/vector_exp.h"

#include <float.h>
#include <math.h>

struct summary {
    float max;  // never -inf, so that a masked element less the maximum is not NaN
    double sum; // of exp(x - max)
};

static inline float exponentiate(const float *x, float *y, ptrdiff_t count, float max,
                                 ptrdiff_t ahead)
{
    vector sum = {0};
    ptrdiff_t i = 0;
    for (; i + LANES <= count; i += LANES) {
        look_ahead(x + i, y + i, ahead);
        const vector e = vector_exp(vector_load(x + i) - max);
        vector_store(y + i, e);
        sum += e;
    }
    if (i < count) {
        vector e = vector_splat(-INFINITY);
        memcpy(&e, x + i, (count - i) * sizeof *x);
        e = vector_exp(e - max);
        memcpy(y + i, &e, (count - i) * sizeof *y);
        sum += e;
    }
    return vector_sum(sum);
}

// Leaves exp(x - max) in y, so that each exponential is worked out once.
static inline struct summary summarize(const float *x, float *y, ptrdiff_t count, ptrdiff_t ahead)
{
    struct summary summary = {find_max(x, count, -FLT_MAX), 0};
    for (ptrdiff_t i = 0; i < count; i += CHUNK)
        summary.sum += exponentiate(x + i, y + i, smaller(CHUNK, count - i), summary.max, ahead);
    return summary;
}

static inline double rescale(float from_max, float to_max)
{
    return from_max == to_max ? 1 : exp((double)from_max - to_max);
}

static inline struct summary merge(struct summary a, struct summary b)
{
    const float max = larger(a.max, b.max);
    return (struct summary){max, a.sum * rescale(a.max, max) + b.sum * rescale(b.max, max)};
}

// Finishes the columns from `first` to `end`, which `part` sums up.
static inline void write_part(const struct operation *operation, struct summary part,
                              struct summary row, const float *x, float *y, ptrdiff_t first,
                              ptrdiff_t end)
{
    (void)operation, (void)x;
    const float scale = (float)(rescale(part.max, row.max) / row.sum);
    ptrdiff_t i = first;
    for (; i + LANES <= end; i += LANES)
        vector_store(y + i, vector_load(y + i) * scale);
    for (; i < end; i++)
        y[i] *= scale;
}

static int softmax(const float *x, float *y, ptrdiff_t rows, ptrdiff_t cols)
{
    return process_rows(NULL, x, y, rows, cols);
}
