#pragma once
#include "blocks/matmul.h"

enum { TILE_COLS = TILE_VECTORS * LANES };

// The part of a product that one tile of c gets from `depth` of its terms. At the edges of c it
// has fewer than TILE_ROWS rows or TILE_COLS columns.
struct tile {
    ptrdiff_t row, col, first;
    int rows, cols, depth;
};

static inline struct tile tile_at(const struct product *p, ptrdiff_t row, ptrdiff_t col,
                                  ptrdiff_t first)
{
    return (struct tile){row,
                         col,
                         first,
                         (int)smaller(TILE_ROWS, p->m - row),
                         (int)smaller(TILE_COLS, p->n - col),
                         (int)smaller(DEPTH, p->k - first)};
}

// Copies the tile's part of b into `strip`, as rows of TILE_COLS that are padded with zeros.
static inline void pack_strip(const struct product *p, struct tile tile, element_t *restrict strip)
{
    if (tile.cols < TILE_COLS)
        memset(strip, 0, sizeof *strip * tile.depth * TILE_COLS);
    if (TRANSPOSE_B) {
        // In squares, so that both what is read and what is written stay in the L1 cache.
        for (int start = 0; start < tile.depth; start += 16)
            for (int j = 0; j < tile.cols; j++)
                for (int d = start; d < smaller(start + 16, tile.depth); d++)
                    strip[d * TILE_COLS + j] = *b_at(p, tile.first + d, tile.col + j);
        return;
    }
    for (int d = 0; d < tile.depth; d++) {
        const element_t *b = b_at(p, tile.first + d, tile.col);
        if (tile.cols < TILE_COLS)
            memcpy(strip + d * TILE_COLS, b, sizeof *b * tile.cols);
        else
            for (int j = 0; j < TILE_COLS; j += LANES)
                vector_store(strip + d * TILE_COLS + j, vector_load(b + j));
    }
}

static inline void add_to_row(const struct product *p, struct tile tile, int i,
                              const vector sums[TILE_VECTORS])
{
    element_t *c = p->c + (tile.row + i) * p->n + tile.col;
    const int from_zero = !ACCUMULATE && !HAS_BIAS && !tile.first;
    if (!tile.first && !from_zero)
        for (int j = 0; j < tile.cols; j++)
            c[j] = starting_value(p, tile.row + i, tile.col + j);

    int j = 0;
    for (; j + LANES <= tile.cols; j += LANES)
        vector_store(c + j,
                     p->alpha * sums[j / LANES] + (from_zero ? (vector){0} : vector_load(c + j)));
    for (; j < tile.cols; j++)
        c[j] = p->alpha * sums[j / LANES][j % LANES] + (from_zero ? 0 : c[j]);
}

// Keeps the whole tile in registers, so that each value that is loaded is used many times. Element
// (i, d) of the tile's part of a is at a[i * row_step + d * depth_step].
static inline void multiply_tile(const struct product *p, struct tile tile, const element_t *a,
                                 ptrdiff_t row_step, ptrdiff_t depth_step, const element_t *strip)
{
    const element_t *rows[TILE_ROWS]; // past the edge the last row stands in, and is not stored
    vector sums[TILE_ROWS][TILE_VECTORS];
#pragma GCC unroll 16
    for (int i = 0; i < TILE_ROWS; i++) {
        const ptrdiff_t row = smaller(i, tile.rows - 1);
        rows[i] = a + row * row_step;
#pragma GCC unroll 16
        for (int v = 0; v < TILE_VECTORS; v++) {
            sums[i][v] = (vector){0};
            __builtin_prefetch(p->c + (tile.row + row) * p->n + tile.col + v * LANES, 1);
        }
    }

    for (ptrdiff_t d = 0; d < tile.depth; d++) {
#pragma GCC unroll 16
        for (int i = 0; i < TILE_ROWS; i++)
#pragma GCC unroll 16
            for (int v = 0; v < TILE_VECTORS; v++)
                sums[i][v] +=
                    rows[i][d * depth_step] * vector_load(strip + d * TILE_COLS + v * LANES);
    }

    vector result[TILE_ROWS][TILE_VECTORS]; // a copy, so that `sums` needs no address
#pragma GCC unroll 16
    for (int i = 0; i < TILE_ROWS; i++)
#pragma GCC unroll 16
        for (int v = 0; v < TILE_VECTORS; v++)
            result[i][v] = sums[i][v];
    for (int i = 0; i < tile.rows; i++)
        add_to_row(p, tile, i, result[i]);
}

// The same, reading a where it lies.
static inline void multiply_tile_in_place(const struct product *p, struct tile tile,
                                          const element_t *strip)
{
    multiply_tile(p, tile, a_at(p, tile.row, tile.first), TRANSPOSE_A ? 1 : p->k,
                  TRANSPOSE_A ? p->m : 1, strip);
}
