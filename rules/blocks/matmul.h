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
           (HAS_BIAS ? p->bias[col] : 0);
}

static inline int is_worth_threads(const struct product *p)
{
    return (double)p->m * (double)p->n * (double)p->k >= 1 << 19;
}

static int matmul(const element_t *a, const element_t *b, const element_t *bias, element_t *c,
                  ptrdiff_t m, ptrdiff_t n, ptrdiff_t k, element_t alpha, element_t beta)
{
    const struct product p = {a, b, bias, c, m, n, k, alpha, beta};
    if (m > 0 && n > 0 && k > 0)
        return multiply(&p);
    for (ptrdiff_t row = 0; row < m; row++)
        for (ptrdiff_t col = 0; col < n; col++)
            c[row * n + col] = starting_value(&p, row, col);
    return 0;
}
