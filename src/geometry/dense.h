/* Dense arithmetic in floats, for the neural networks: a matrix product and the softmax. */
#ifndef SN_GEOMETRY_DENSE_H
#define SN_GEOMETRY_DENSE_H

#include <stddef.h>

enum { SN_DENSE_COLUMNS = 16 }; /* The width of a product is a multiple of this. */

/* A matrix whose entry (r, k) is values[r * row_step + k * inner_step], so that a transpose needs no copy. */
typedef struct sn_strided {
    const float *values;
    ptrdiff_t row_step, inner_step;
    int rows, inner;
} sn_strided;

typedef enum sn_rounding {
    SN_ROUND_ALIKE, /* Every product is rounded, so all processors give the same bits. */
    SN_ROUND_FUSED  /* A processor with fused multiply-add uses it, which is quicker. */
} sn_rounding;

/* sums += a * b. Both `b` and `sums` lie row by row, with `columns` floats a row, and `sums` overlaps neither factor.
 * Each sum takes its terms in order, so a row's result does not depend on the rows beside it. */
void sn_dense_add_product(sn_strided a, const float *b, int columns, float *sums, sn_rounding rounding);

/* A vector as a matrix of one row. */
static inline sn_strided strided_row(const float *values, int count) { return (sn_strided){values, 0, 1, 1, count}; }

/* Turns logits into chances, none of which is quite zero. */
void sn_softmax(const float *logits, int count, float *chances);
/* Turns logits into the logarithms of chances, in place. */
void sn_log_softmax(float *logits, int count);

#endif
