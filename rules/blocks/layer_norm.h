#pragma once
#include "blocks/rows.h"

#include <math.h>

struct operation {
    const float *weight, *bias;
    float epsilon;
};

struct summary {
    double count, mean;
    double spread; // the sum of squared distances from the mean
};

// Chan's formula, which does not cancel however large the mean is.
static inline struct summary merge(struct summary a, struct summary b)
{
    const double count = a.count + b.count, gap = b.mean - a.mean, share = b.count / count;
    return (struct summary){count, a.mean + gap * share,
                            a.spread + b.spread + gap * gap * a.count * share};
}

// A first pass finds the mean roughly. The second measures from there, so its terms are small.
static inline struct summary summarize_chunk(const float *x, float *y, ptrdiff_t count,
                                             ptrdiff_t ahead)
{
    const float base = find_sum(x, count) / (float)count;
    vector sums = {0}, squares = {0};
    ptrdiff_t i = 0;
    for (; i + LANES <= count; i += LANES) {
        look_ahead(x + i, y + i, ahead);
        const vector distance = vector_load(x + i) - base;
        sums += distance;
        squares += distance * distance;
    }
    double sum = vector_sum(sums), square = vector_sum(squares);
    for (; i < count; i++) {
        const double distance = x[i] - base;
        sum += distance;
        square += distance * distance;
    }
    const double offset = sum / (double)count;
    return (struct summary){(double)count, base + offset, square - sum * offset};
}

static inline struct summary summarize(const float *x, float *y, ptrdiff_t count, ptrdiff_t ahead)
{
    struct summary summary = summarize_chunk(x, y, smaller(CHUNK, count), ahead);
    for (ptrdiff_t i = CHUNK; i < count; i += CHUNK)
        summary = merge(summary, summarize_chunk(x + i, y + i, smaller(CHUNK, count - i), ahead));
    return summary;
}

// Writes the columns from `first` to `end`.
static inline void write_part(const struct operation *operation, struct summary part,
                              struct summary row, const float *x, float *y, ptrdiff_t first,
                              ptrdiff_t end)
{
    (void)part;
    const float *weight = operation->weight, *bias = operation->bias;
    const int has_weight = HAS_WEIGHT && (!MAY_LACK_WEIGHT || weight);
    const int has_bias = HAS_BIAS && (!MAY_LACK_BIAS || bias);
    const double variance = row.spread < 0 ? 0 : row.spread / row.count;
    const float scale = (float)(1 / sqrt(variance + operation->epsilon));
    const float mean = (float)row.mean, rest = (float)(row.mean - mean);
#pragma omp simd simdlen(LANES)
    for (ptrdiff_t i = first; i < end; i++) {
        const float normal = (x[i] - mean - rest) * scale;
        const float weighted = has_weight ? normal * weight[i] : normal;
        y[i] = has_bias ? weighted + bias[i] : weighted;
    }
}

static int layer_norm(const float *x, const float *weight, const float *bias, float *y,
                      ptrdiff_t rows, ptrdiff_t cols, float epsilon)
{
    return process_rows(&(struct operation){weight, bias, epsilon}, x, y, rows, cols);
}
