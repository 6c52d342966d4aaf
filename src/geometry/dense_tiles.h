/* The matrix product, in tiles whose sums stay in eight vector registers. It is compiled once for each instruction set.
 * The file that includes it defines the type `lanes`, its width LANES, the specifiers KERNEL, and `multiply_add`. */
#ifndef SN_GEOMETRY_DENSE_TILES_H
#define SN_GEOMETRY_DENSE_TILES_H

#include "geometry/dense.h"

#if defined(__GNUC__)
#define UNROLLED _Pragma("GCC unroll 8")
#else
#define UNROLLED
#endif

enum { REGISTERS = 8, TILE_ROWS = 4 };

/* Adds to a tile of `rows` by `vectors` registers. Both are constants where this is inlined. */
KERNEL void add_tile(sn_strided a, const float *b, ptrdiff_t columns, float *sums, int rows, int vectors, bool fused) {
    lanes tile[TILE_ROWS][REGISTERS];
    UNROLLED
    for (int r = 0; r < rows; r++) {
        UNROLLED
        for (int v = 0; v < vectors; v++)
            tile[r][v] = ((const lanes *)(sums + r * columns))[v];
    }
    const float *factors = a.values;
    for (const float *end = b + a.inner * columns; b != end; b += columns) {
        const lanes *in = (const lanes *)b;
        UNROLLED
        for (int r = 0; r < rows; r++) {
            float factor = factors[r * a.row_step];
            UNROLLED
            for (int v = 0; v < vectors; v++)
                tile[r][v] = multiply_add(factor, in[v], tile[r][v], fused);
        }
        factors += a.inner_step;
    }
    UNROLLED
    for (int r = 0; r < rows; r++) {
        UNROLLED
        for (int v = 0; v < vectors; v++)
            ((lanes *)(sums + r * columns))[v] = tile[r][v];
    }
}

/* Rows that do not fill a tile go one at a time, in tiles that are as much wider. */
KERNEL void add_tiles(sn_strided a, const float *b, int columns, float *sums, bool fused) {
    enum { NARROW = REGISTERS / TILE_ROWS };
    int tiled_rows = a.rows - a.rows % TILE_ROWS;
    sn_strided strip = a;
    for (int column = 0; column < columns; column += NARROW * LANES) {
        for (ptrdiff_t top = 0; top < tiled_rows; top += TILE_ROWS) {
            strip.values = a.values + top * a.row_step;
            add_tile(strip, b + column, columns, sums + top * columns + column, TILE_ROWS, NARROW, fused);
        }
    }
    for (ptrdiff_t row = tiled_rows; row < a.rows; row++) {
        strip.values = a.values + row * a.row_step;
        int column = 0;
        for (; column + REGISTERS * LANES <= columns; column += REGISTERS * LANES)
            add_tile(strip, b + column, columns, sums + row * columns + column, 1, REGISTERS, fused);
        for (; column < columns; column += NARROW * LANES)
            add_tile(strip, b + column, columns, sums + row * columns + column, 1, NARROW, fused);
    }
}

/* In dense_avx2.c, where SN_AVX2 is defined. */
void sn_dense_add_product_avx2(sn_strided a, const float *b, int columns, float *sums, sn_rounding rounding);

#endif
