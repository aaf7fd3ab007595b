// A matrix product in tiles that stay in registers. A thread copies a narrow strip of b into its
// L1 cache, and runs down a band of a with it.
//
// @recipe
//   format    1
//   operation matmul
//   idea      register_tiles
//   rung      2
//   arch      x86-64+ aarch64
//   type      f32 f64
//   when      !ACTIVATION
//   how       tiles over a strip of b

// tune TILE_ROWS=6,4,8 TILE_VECTORS=4,2,3 DEPTH=128,256
// require (TILE_ROWS + 1) * TILE_VECTORS < vector_registers
// require 2 * TILE_ROWS * TILE_VECTORS >= vector_registers

#include OPERATION

#include "blocks/matmul_tile.h"

enum { BAND_ROWS = 48 * TILE_ROWS };

static int multiply(const struct product *p)
{
#pragma omp parallel for collapse(2) schedule(static) if (is_worth_threads(p))
    for (ptrdiff_t col = 0; col < p->n; col += TILE_COLS) {
        for (ptrdiff_t band = 0; band < p->m; band += BAND_ROWS) {
            _Alignas(64) element_t strip[DEPTH * TILE_COLS];
            for (ptrdiff_t first = 0; first < p->k; first += DEPTH) {
                pack_strip(p, tile_at(p, band, col, first), strip);
                for (ptrdiff_t row = band; row < smaller(band + BAND_ROWS, p->m); row += TILE_ROWS)
                    multiply_tile_in_place(p, tile_at(p, row, col, first), strip);
            }
        }
    }
    return 0;
}
