#pragma once
#include "blocks/vector.h"

// c = alpha * a * b + beta * c + bias, where a is m by k and b is k by n before any transposing.
struct product {
    const element_t *a, *b, *bias;
    element_t *c;
    ptrdiff_t m, n, k;
    element_t alpha, beta;
};

// For sizes that are all positive.
static int multiply(const struct product *p);

static inline const element_t *a_at(const struct product *p, ptrdiff_t row, ptrdiff_t depth)
{
    return p->a + (TRANSPOSE_A ? depth * p->m + row : row * p->k + depth);
}

static inline const element_t *b_at(const struct product *p, ptrdiff_t depth, ptrdiff_t col)
{
    return p->b + (TRANSPOSE_B ? col * p->k + depth : depth * p->n + col);
}

// What an element of c holds before any of the product is added.
static inline element_t starting_value(const struct product *p, ptrdiff_t row, ptrdiff_t col)
{
    return (ACCUMULATE && p->beta != 0 ? p->beta * p->c[row * p->n + col] : 0) +
           (HAS_BIAS && (!MAY_LACK_BIAS || p->bias) ? p->bias[col] : 0);
}

static inline int is_worth_threads(const struct product *p)
{
    return (double)p->m * (double)p->n * (double)p->k >= 1 << 19;
}

static void multiply_plainly(const struct product *p)
{
    for (ptrdiff_t row = 0; row < p->m; row++) {
        for (ptrdiff_t col = 0; col < p->n; col++) {
            element_t sum = 0;
            for (ptrdiff_t depth = 0; depth < p->k; depth++)
                sum += *a_at(p, row, depth) * *b_at(p, depth, col);
            p->c[row * p->n + col] = starting_value(p, row, col) + p->alpha * sum;
        }
    }
}

static int matmul_batches(const element_t *a, const element_t *b, const element_t *bias,
                          element_t *c, ptrdiff_t batches, ptrdiff_t m, ptrdiff_t n, ptrdiff_t k,
                          element_t alpha, element_t beta)
{
    for (ptrdiff_t i = 0; i < batches; i++) {
        // Earlier batches are written, so it is too late to decline for want of memory.
        const struct product p = {a + i * m * k, b + i * k * n, bias, c + i * m * n, m, n, k,
                                  alpha,         beta};
        if (m <= 0 || n <= 0 || k <= 0 || multiply(&p))
            multiply_plainly(&p);
    }
    return 0;
}

static inline int matmul(const element_t *a, const element_t *b, const element_t *bias,
                         element_t *c, ptrdiff_t m, ptrdiff_t n, ptrdiff_t k, element_t alpha,
                         element_t beta)
{
    return matmul_batches(a, b, bias, c, 1, m, n, k, alpha, beta);
}
