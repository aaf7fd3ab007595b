// A matrix product whose inner loop runs along b as it lies in memory, in vectors. Threads share
// the rows of c.
//
// @recipe
//   format    1
//   operation matmul
//   idea      vectors_and_threads
//   rung      1
//   arch      x86-64+ aarch64
//   type      f32 f64
//   when      !ACTIVATION
//   how       one row of the result at a time

#include OPERATION

enum { DEPTH = 512, SPAN = 1024 }; // the part of b that one call of add_span goes through

// Adds to `count` elements of a row of c the terms from `first` on, at most DEPTH of them.
static void add_span(const struct product *p, ptrdiff_t row, ptrdiff_t col, ptrdiff_t count,
                     ptrdiff_t first)
{
    const ptrdiff_t depth = smaller(DEPTH, p->k - first);
    element_t a[DEPTH], sums[SPAN] = {0};
    for (ptrdiff_t d = 0; d < depth; d++)
        a[d] = *a_at(p, row, first + d);

    if (TRANSPOSE_B) {
        for (ptrdiff_t j = 0; j < count; j++) {
            const element_t *b = b_at(p, first, col + j);
            element_t sum = 0;
#pragma omp simd reduction(+ : sum) simdlen(LANES)
            for (ptrdiff_t d = 0; d < depth; d++)
                sum += a[d] * b[d];
            sums[j] = sum;
        }
    } else {
        for (ptrdiff_t d = 0; d < depth; d++) {
            const element_t *b = b_at(p, first + d, col);
#pragma omp simd simdlen(LANES)
            for (ptrdiff_t j = 0; j < count; j++)
                sums[j] += a[d] * b[j];
        }
    }

    element_t *c = p->c + row * p->n + col;
    for (ptrdiff_t j = 0; j < count; j++)
        c[j] = (first ? c[j] : starting_value(p, row, col + j)) + p->alpha * sums[j];
}

static int multiply(const struct product *p)
{
#pragma omp parallel for schedule(static) if (is_worth_threads(p))
    for (ptrdiff_t row = 0; row < p->m; row++)
        for (ptrdiff_t col = 0; col < p->n; col += SPAN)
            for (ptrdiff_t first = 0; first < p->k; first += DEPTH)
                add_span(p, row, col, smaller(SPAN, p->n - col), first);
    return 0;
}
