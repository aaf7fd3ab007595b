// A matrix product blocked for the caches. Each thread owns a rectangle of c. It packs a panel of b
// into its L2 cache, and sweeps it with a few rows of a at a time, which stay in its L1 cache.
//
// @recipe
//   format    1
//   operation matmul
//   idea      cache_blocks
//   rung      3
//   arch      x86-64+ aarch64
//   type      f32 f64
//   when      !ACTIVATION
//   how       packed panels of b

// tune TILE_ROWS=6,4,8 TILE_VECTORS=4,2,3 DEPTH=256,512,1024 PANEL_KIB=512,256,128,1024
// require (TILE_ROWS + 1) * TILE_VECTORS < vector_registers
// require 2 * TILE_ROWS * TILE_VECTORS >= vector_registers
// require PANEL_KIB <= 256 || PANEL_KIB * 2048 <= cache_bytes

#include OPERATION

#include "blocks/matmul_tile.h"

#include <omp.h>
#include <stdlib.h>

enum {
    STRIP = DEPTH * TILE_COLS, // elements
    PANEL_STRIPS = (PANEL_KIB * 1024 / sizeof(element_t) + STRIP - 1) / STRIP,
    PANEL_COLS = PANEL_STRIPS * TILE_COLS,
};

struct range {
    ptrdiff_t start, end;
};

// One of `parts` nearly equal pieces of `size`, each starting at a multiple of `step`.
static struct range piece(ptrdiff_t size, int step, int part, int parts)
{
    const ptrdiff_t steps = divide_up(size, step);
    return (struct range){steps * part / parts * step,
                          smaller(steps * (part + 1) / parts * step, size)};
}

// How many threads stand side by side. The largest rectangle sets the time, and its edges the
// amount that is packed.
static int count_across(const struct product *p, int threads)
{
    int best = 1;
    double least = 0;
    for (int across = 1; across <= threads; across++) {
        const ptrdiff_t rows = divide_up(divide_up(p->m, TILE_ROWS), threads / across) * TILE_ROWS;
        const ptrdiff_t cols = divide_up(divide_up(p->n, TILE_COLS), across) * TILE_COLS;
        const double cost = (double)(rows + 32) * (double)(cols + 8);
        if (across == 1 || cost < least) {
            best = across;
            least = cost;
        }
    }
    return best;
}

static void sweep_panel(const struct product *p, ptrdiff_t row, struct range cols, ptrdiff_t first,
                        const element_t *panel)
{
    // The rows of a transposed a are scattered over memory, so they are gathered first.
    element_t gathered[TRANSPOSE_A ? DEPTH * TILE_ROWS : 1];
    struct tile tile = tile_at(p, row, cols.start, first);
    for (int d = 0; TRANSPOSE_A && d < tile.depth; d++)
        for (int i = 0; i < TILE_ROWS; i++)
            gathered[d * TILE_ROWS + i] = *a_at(p, row + smaller(i, tile.rows - 1), first + d);

    for (ptrdiff_t col = cols.start; col < cols.end; col += TILE_COLS, panel += STRIP) {
        tile = tile_at(p, row, col, first);
        if (TRANSPOSE_A)
            multiply_tile(p, tile, gathered, 1, TILE_ROWS, panel);
        else
            multiply_tile_in_place(p, tile, panel);
    }
}

static void multiply_rectangle(const struct product *p, struct range rows, struct range cols,
                               element_t *panel)
{
    for (ptrdiff_t start = cols.start; start < cols.end; start += PANEL_COLS) {
        const struct range part = {start, smaller(start + PANEL_COLS, cols.end)};
        for (ptrdiff_t first = 0; first < p->k; first += DEPTH) {
            for (ptrdiff_t col = start; col < part.end; col += TILE_COLS)
                pack_strip(p, tile_at(p, 0, col, first), panel + (col - start) * DEPTH);
            for (ptrdiff_t row = rows.start; row < rows.end; row += TILE_ROWS)
                sweep_panel(p, row, part, first, panel);
        }
    }
}

static int multiply(const struct product *p)
{
    const int threads = is_worth_threads(p) && !omp_in_parallel() ? omp_get_max_threads() : 1;
    const int across = count_across(p, threads), down = threads / across;
    const size_t panel_size = (size_t)PANEL_STRIPS * STRIP;
    element_t *panels = aligned_alloc(64, sizeof *panels * panel_size * across * down);
    if (!panels)
        return -1;

#pragma omp parallel for schedule(static) if (threads > 1)
    for (int part = 0; part < across * down; part++)
        multiply_rectangle(p, piece(p->m, TILE_ROWS, part / across, down),
                           piece(p->n, TILE_COLS, part % across, across),
                           panels + part * panel_size);
    free(panels);
    return 0;
}
