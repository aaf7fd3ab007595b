#pragma once
#include "blocks/vector_reduce.h"

// An operation on rows sums a row up, in parts that it can merge, and then writes it. A schedule
// decides which thread does what. `x` may be `y`.
struct operation;
static int process_rows(const struct operation *operation, const float *x, float *y, ptrdiff_t rows,
                        ptrdiff_t cols);

enum {
    CHUNK = 2048,            // elements that are added up in float, and that stay in the L1 cache
    WORTH_THREADS = 1 << 15, // elements
};

// Asks for what will be read and written `ahead` elements later, unless that is 0.
static inline void look_ahead(const float *x, const float *y, ptrdiff_t ahead)
{
    if (ahead) {
        __builtin_prefetch(x + ahead, 0, 2);
        __builtin_prefetch(y + ahead, 1, 2);
    }
}
